name: thrown_ball
system: thrown_ball
dt: 0.05
constants:
  gravity: 9.81
  speed: [0, 15]
  launch_angle: 45
