# make benchmark
models: [background, static, track, ppi, paig, latent_ode]
grids:
  - models: ${models}
    experiments: [pendulum, sliding_block, bouncing_ball, thrown_ball]
    styles: [default, blog]
  - models: ${models}
    experiments: [spring, pendulum_real, sliding_block_real, bouncing_ball_real, thrown_ball_real]
  # The study's filmed experiments, cut and squashed as it does.
  - models: [background, ppi, paig]
    experiments: [pendulum_real, sliding_block_real, bouncing_ball_real]
    styles: [blog]
