name: spring
system: spring
frames: 30
constants:
  stiffness: 4
  rest_length: 12
  speed: 8
  distance: [6, 18]
  bearing: [0, 360]  # of the second ball from the first
  heading: [0, 360]  # of the first ball
  between: [140, 220]  # the angle between the two headings; at any other, the pair drifts out of the picture
  # The pair's middle, as shares of the picture.
  column: [0.1, 0.9]
  row: [0.1, 0.9]
look:
  width: 4
keep:
  inside: true
velocity_first: true
whole_pixels: false
