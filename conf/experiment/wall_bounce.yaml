name: wall_bounce
system: wall_bounce
frames: 30
constants:
  speed: 8
  heading1: [0, 360]
  heading2: [0, 360]
  # Shares of the room between the walls.
  column1: [0, 1]
  row1: [0, 1]
  column2: [0, 1]
  row2: [0, 1]
look:
  width: 4
whole_pixels: false
