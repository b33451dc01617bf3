defaults:
  - pendulum_scale

name: pendulum_intensity
system: pendulum_intensity
look:
  colour: [90, 0, 0]  # when it hangs straight down
