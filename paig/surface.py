"""A ball's surface in the frames of one video, and what the decoder's mean look leaves unexplained on it."""

from typing import Any, NamedTuple

import numpy as np

from harness.physics.camera import Camera
from harness.physics.regression import line_direction
from harness.physics.system import Array
from harness.vision.spin import find_spin, line_of_sight, rotation, sphere_points, unstretched
from paig.pixels import COLOUR, POINT, in_own_axes, paste

INSET = 0.6
"""A pixel on the outline shows the paint from about this many pixels further in."""
FEWEST_PIXELS, MOST_PIXELS = 200, 1500
LEAST_PAINT = 5.0
"""Grey levels by which a ball must differ from its mean look. Noise and errors of the lighting make less."""
DARKEST = 0.05
"""The brightness, from 0 to 1, that is added to the mean look's before the paint is scaled by it."""
ROLLING_SPIN = np.array([0.0, 0.0, 1.0])
"""A ball that rolls to the right turns clockwise, by a radian for each radius."""


class Spinning(NamedTuple):
    """How a ball turns beyond its system's turns.

    The `spin` (3,) is in radians a frame or, if the ball is `rolling` in a direction (2,), for each radius travelled.
    That progress counts from its `middle` in the observed frames, where the rotation vector `orientation` (3,) brings
    the ball's surface into the axes of its paint.
    """

    spin: np.ndarray
    rolling: np.ndarray | None
    middle: float
    orientation: np.ndarray = np.zeros(3)


class Ball(NamedTuple):
    """A ball in T frames: `centres` (T, 2) and `radii` (T,) in pixels, `turns` (T,), and the frames' `numbers` (T,).

    It turns about the last of the axes (3, 3) of its `plane`.
    """

    centres: np.ndarray
    radii: np.ndarray
    turns: np.ndarray
    numbers: np.ndarray
    plane: np.ndarray

    def patch(self, pixels: np.ndarray, chosen: np.ndarray, camera: Camera) -> Patch:
        """The `chosen` (T, M) of a list of pixels, as points of the ball."""
        views, radii = (self.centres - camera.centre) / camera.focal, self.radii[:, None, None]
        offsets = unstretched(np, pixels[..., POINT] - self.centres[:, None], views[:, None])
        reach = np.linalg.norm(offsets, axis=-1, keepdims=True)
        disc = offsets / np.maximum(radii, reach * radii / (radii - INSET))
        turned = self.plane @ rotation(np, self.turns[:, None] * [0, 0, 1])
        normals = sphere_points(np, disc) @ line_of_sight(np, views).mT @ turned
        travelled = (self.centres - camera.centre) / self.radii[:, None]
        return Patch(normals[chosen], np.nonzero(chosen)[0], self.numbers, travelled)


class Patch(NamedTuple):
    """A ball's `normals` (M, 3) in M pixels, with its turn undone, and which of T `frames` (M,) each pixel lies in.

    The frames have `numbers` (T,), and in them the ball has `travelled` (T, 2) so many radii from the camera's axis.
    """

    normals: np.ndarray
    frames: np.ndarray
    numbers: np.ndarray
    travelled: np.ndarray

    def progress(self, rolling: np.ndarray | None) -> np.ndarray:
        """What a steady spin is proportional to, (T,): the frames' numbers, or the radii travelled along `rolling`."""
        return self.numbers if rolling is None else self.travelled @ rolling

    def steadily(self, spin: np.ndarray, rolling: np.ndarray | None = None) -> Spinning:
        return Spinning(spin, rolling, float(self.progress(rolling)[self.frames].mean()))

    def on_paint(self, spinning: Spinning) -> np.ndarray:
        """The normals (M, 3) in the axes of the paint."""
        progress = self.progress(spinning.rolling) - spinning.middle
        turns = rotation(np, progress[:, None] * spinning.spin) @ rotation(np, spinning.orientation)
        return np.vecmat(self.normals, turns[self.frames])


class Surface(NamedTuple):
    """The `pattern` (M, 3) that the mean look lacks in a `patch` of a ball, and `guesses` of how the ball turns."""

    patch: Patch
    pattern: np.ndarray
    guesses: list[Spinning]
    camera: Camera


def unexplained_surface(
    pixels: np.ndarray, drawn: np.ndarray, covered: np.ndarray, ball: Ball, camera: Camera
) -> Surface | None:
    """What a list of pixels shows of a ball and their `drawn` colours (T, M, 3) lack. None if that is nothing.

    `covered` (T, M) marks the pixels that tell of its paint.
    """
    missing = pixels[..., COLOUR] - drawn
    if covered.sum() < FEWEST_PIXELS or 255 * missing[covered].std() < LEAST_PAINT:
        return None
    chosen = covered & (np.random.default_rng(0).random(covered.shape) < MOST_PIXELS / covered.sum())
    patch, direction = ball.patch(pixels, chosen, camera), line_direction(ball.centres[covered.any(axis=1)])
    spinning = patch.steadily(_rough_spin(pixels, missing, ball, camera) @ ball.plane)
    rolling = patch.steadily(ROLLING_SPIN, np.array([np.cos(direction), np.sin(direction)]))
    return Surface(patch, (missing / brightness(np, drawn))[chosen], [spinning, rolling], camera)


def brightness(xp: Any, colours: Array) -> Array:
    """How strongly (..., 1) paint shows on a mean look of these colours (..., 3), in any array module."""
    return xp.mean(colours, axis=-1, keepdims=True) + DARKEST


def _rough_spin(pixels: np.ndarray, missing: np.ndarray, ball: Ball, camera: Camera) -> np.ndarray:
    """The spin from a search on the `missing` colours (T, M, 3), in views that undo the ball's turn and its size."""
    radius, (width, height) = float(np.median(ball.radii)), pixels[..., POINT].max(axis=(0, 1)).astype(int) + 1
    pictures, cells = np.zeros((len(pixels), height, width, 3), np.float32), 2 * int(radius) + 5
    paste(pictures, pixels, 255 * missing)
    views = [
        in_own_axes(picture, centre - 0.5, turn, size / radius, cells)
        for picture, centre, size, turn in zip(pictures, *ball[:3], strict=True)
    ]
    directions = (ball.centres - camera.centre) / camera.focal
    return find_spin(np.array(views), np.full((len(views), 2), cells / 2), radius, directions)
