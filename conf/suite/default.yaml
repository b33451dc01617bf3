# make benchmark: rooms and filmed clips, and then the study's experiments. The baselines draw no random numbers.
rooms: [pendulum, sliding_block, bouncing_ball, thrown_ball, oscillator, collision, double_pendulum]
filmed: [pendulum_real, sliding_block_real, bouncing_ball_real, thrown_ball_real, oscillator_real, rolling_ball_real,
  terminal_fall_real, rotation_real]
study: [pendulum, sliding_block, bouncing_ball, thrown_ball]
grids:
  - models: [background, track, ppi, paig]
    experiments: ${rooms}
    styles: [room]
    overrides: [experiment.train=32]
  - models: [background, track]
    experiments: ${filmed}
    overrides: [test_videos=2]
  - models: [ppi, paig]
    experiments: ${filmed}
    seeds: [0, 1, 2]
    overrides: [test_videos=2]
  - models: [background, track, ppi, paig]
    experiments: ${study}
    overrides: [experiment.train=32, experiment.valid=0, experiment.test=20]
