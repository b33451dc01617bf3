thermal_noise: 0.5
