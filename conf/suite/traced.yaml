# The study's experiments, path-traced.
grids:
  - models: [background, track, ppi, paig]
    experiments: [pendulum, sliding_block, bouncing_ball, thrown_ball]
    styles: [traced]
