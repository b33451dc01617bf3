"""What the locator finds of one object, and how noisy that is."""

from dataclasses import dataclass, replace

import numpy as np

LEAST_NOISE = 0.03  # pixels: errors that last from frame to frame, and so show no scatter, are about this large
LEAST_SIZE_NOISE = 0.005  # of the size, for the same reason


def scatter(positions: np.ndarray) -> float:
    """The noise of a track (T, 2) in each coordinate, in pixels, from its fourth differences."""
    differences = np.linalg.norm(np.diff(positions, 4, axis=0), axis=-1)
    differences = differences[np.isfinite(differences)]
    # Such a difference has 70 times the variance of a point, and the median length of a normal vector is 1.18 sigma.
    return float(np.hypot(np.median(differences) / np.sqrt(70) / 1.18, LEAST_NOISE)) if len(differences) else np.inf


def trend(positions: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, float]:
    """The plane (T, C) over positions (T, 2) that fits values (T, C), and the root mean square of what it leaves."""
    known = np.isfinite(np.c_[positions, values]).all(axis=1)
    if known.sum() < 4:
        return np.zeros_like(values), np.inf
    design = np.c_[positions - positions[known].mean(axis=0), np.ones(len(values))]
    # The ridge keeps the noise across a straight path from passing for a direction.
    ridge = known.sum() * np.diag([1.0, 1.0, 0.0])
    fitted = design @ np.linalg.solve(design[known].T @ design[known] + ridge, design[known].T @ values[known])
    return fitted, float(np.sqrt(np.mean((values - fitted)[known] ** 2)))


@dataclass(frozen=True)
class Location:
    """One object's centres (T, 2) and apparent `sizes` (T,) in pixels, NaN where unknown.

    The sizes vary as one over the object's depth. `extent` is its usual width and height in its own frame.
    """

    positions: np.ndarray
    sizes: np.ndarray
    extent: np.ndarray
    is_round: bool = False

    def __getitem__(self, rows: np.ndarray | slice) -> Location:
        return replace(self, positions=self.positions[rows], sizes=self.sizes[rows])

    @property
    def diameter(self) -> float:
        """A ball's usual diameter, or a box's long side; NaN if it is unknown."""
        return float(np.nanmedian(self.sizes)) if np.isfinite(self.sizes).any() else np.nan

    @property
    def position_noise(self) -> float:
        return scatter(self.positions)

    @property
    def size_noise(self) -> float:
        """Relative. For motion in a plane the true size is linear in the position, so the rest is error."""
        relative = self.sizes / np.nanmedian(self.sizes) if np.isfinite(self.sizes).any() else self.sizes
        return max(trend(self.positions, relative[:, None])[1], LEAST_SIZE_NOISE)
