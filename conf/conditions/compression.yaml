compression: 0.5
