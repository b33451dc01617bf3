name: collision
system: collision
frames: 30
constants:
  mass_ratio: 2
  elasticity: 0.8
  impact_time: [1, 2.3]
  bearing: [0, 360]  # of the second ball from the first, at the impact
  speed1: [1, 4]
  speed2: [1, 4]
  # Each ball's heading, from the line towards the other.
  aim1: [-50, 50]
  aim2: [-50, 50]
look:
  width: 4
keep:
  inside: true
whole_pixels: false
