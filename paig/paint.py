"""The paint of a spinning ball in one video.

The decoder draws a ball's mean look, which holds its lighting. What is left over turns with the ball. It is fitted here
as a pattern on a sphere, by ridge regression, together with the spin that explains it best. A ball spins
steadily with time, or rolls, and so spins steadily with distance.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve
from scipy.optimize import least_squares

from harness.physics.camera import Camera
from harness.physics.regression import line_direction
from harness.vision.spin import LEAST_CHANGE, RIM, find_spin, line_of_sight, rotation, sphere_points
from paig.sighting import in_own_axes

SPOTS = 200
SPOT_WIDTH = 0.2
"""The pattern is a sum of `SPOTS` soft spots, whose standard deviation is this many radians."""
RIDGE = 0.1
"""What it costs to paint a spot, in pixels that say it is unpainted."""
MOST_PIXELS = 2500
SPIN_TRIALS = 8
ROLLING_SPIN = np.array([0.0, 0.0, 1.0])
"""A ball that rolls to the right turns clockwise, by a radian for each radius."""
LEARNED_SHARE = 0.7
"""The share of the frames that must foretell the paint of the others. The pattern fades by as much as they fail."""
DARKEST = 0.05
"""The brightness, from 0 to 1, that is added to the mean look's before the paint is scaled by it."""


class Ball(NamedTuple):
    """A ball in T frames: `centres` (T, 2) and `radii` (T,) in pixels, `turns` (T,), and the frames' `numbers` (T,)."""

    centres: np.ndarray
    radii: np.ndarray
    turns: np.ndarray
    numbers: np.ndarray
    camera: Camera

    @property
    def views(self) -> np.ndarray:
        return (self.centres - self.camera.centre) / self.camera.focal

    def progress(self, rolling: np.ndarray | None) -> np.ndarray:
        """What a steady spin is proportional to, (T,): the frames' numbers, or the radii travelled along `rolling`."""
        return self.numbers if rolling is None else (self.centres - self.camera.centre) @ rolling / self.radii

    def surface(self, shape: tuple[int, ...], reach: float) -> tuple[tuple[np.ndarray, ...], np.ndarray, np.ndarray]:
        """The pixels of frames of `shape` within `reach` radii of the centre: as an index, how many radii out each is,
        and the ball's normal (M, 3) there, with its turn undone.
        """
        half = int(reach * self.radii.max()) + 1
        offsets = np.stack(np.meshgrid(*[np.arange(-half, half + 1)] * 2), axis=-1).reshape(-1, 2)
        pixels = np.floor(self.centres).astype(int)[:, None] + offsets
        disc = (pixels + 0.5 - self.centres[:, None]) / self.radii[:, None, None]
        out = np.linalg.norm(disc, axis=-1)
        inside = (out < reach) & ((pixels >= 0) & (pixels < shape[2:0:-1])).all(axis=-1)
        normals = sphere_points(np, disc / np.maximum(out / 0.9, 1)[..., None]) @ line_of_sight(np, self.views).mT
        normals = normals @ rotation(np, self.turns[:, None] * [0, 0, 1])
        return (np.nonzero(inside)[0], pixels[inside][:, 1], pixels[inside][:, 0]), out[inside], normals[inside]


@dataclass(frozen=True)
class Paint:
    """The colour (SPOTS, 3) that each spot adds, over the ball's brightness.

    The `spin` (3,) is in radians a frame or, if the ball is `rolling` in a direction (2,), for each radius travelled.
    """

    spin: np.ndarray
    rolling: np.ndarray | None
    colours: np.ndarray

    def add_to(self, frames: np.ndarray, ball: Ball) -> None:
        """Paint the ball in frames (T, H, W, 3), from 0 to 1, that show its mean look."""
        pixels, out, normals = ball.surface(frames.shape, 1.1)
        cover = np.clip(0.5 + (1 - out) * ball.radii[pixels[0]], 0, 1)
        progress = ball.progress(self.rolling)
        for frame in np.unique(pixels[0]):
            part = pixels[0] == frame
            here = tuple(index[part] for index in pixels)
            pattern = _spots(normals[part], progress[here[0]], self.spin) @ self.colours
            frames[here] += cover[part, None] * _brightness(frames[here]) * pattern


