name: bouncing_ball
system: bouncing_ball
constants:
  gravity: 9.81
  elasticity: 0.9
  drop: [0, 1]  # share of the greatest height that is in view
  column: 0.5  # share of the picture's width
  sideways_speed: 0
