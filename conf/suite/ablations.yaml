# make ablations: our models, each with one of the study's choices put back. docs/failures.md reads the result.
experiments: [pendulum, sliding_block, bouncing_ball, thrown_ball]
seeds: [0, 1, 2]
data: [experiment.train=32, experiment.valid=0, experiment.test=5]
grids:
  - models: [ppi, paig]
    experiments: ${experiments}
    seeds: ${seeds}
    own_data: true
    overrides: ${data}
    variants:
      default: []
      whole pixels: [style=blog]
  - models: [ppi, paig]
    experiments: [bouncing_ball]
    seeds: ${seeds}
    own_data: true
    overrides: ${data}
    variants:
      impacts as a force: [model.impacts_as_force=true]

  # Without the search, PPI moves the physics by Adam through the solver, on a growing number of frames, as published.
  # Its steps add up to 3 or to 9, in a parameter's logarithm or in picture widths.
  - models: [ppi]
    experiments: ${experiments}
    seeds: ${seeds}
    own_data: true
    overrides: [experiment.train=0, experiment.valid=0, experiment.test=5, model.perspective=false,
      model.path_steps=false, model.relinearise_every=30, model.steps=600, model.physics_from=0, model.first_frames=5,
      model.physics_rate=0.01]
    variants:
      Adam: []
      Adam, no search: [model.search=false]
      Adam, no search, long steps: [model.search=false, model.physics_rate=0.03]
      Adam, no search, picture units: [model.search=false, model.picture_units=true]

  # Without the search, PAIG needs the published velocity network. Its steps add up to 7 in a parameter's logarithm.
  - models: [paig]
    experiments: ${experiments}
    seeds: ${seeds}
    own_data: true
    overrides: [experiment.train=128, experiment.valid=0, experiment.test=5, model.training_videos=128,
      model.learned_velocity=true, model.track_steps=3000]
    variants:
      learned velocity: []
      learned velocity, no search: [model.search=false]
