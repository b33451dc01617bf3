"""The settings. Their values are in conf/model/latent_ode.yaml."""

from dataclasses import dataclass


@dataclass
class Settings:
    training_videos: int
    channels: int
    batch_pixels: int
    rounds: int
    steps: int
    learning_rate: float
    equation_weight: float
