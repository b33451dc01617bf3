name: oscillator
system: oscillator
constants:
  k_over_m: 4
  damping: 0.1
  extension: [4, 12]
velocity_first: true
