distortion: 0.5
