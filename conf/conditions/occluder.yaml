occluder: 0.5
