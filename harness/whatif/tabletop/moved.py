"""Whether an object moved: thresholds on the spread of its position and of its rotation over time."""

from dataclasses import dataclass

import numpy as np

from harness.whatif.tabletop.engine import KEPT, RATE, SETTLE, rotations

GRID, EVERY = 120, 10


def _components(rest: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """Position and rotation matrix, (T, 5, 12), at even times. Without the second of rest, a jolt would hardly show."""
    poses = np.concatenate([np.repeat(rest[None], SETTLE * RATE // EVERY, axis=0), poses[KEPT % EVERY == 0]])
    return np.concatenate([poses[..., :3], rotations(poses).reshape(*poses.shape[:-1], 9)], axis=-1)


def _spreads(variances: np.ndarray, scale: list[float]) -> np.ndarray:
    """The standard deviations (..., 2) of normalised position and rotation, from each component's variance."""
    normalised = variances / np.square(scale)
    return np.sqrt(np.stack([normalised[..., :3].mean(axis=-1), normalised[..., 3:].mean(axis=-1)], axis=-1))


@dataclass(frozen=True)
class Thresholds:
    """`scale` is each component's standard deviation over the training set."""

    scale: list[float]
    position: float
    rotation: float

    @classmethod
    def fit(cls, rest: np.ndarray, poses: np.ndarray, described: np.ndarray, moved: np.ndarray) -> Thresholds:
        """The pair on a grid that gets most of the `described` objects (N, 5) right."""
        means, variances = np.array(
            [(one.mean(axis=0), one.var(axis=0)) for one in map(_components, rest, poses, strict=True)]
        ).swapaxes(0, 1)
        scale = np.sqrt(variances.mean(axis=(0, 1)) + means.var(axis=(0, 1))).tolist()
        spreads, grid = _spreads(variances, scale)[described], np.geomspace(1e-4, 1, GRID)
        shifted, turned = spreads.T[:, None] > grid[:, None]
        right = np.array([((row | turned) == moved[described]).sum(axis=1) for row in shifted])
        return cls(scale, *grid[list(np.unravel_index(right.argmax(), right.shape))].tolist())

    def __call__(self, rest: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """(N, 5) of poses (N, T, 5, 7)."""
        variances = np.array([one.var(axis=0) for one in map(_components, rest, poses, strict=True)])
        position, rotation = np.moveaxis(_spreads(variances, self.scale), -1, 0)
        return (position > self.position) | (rotation > self.rotation)
