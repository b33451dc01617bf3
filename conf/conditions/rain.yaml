rain: 0.5
