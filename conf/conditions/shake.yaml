shake: 0.5
