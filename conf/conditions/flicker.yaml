flicker: 0.5
