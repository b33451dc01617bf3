response: 0.5
