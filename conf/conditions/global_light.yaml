global_light: 0.5
