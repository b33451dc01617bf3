"""A video, and what a model or an encoder makes of it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from harness.errors import Refusal
from harness.latents.paths import INTERPOLATIONS, LatentPath

FEWEST_FRAMES, MOST_FRAMES = 5, 600
Decoder = Callable[[np.ndarray], np.ndarray]
"""Latents (M, tokens, C) to pictures (M, H, W, 3) from 0 to 1."""


@dataclass(frozen=True)
class Subject:
    """The video: `times` (T,), and whatever is known of the rest.

    `positions` and `velocities` (T, K, 2) are the truth, `keyframes` are frame numbers, and `impacts` are times.
    `finer` holds the same video at several times the frame rate.
    """

    name: str
    times: np.ndarray
    frames: np.ndarray | None = None
    positions: np.ndarray | None = None
    velocities: np.ndarray | None = None
    keyframes: list[int] = field(default_factory=list)
    impacts: list[float] = field(default_factory=list)
    finer: np.ndarray | None = None


@dataclass
class Representation:
    """`features` (T, D) are drawn and probed. `latents` (T, tokens, C), on a `grid` of tokens, are decoded."""

    name: str
    features: np.ndarray
    latents: np.ndarray | None = None
    grid: tuple[int, int] = (1, 1)
    decode: Decoder | None = None
    physics: LatentPath | None = None
    default_path: str = "linear"

    @classmethod
    def of_maps(cls, name: str, maps: np.ndarray, reduction: str) -> Representation:
        """From feature maps (T, C, H, W)."""
        tokens = maps.reshape(*maps.shape[:2], -1).swapaxes(1, 2)
        return cls(name, reduced(maps, reduction), tokens, maps.shape[2:])

    def paths(self, times: np.ndarray) -> dict[str, LatentPath]:
        assert self.latents is not None
        found = {name: path(self.latents, times) for name, path in INTERPOLATIONS.items()}
        return found | ({"physics": self.physics} if self.physics else {})


def reduced(maps: np.ndarray, reduction: str) -> np.ndarray:
    """Features (T, D) of an array (T, D) or (T, C, H, W)."""
    return (
        maps.mean(axis=(2, 3), dtype=float)
        if maps.ndim == 4 and reduction == "mean_pool"
        else maps.reshape(len(maps), -1)
    )


def check_length(count: int, where: object, most: int = MOST_FRAMES) -> None:
    if count < FEWEST_FRAMES:
        raise Refusal(f"{where} has {count} frames, which are too few: a trajectory needs at least {FEWEST_FRAMES}.")
    if count > most:
        raise Refusal(f"{where} has {count} frames, and the limit is {most}. Choose a part with --frames A:B.")
