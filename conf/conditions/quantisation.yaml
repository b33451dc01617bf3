quantisation: 0.5
