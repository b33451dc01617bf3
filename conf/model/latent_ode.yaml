name: latent_ode
_target_: latent_ode.model.LatentODE
_settings_: latent_ode.settings.Settings
extra: latent-ode

training_videos: 128
channels: 16
batch_pixels: 65536
rounds: 2  # of fitting the equation and training towards it, after one against collapse alone
steps: 100  # a round
learning_rate: 0.01
equation_weight: 0.3
