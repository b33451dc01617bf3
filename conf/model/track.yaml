name: track
_target_: harness.baselines.track.Track
