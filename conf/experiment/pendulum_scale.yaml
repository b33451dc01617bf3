name: pendulum_scale
system: pendulum_scale
constants:
  gravity: 9.81
  length: 10
  distance: 25  # from the pivot to the camera
  angle: [-80, 80]
look:
  width: 12  # when it hangs straight down
velocity_first: true
whole_pixels: false
