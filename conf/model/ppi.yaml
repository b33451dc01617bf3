name: ppi
_target_: ppi.model.PPI
extra: ppi

# The object's field.
features: 24
feature_scale: 0.25  # cycles an object radius
layers: 2
width: 48

homography: false  # allow for a camera that sees the motion at a slant

steps: 400
field_rate: 0.01
background_rate: 0.002
physics_rate: 0.004  # pixels a step
physics_from: 0.2  # share of the steps that fit appearance alone
relinearise_every: 25
