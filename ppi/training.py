"""Fit appearance and physics together, to the pixels."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from harness.model import Observations, progress
from ppi.dynamics import Dynamics
from ppi.scene import Scene
from ppi.settings import Settings
from ppi.start import Start

MOST_POINTS = 6000
"""Pixels near the object that one step looks at, for each video."""


class Adam:
    """torch's Adam through its function. Its class imports the compiler, which takes longer than a short fit."""

    def __init__(self, module: nn.Module, rate: float) -> None:
        self.parameters: list[Tensor] = list(module.parameters())
        self.rate = rate
        self.means, self.squares = ([torch.zeros_like(p) for p in self.parameters] for _ in range(2))
        self.steps = [p.new_zeros(()) for p in self.parameters]

    @torch.no_grad()
    def step(self, share: float) -> None:
        """Take a step at this share of the rate, and clear the gradients."""
        gradients = [p.grad for p in self.parameters if p.grad is not None]
        settings: dict[str, Any] = {
            "beta1": 0.9,
            "beta2": 0.98,
            "eps": 1e-7,
            "weight_decay": 0,
            "amsgrad": False,
            "maximize": False,
        }
        adam(
            self.parameters,
            gradients,
            self.means,
            self.squares,
            [],
            self.steps,
            fused=True,
            lr=share * self.rate,
            **settings,
        )
        for parameter in self.parameters:
            parameter.grad = None


def _tensor(array: np.ndarray, like: Tensor) -> Tensor:
    return torch.as_tensor(array, dtype=torch.float32, device=like.device)


def fit_pixels(scene: Scene, observations: Observations, start: Start, settings: Settings, seed: int) -> np.ndarray:
    """Train `scene` in place, and return the packed scenes (N, P) that explain the pixels best."""
    like, failed = scene.background.coefficients, np.isnan(start.scenes).any(axis=1)
    # A video drawn at whole pixels shows nothing finer than its track, so there only appearance is fitted.
    on_lattice = np.isfinite(start.phase[:, 0])
    free = start.free & ~(failed | on_lattice)[:, None]
    scenes = np.where(failed[:, None], 0.5, start.scenes)
    dynamics = Dynamics(observations.system, scenes, free, observations.times).to(like.device)
    rounding = np.nan_to_num(start.track - dynamics.base[..., :2].cpu().numpy()) * on_lattice[:, None, None]
    offset = _tensor(np.pad(rounding, ((0, 0), (0, 0), (0, 1))), like)

    pixels, real = scene.near(dynamics() + offset)
    centres, weights = scene.centres(pixels), real[..., None].float()
    frames = torch.from_numpy(observations.frames).to(like.device).flatten(2, 3)
    targets = frames.gather(2, pixels[..., None].expand(-1, -1, -1, 3)) / 255
    # Away from the object every frame shows the plate, so those pixels are compared with it once.
    plate = _tensor(start.plate, like).flatten(1, 2)
    uncovered = torch.full_like(plate[..., :1], frames.shape[1])
    uncovered.scatter_add_(1, pixels.flatten(1)[..., None], -weights.flatten(1, 2))

    optimisers = [Adam(scene.object, settings.field_rate), Adam(scene.background, settings.background_rate)]
    physics = Adam(dynamics, settings.physics_rate)
    random, share = torch.Generator().manual_seed(seed), min(1.0, MOST_POINTS / pixels[0].numel())
    for step in progress(range(settings.steps), "Fitting PPI"):
        done = step / settings.steps
        moving = done >= settings.physics_from
        some: slice | Tensor = slice(None)
        if share < 1:
            some = torch.randperm(pixels.shape[2], generator=random)[: math.ceil(share * pixels.shape[2])]
        background = scene.background()
        poses = (dynamics() if moving else dynamics.base) + offset
        drawn = scene.blend(background, pixels[:, :, some], centres[:, :, some], poses)
        object_loss = (weights[:, :, some] * (drawn - targets[:, :, some]).square()).sum() / share
        background_loss = (uncovered * (background - plate).square()).sum()
        (object_loss + background_loss).backward()
        for optimiser in optimisers + [physics] * moving:
            optimiser.step(min(1.0, (step + 1) / 10) * (1 + math.cos(math.pi * done)) / 2)
        if moving and (step + 1) % settings.relinearise_every == 0:
            dynamics.relinearise()
    diverged = ~dynamics.nudge.isfinite().flatten(1).all(dim=1).cpu().numpy()
    for parameter in scene.parameters():
        diverged |= ~parameter.isfinite().flatten(1).all(dim=1).cpu().numpy()
    dynamics.relinearise()
    return np.where((failed | diverged)[:, None], np.nan, dynamics.scenes)
