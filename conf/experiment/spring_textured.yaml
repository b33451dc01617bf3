defaults:
  - spring

name: spring_textured
size: 64
constants:
  stiffness: 2
  rest_length: 24
  distance: [18, 30]
  between: [130, 230]
  column: [0.25, 0.75]
  row: [0.25, 0.75]
look:
  shape: digit
  width: 22
  colour: [255, 255, 255]
  other_colours: [[0, 60, 255]]
  photograph: true
train: 2000
valid: 200
test: 200
