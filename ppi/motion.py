"""The motion that is drawn, and the two layouts of its tensors.

N videos of K objects make B = N · K objects. Every module that describes objects holds B of them along its first axis.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from harness.physics.system import System
from harness.vision.blur import exposure_offsets


def stacked(values: Iterable[Any]) -> Tensor:
    return torch.from_numpy(np.array(list(values), np.float32))


class Motion(NamedTuple):
    """B objects in T frames.

    `poses` (B, T, 3 or 4) are x, y, a clockwise turn and, with a cue, a prominence. `sweep` (B, T, E, 2) holds the
    offsets within an exposure as long as the frames' interval. `ticks` (B, T) count frames from the middle of the
    observed ones.
    """

    poses: Tensor
    sweep: Tensor
    ticks: Tensor

    @classmethod
    def of_scenes(cls, system: System, scenes: np.ndarray, times: np.ndarray, observed: np.ndarray) -> Motion:
        """The motion of packed scenes (N, P) at `times` (N, T), which begin with the `observed` ones."""
        interval = np.diff(observed).mean(axis=1)
        ticks = (times - observed.mean(axis=1, keepdims=True)) / interval[:, None]
        poses, sweep = system.simulate(scenes, times), exposure_offsets(system, scenes, times, interval)
        return cls(by_object(stacked(poses)), by_object(stacked(sweep)), stacked(ticks.repeat(system.objects, axis=0)))

    @classmethod
    def still(cls, poses: np.ndarray) -> Motion:
        """Poses (N, T, K, ·) that have no times, so that nothing blurs or spins."""
        each = by_object(stacked(poses))
        return cls(each, each.new_zeros(*each.shape[:2], 1, 2), each.new_zeros(each.shape[:2]))

    @property
    def positions(self) -> Tensor:
        return self.poses[..., :2]

    def to(self, device: torch.device | str) -> Motion:
        return Motion(*(part.to(device) for part in self))

    def part(self, objects: slice = slice(None), frames: slice = slice(None)) -> Motion:
        return Motion(*(part[objects, frames] for part in self))

    def split(self, frames: int) -> list[Motion]:
        return [self.part(frames=slice(first, first + frames)) for first in range(0, self.poses.shape[1], frames)]


def by_object(values: Tensor) -> Tensor:
    """(B, T, ...) from (N, T, K, ...)."""
    return values.transpose(1, 2).flatten(0, 1)


def by_video(values: Tensor, objects: int) -> Tensor:
    """(N, T, K, ...) from (B, T, ...)."""
    return values.unflatten(0, (-1, objects)).transpose(1, 2)
