"""PPI's settings. Their values are in conf/model/ppi.yaml."""

from dataclasses import dataclass


@dataclass
class Settings:
    features: int
    feature_scale: float
    layers: int
    width: int
    homography: bool
    steps: int
    field_rate: float
    background_rate: float
    physics_rate: float
    physics_from: float
    relinearise_every: int
