name: paig
_target_: paig.model.PAIG
_settings_: paig.settings.Settings
extra: paig

# Encoder and decoder.
dense_encoder: false  # free masks and dense layers, not a learned correction of the located position
channels: 8  # of the U-Net's first level
half_precision: false  # a bfloat16 encoder, on a CPU that has instructions for it
generated_templates: false  # templates of half the picture from a tanh layer, combined by softmax
generated_scale: 0.5  # their cells a pixel; at 0.5 they span the picture
template_scale: 5  # the most cells a pixel of our templates
shadows: true  # each of these four is drawn only if the videos show it
rods: true
blur: true
spin: true
steady: true  # take out changes of light and camera shake first
own_scenes: true  # a video whose background differs from the learned one keeps its own

# The physics.
learned_velocity: false  # a network on four positions, not least squares on all
scaled_velocity: true  # that network reads all objects at once in half pictures, not each alone in pixels
lstm: false  # an LSTM in the equation's place
euler_steps: null  # for each frame, in place of the harness's integration
impacts_as_force: false
search: true  # start the constants from the best fit to the encoded tracks
perspective: true  # fit a pinhole camera and air drag, if the videos show them
blind_start: 1.0  # where each parameter starts without the search
fixed: []  # values that are never learned

# The schedule. A stage of null steps is left out.
training_videos: 20
batch_pixels: 16384  # that are drawn in a step
batch_videos: null  # in the joint stage, in place of batch_pixels
rolled_frames: null  # how many frames a learned velocity is trained on, or all that are observed
autoencoder_steps: 150
track_steps: null  # a learned velocity and its cell, on the encoded tracks
joint_steps: 150
rmsprop: false
learning_rate: 0.002
joint_rate: 0.001
reconstruction_weight: 1.0  # with a learned velocity
