# PPI as published, in the right units and with an exact bounce. Nothing comes from the harness's search or fitter.
defaults:
  - ppi

name: ppi_paper

guided_object: false
features: 64
feature_scale: 2.2
layers: 5
width: 64
background_scale: 5.0

shadows: false
rods: false
spin: false
blur: false

steady: false
perspective: false
search: false
fixed: [tilt, length, x, y]  # the field can shift the object itself, and a pose that drifted off it would be reported

steps: 1201
points: 4096  # a third of 12 frames of 32×32, for speed. The published code looks at all of them
field_rate: 0.001
background_rate: 0.001
decay: false
adam_memory: 0.999
path_steps: false
relinearise_every: 30
physics_from: 0.0
first_frames: 5
opacity_weight: 0.0005
