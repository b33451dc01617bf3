vignetting: 0.5
