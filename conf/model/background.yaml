name: background
_target_: harness.baselines.background.Background
