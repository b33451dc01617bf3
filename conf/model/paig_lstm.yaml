# The black-box baseline: our encoder and decoder, with an LSTM in the equation's place.
defaults:
  - paig

name: paig_lstm
learned_velocity: true
lstm: true
training_videos: 1024
track_steps: 2000
joint_steps: 100
joint_rate: 0.0001
