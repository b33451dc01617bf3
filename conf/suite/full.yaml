# make benchmark-full. The baselines draw no random numbers, so they need one seed.
study: [pendulum, sliding_block, bouncing_ball, thrown_ball, pendulum_real, sliding_block_real, bouncing_ball_real]
others: [oscillator, spring, spring_half, spring_textured, three_body, wall_bounce, collision, pendulum_scale,
  pendulum_intensity, thrown_ball_real, oscillator_real]
baselines: [background, static, track]
learned: [ppi, paig, latent_ode, paig_lstm]
grids:
  - {models: "${baselines}", experiments: "${study}", styles: [default, blog]}
  - {models: "${baselines}", experiments: "${others}"}
  - {models: "${learned}", experiments: "${study}", styles: [default, blog], seeds: [0, 1, 2, 3, 4]}
  - {models: "${learned}", experiments: "${others}", seeds: [0, 1, 2, 3, 4]}
