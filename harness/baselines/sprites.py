"""A sprite: a small picture, finer than the frames, that is the least-squares average of all its views.

Shifting each view into place and averaging would blur the sprite, and drawing it would blur it again. Here the
frames' pixels are samples of the sprite at exact places, and the sprite is the smooth picture that fits them best.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

MOST_CELLS = 3000
"""A larger sprite gets coarser cells, which keeps its fit within some hundredths of a second."""
FADING = 1e-4
"""The weight that pulls a cell to 0 where no sample lies near it."""


class Samples(NamedTuple):
    """M pixels of a video, as arrays of frame, row and column, and the `weights` (M, cells) of a grid in them."""

    pixels: tuple[np.ndarray, ...]
    weights: sparse.csr_array

    def where(self, chosen: np.ndarray) -> Samples:
        """Those of the pixels that are true in `chosen` (T, H, W)."""
        kept = chosen[self.pixels]
        return Samples(tuple(index[kept] for index in self.pixels), self.weights[kept])


def pixels_near(centres: np.ndarray, reach: float, shape: tuple[int, ...]) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
    """The M pixels of pictures (H, W) within a square of `reach` round centres (T, 2), and their offsets (M, 2)."""
    across, down = (np.arange(side) + 0.5 - centres[:, axis, None] for axis, side in enumerate(shape[1::-1]))
    frame, row, column = np.nonzero((np.abs(down) <= reach)[:, :, None] & (np.abs(across) <= reach)[:, None])
    return (frame, row, column), np.c_[across[frame, column], down[frame, row]]


@dataclass(frozen=True)
class Grid:
    """A sprite's cells. They lie `step` pixels apart, and `counts` (2,) of them span x and y round its origin."""

    step: float
    counts: np.ndarray

    @classmethod
    def covering(cls, half_size: np.ndarray, finest_step: float) -> Grid:
        step = max(finest_step, float(np.sqrt(4 * half_size.prod() / MOST_CELLS)))
        return cls(step, 2 * np.ceil(half_size / step).astype(int) + 1)

    @property
    def reach(self) -> float:
        """The distance in pixels from the origin to a corner."""
        return float(np.hypot(*self.counts) * self.step / 2)

    def samples(self, pixels: tuple[np.ndarray, ...], points: np.ndarray, gains: np.ndarray | float = 1.0) -> Samples:
        """The pixels that see the grid. Each is its gain (M,) times the mean of the sprite at its points (M, E, 2)."""
        cells = points / self.step + self.counts // 2
        inside = ((cells >= 0) & (cells < self.counts - 1)).all(axis=-1)
        sample, (x, y) = np.nonzero(inside)[0], cells[inside].T
        gain = np.broadcast_to(gains, len(points))[sample] / points.shape[1]
        corner = y.astype(int) * self.counts[0] + x.astype(int)
        columns = corner + np.array([[0], [1], [self.counts[0]], [self.counts[0] + 1]])
        shares = gain * np.array([1 - y % 1, y % 1])[:, None] * np.array([1 - x % 1, x % 1])
        shape = (len(points), self.counts.prod())
        weights = sparse.csr_array((shares.ravel(), (np.tile(sample, 4), columns.ravel())), shape)
        touched = inside.any(axis=1)
        return Samples(tuple(index[touched] for index in pixels), weights[touched])

    def roughness(self, stiffness: float) -> sparse.csr_array:
        """The matrix (cells, cells) of the penalty on a sprite's curvature and size."""
        across, down = (sparse.diags_array([1.0, -2, 1], offsets=(0, 1, 2), shape=(n - 2, n)) for n in self.counts)
        curvature = sparse.kronsum(across.T @ across, down.T @ down) / self.step**2
        return stiffness * curvature + FADING * self.step**2 * sparse.eye_array(self.counts.prod())

    def solver(self, samples: Samples, stiffness: float) -> Callable[[np.ndarray], np.ndarray]:
        """What turns the samples' values (M, C) into the sprite (cells, C) that fits them.

        `stiffness` weighs the sprite's curvature, over a square pixel, against the error of one sample.
        """
        normal = splu((samples.weights.T @ samples.weights + self.roughness(stiffness)).tocsc(), "MMD_AT_PLUS_A")
        return lambda values: normal.solve(samples.weights.T @ values)
