name: three_body
system: three_body
size: 36
dt: 0.5
frames: 40
observed_frames: 20
constants:
  gravity: 60
  ring: [6.75, 11.25]  # the radius of the starting circle
  bearing: [0, 360]
  # Each ball's place on the circle, past `bearing`.
  bearing1: [-15, 15]
  bearing2: [105, 135]
  bearing3: [225, 255]
  speed: 2
  clockwise: [0, 1]  # above 0.5
look:
  width: 4
keep:
  inside: true
  least_gap: 3
velocity_first: true
whole_pixels: false
