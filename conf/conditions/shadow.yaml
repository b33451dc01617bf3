shadow: 0.5
