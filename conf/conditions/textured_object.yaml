textured_object: 0.5
