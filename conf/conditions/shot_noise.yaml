shot_noise: 0.5
