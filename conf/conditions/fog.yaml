fog: 0.5
