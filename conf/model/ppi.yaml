# Our PPI. docs/ppi.md says how it differs from the published one.
name: ppi
_target_: ppi.model.PPI
_settings_: ppi.settings.Settings
extra: ppi

# The fields.
guided_object: true  # the network corrects an ellipse that the masks give, and is evaluated only near it
features: 24
feature_scale: 0.25  # cycles an object radius or, without guided_object, a picture's width
layers: 2
width: 48
background_scale: null  # a number makes the background a network too, with that many cycles a picture's width
half_precision: true  # bfloat16 networks, on a CPU that has instructions for it

# What else is drawn, where a video shows it.
shadows: true
rods: true
spin: true
blur: true

# The physics.
steady: true  # take out changes of light and camera shake first
perspective: true  # a pinhole camera, air drag and objects with depth, where a video shows them
homography: false  # always fit a camera, and allow it a steep slant
search: true  # start from the best fit to the masks' track, not from the first two masks
picture_units: false  # without the search: count blind starting values in picture widths, not pixels
fixed: [tilt, length]  # without the search: quantities that keep their starting values
impacts_as_force: false  # the study's bounce, which gets no camera

# The schedule.
steps: 200  # null for no training
points: 1000  # pixels near the objects that a step looks at in each video, and as many around them
field_rate: 0.016
background_rate: 0.002  # if it is a network
decay: true
adam_memory: 0.98
path_steps: true  # move the physics by Gauss-Newton steps, not by Adam through the solver
relinearise_every: 40  # steps of Adam between two of those
physics_rate: 0.005  # without path_steps
physics_from: 0.15  # share of the steps that fit appearance alone
first_frames: null  # start on so many frames, and add one each frame_every steps
frame_every: 10
opacity_weight: 0.0  # of the mean of opacity × (1 − opacity)
opacity_from: 0.333
