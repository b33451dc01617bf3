textured_background: 0.5
