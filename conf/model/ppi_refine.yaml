# The short fit with which `measure` ends. It starts from a good track and has no frames to predict.
defaults:
  - ppi

name: ppi_refine
steps: 110
field_rate: 0.01
physics_from: 0.3
relinearise_every: 30
