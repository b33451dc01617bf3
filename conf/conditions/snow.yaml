snow: 0.5
