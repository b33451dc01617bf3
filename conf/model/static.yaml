name: static
_target_: harness.baselines.static.Static
