name: pendulum
system: pendulum
constants:
  gravity: 9.81
  length: 10
  damping: 0
  angle: [-135, 135]
  # Shares of the picture's width and height.
  pivot_column: 0.5
  pivot_row: 0.5
velocity_first: true
whole_pixels: false
