"""Frames to a latent state that is in pixels, so that a gravity or a length has a scale."""

import math

import torch
from torch import Tensor, nn


class Encoder(nn.Module):
    """A small convolutional network shares each pixel's change from the `plate` (H, W, 3) among the objects and
    the background. The latent state is the centre of each object's share, its heat map.
    """

    plate: Tensor

    def __init__(self, plate: Tensor, objects: int, cued: bool, channels: int) -> None:
        super().__init__()
        self.cued = cued
        self.register_buffer("plate", plate)
        self.layers = nn.Sequential(
            nn.Conv2d(6, channels, 3, padding=1),
            nn.ReLU(),
            nn.Conv2d(channels, channels, 1),
            nn.ReLU(),
            nn.Conv2d(channels, objects, 1),
        )

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Of uint8 videos (N, T, H, W, 3): readings (N, T, K, 2 or 3), and each map's mass and spread in px²."""
        pictures = frames.flatten(0, 1) / 255
        difference = pictures - self.plate
        change = (difference.square() @ difference.new_ones(3)).sqrt()[:, None]
        weights = (4 * self.layers(torch.cat([difference, pictures], dim=-1).permute(0, 3, 1, 2))).clamp(max=30).exp()
        heat = (weights / (1 + weights.sum(dim=1, keepdim=True)) * change).unflatten(0, frames.shape[:2])
        mass, centres = heat.sum(dim=(-1, -2)) + 1e-9, []
        spread = torch.zeros_like(mass)
        for profile in (heat.sum(dim=-2), heat.sum(dim=-1)):
            axis = torch.arange(profile.shape[-1], device=heat.device) + 0.5
            centres.append(profile @ axis / mass)
            spread = spread + (profile * (axis - centres[-1][..., None]) ** 2).sum(dim=-1) / mass
        return torch.stack([*centres, *[(mass / math.pi).sqrt()] * self.cued], dim=-1), mass, spread


def collapse(readings: Tensor, mass: Tensor, spread: Tensor, cued: bool) -> Tensor:
    """Large while the latent state hardly moves, or moves alike for two objects: a constant obeys every equation.

    That part fades once the paths are long against the heat maps' own width, so it does not stretch them.
    Another keeps the maps from fading.
    """
    fading = -mass.log().mean() / 2
    if cued:
        return fading + (0.01 / (readings[..., 2].var() + 1e-6)).log1p()
    paths = (readings - readings.mean(dim=(0, 1))).flatten(0, 1)
    gram = torch.einsum("fkr,flr->kl", paths, paths) / len(paths)
    identity = torch.eye(len(gram), device=gram.device)
    return fading + torch.logdet(gram + identity * spread.mean(dim=(0, 1))) - torch.logdet(gram + 1e-4 * identity)