def _spot_directions() -> np.ndarray:
    """Directions (SPOTS, 3) that cover a sphere evenly, along a Fibonacci spiral."""
    height, angle = 1 - (2 * np.arange(SPOTS) + 1) / SPOTS, np.pi * (3 - np.sqrt(5)) * np.arange(SPOTS)
    ring = np.sqrt(1 - height**2)
    return np.stack([ring * np.cos(angle), ring * np.sin(angle), height], axis=-1)


def _spots(normals: np.ndarray, progress: np.ndarray, spin: np.ndarray) -> np.ndarray:
    """How much (M, SPOTS) each spot covers the `normals` (M, 3), each at its frame's `Ball.progress` (M,)."""
    distinct, frame = np.unique(progress, return_inverse=True)
    on_ball = np.vecmat(normals, rotation(np, distinct[:, None] * spin)[frame])
    return np.exp((on_ball @ _spot_directions().T - 1) / SPOT_WIDTH**2)


def _brightness(colours: np.ndarray) -> np.ndarray:
    return colours.mean(axis=-1, keepdims=True) + DARKEST


def _regress(spots: np.ndarray, pattern: np.ndarray) -> np.ndarray:
    return solve(spots.T @ spots + RIDGE * np.eye(SPOTS), spots.T @ pattern, assume_a="pos")


def fit_paint(frames: np.ndarray, drawn: np.ndarray, ball: Ball) -> Paint | None:
    """The paint that frames (T, H, W, 3) show and the `drawn` ones lack, both from 0 to 1. None if there is none."""
    pixels, _, normals = ball.surface(frames.shape, RIM)
    some = np.random.default_rng(0).permutation(len(normals))[:MOST_PIXELS]
    pixels, normals = tuple(index[some] for index in pixels), normals[some]
    missing, numbers = frames[pixels] - drawn[pixels], ball.numbers[pixels[0]]
    if len(normals) < SPOTS or 255 * missing.std() < LEAST_CHANGE:
        return None
    pattern = missing / _brightness(drawn[pixels])

    def unexplained(spin: np.ndarray, rolling: np.ndarray | None) -> np.ndarray:
        spots = _spots(normals, ball.progress(rolling)[pixels[0]], spin)
        return (spots @ _regress(spots, pattern) - pattern).ravel()

    direction = line_direction(ball.centres[np.unique(pixels[0])])
    starts = [
        (_rough_spin(frames, drawn, ball), None),
        (ROLLING_SPIN, np.array([np.cos(direction), np.sin(direction)])),
    ]
    rough, rolling = min(starts, key=lambda start: np.linalg.norm(unexplained(*start)))
    spin = least_squares(unexplained, rough, x_scale=0.01, ftol=3e-3, max_nfev=SPIN_TRIALS, args=(rolling,)).x
    spots = _spots(normals, ball.progress(rolling)[pixels[0]], spin)
    early = numbers <= np.quantile(numbers, LEARNED_SHARE)
    foretold = spots[~early] @ _regress(spots[early], pattern[early])
    trust = np.clip((foretold * pattern[~early]).sum() / ((foretold**2).sum() + 1e-9), 0, 1)
    return Paint(spin, rolling, trust * _regress(spots, pattern))


def _rough_spin(frames: np.ndarray, drawn: np.ndarray, ball: Ball) -> np.ndarray:
    """The spin from a search on what the drawing lacks, in views of the ball that undo its turn and its size."""
    radius = float(np.median(ball.radii))
    cells = 2 * int(radius) + 5
    views = [
        in_own_axes(255 * (frame - drawing), centre - 0.5, turn, size / radius, cells)
        for frame, drawing, centre, size, turn in zip(frames, drawn, *ball[:3], strict=True)
    ]
    return find_spin(np.array(views), np.full((len(views), 2), cells / 2), radius, ball.views)
