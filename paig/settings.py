"""PAIG's settings. Their values are in conf/model/paig.yaml."""

from dataclasses import dataclass


@dataclass
class Settings:
    training_videos: int
    channels: int
    template_scale: int
    batch_pixels: int
    autoencoder_steps: int
    joint_steps: int
    learning_rate: float
    reconstruction_weight: float
