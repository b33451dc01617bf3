defaults:
  - spring

name: spring_half
constants:
  speed: 4
  between: [100, 260]
  row: [0.1, 0.45]
keep:
  observed_rows: 0.5
