name: paig
_target_: paig.model.PAIG
extra: paig

training_videos: 256
channels: 8  # of the U-Net's first level
template_scale: 3  # template cells a pixel

batch_pixels: 32768  # 32 frames of 32×32
autoencoder_steps: 250
joint_steps: 200
learning_rate: 0.002
reconstruction_weight: 1.0
