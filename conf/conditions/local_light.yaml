local_light: 0.5
