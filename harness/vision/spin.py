"""The geometry of a spinning ball in any array module, and a search for its spin.

Vectors are in the camera's axes: x right, y down and z ahead. A rotation vector's length is its angle in radians.
"""

from typing import Any

import cv2
import numpy as np

from harness.physics.system import Array

CELLS = 18
"""The directions that are compared form a grid of this many cells across the half of the ball that faces the camera."""
RIM = 0.8
"""Beyond this share of the radius, the background tints the ball."""
EDGE = 1.9
"""Pixels from the outline within which the edge's own flicker could pass for paint."""
SHORT_GAPS = (1, 2)
SEARCHES = ((1.0, 13, SHORT_GAPS), (0.16, 7, (2, 4)), (0.045, 7, (3, 6)))
"""Coarse to fine: the reach in radians a frame, the trials along each axis, and the gaps between compared frames."""
LEAST_CHANGE = 3.0
"""Grey levels by which a ball's colours must vary, over its face and in time, before a spin is looked for."""
LEAST_CORRELATION = 0.45
"""How well the turned paint must match. Noise, or a wrong spin, reaches about 0.25."""


def sphere_points(xp: Any, disc: Array) -> Array:
    """The points (..., 3) of a unit ball that are seen at points (..., 2) of its disc."""
    x, y = disc[..., 0], disc[..., 1]
    return xp.stack([x, y, -xp.sqrt(xp.clip(1 - x * x - y * y, 0.02, 1.0))], axis=-1)


def seen_from_near(xp: Any, disc: Array, nearness: Array) -> Array:
    """As `sphere_points`, for a ball whose radius is the share `nearness` (...) of its distance.

    Its front is nearer than its outline, and so looks larger. Without this, a spin comes out too fast by that share.
    """
    return sphere_points(xp, disc * (1 + nearness * sphere_points(xp, disc)[..., 2])[..., None])


def even_directions(count: int) -> np.ndarray:
    """Directions (count, 3) that cover a sphere evenly, along a Fibonacci spiral."""
    height, angle = 1 - (2 * np.arange(count) + 1) / count, np.pi * (3 - np.sqrt(5)) * np.arange(count)
    ring = np.sqrt(1 - height**2)
    return np.stack([ring * np.cos(angle), ring * np.sin(angle), height], axis=-1)


def unstretched(xp: Any, offsets: Array, view: Array) -> Array:
    """Offsets (..., 2) from a ball's middle as they would be on the camera's axis, from which perspective stretches it.

    `view` (..., 2) is the ball's place, in focal lengths from that axis.
    """
    secant = xp.sqrt(1 + xp.sum(view * view, axis=-1, keepdims=True))
    return offsets - view * xp.sum(offsets * view, axis=-1, keepdims=True) / (secant * (secant + 1))


def rotation(xp: Any, vector: Array) -> Array:
    """The matrices (..., 3, 3) of rotation vectors (..., 3), by Rodrigues' formula."""
    angle = xp.sqrt(xp.sum(vector * vector, axis=-1) + 1e-10)
    axis, cos = vector / angle[..., None], xp.cos(angle)
    x, y, z = xp.moveaxis(axis * xp.sin(angle)[..., None], -1, 0)
    along = (1 - cos)[..., None, None] * axis[..., None] * axis[..., None, :]
    return along + _matrices(xp, [[cos, -z, y], [z, cos, -x], [-y, x, cos]])


def line_of_sight(xp: Any, view: Array) -> Array:
    """The rotation (..., 3, 3) that turns the camera's axis to `view` (..., 2), in focal lengths from that axis."""
    z = 1 / xp.sqrt(1 + xp.sum(view * view, axis=-1))
    x, y = view[..., 0] * z, view[..., 1] * z
    skew = -x * y / (1 + z)
    return _matrices(xp, [[1 - x * x / (1 + z), skew, x], [skew, 1 - y * y / (1 + z), y], [-x, -y, z]])


def _matrices(xp: Any, rows: list[list[Array]]) -> Array:
    return xp.stack([xp.stack(row, axis=-1) for row in rows], axis=-2)


class MovingPaint:
    """What changes on a ball at `positions` (T, 2) of frames (T, H, W, 3). `views` (T, 2) are as in `line_of_sight`.

    The lighting does not turn with the ball, so each direction's mean colour is taken out. `turns` (T,) are clockwise
    angles that the ball is known to turn by, and they are undone.
    """

    def __init__(
        self, frames: np.ndarray, positions: np.ndarray, radius: float, views: np.ndarray, turns: np.ndarray
    ) -> None:
        cells = (np.arange(CELLS) + 0.5) * 2 / CELLS - 1
        self.directions = sphere_points(np, np.stack(np.meshgrid(cells, cells), axis=-1).reshape(-1, 2))
        points = self.directions @ line_of_sight(np, views)
        colours, seen = _colours(frames, positions, radius, points)
        lighting = colours.sum(axis=0) / seen.sum(axis=0).clip(1)[:, None]
        core = seen & (radius * np.linalg.norm(points[..., :2], axis=-1) < radius - EDGE)
        self.changes = bool(core.any()) and np.linalg.norm(colours[core].std(axis=0)) > LEAST_CHANGE
        self.changes &= ((colours - lighting)[core] ** 2).sum() > LEAST_CHANGE**2 * core.sum()
        turned = _cells(self.directions @ rotation(np, -turns[:, None] * [0, 0, 1]))
        self.seen = np.take_along_axis(seen, turned, axis=1) & (self.directions[:, 2] < -0.2)
        self.paint = np.take_along_axis(colours - lighting, turned[..., None], axis=1) * self.seen[..., None]

    def match(self, spins: np.ndarray, gaps: tuple[int, ...] = SHORT_GAPS) -> np.ndarray:
        """How well each of the `spins` (C, 3), in radians a frame, carries the paint over `gaps` frames, (C,)."""
        if not self.changes:
            return np.zeros(len(spins))
        return np.mean([self._correlations(spins, gap) for gap in gaps], axis=0)

    def steady_spin(self) -> np.ndarray:
        """The spin (3,) that matches best, in radians a frame, or zeros if none does."""
        spin = np.zeros(3)
        for reach, count, gaps in SEARCHES:
            steps = np.linspace(-reach, reach, count)
            trials = spin + np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(-1, 3)
            spin = trials[self.match(trials, gaps).argmax()]
        return spin if self.match(spin[None])[0] > LEAST_CORRELATION else np.zeros(3)

    def _correlations(self, spins: np.ndarray, gap: int) -> np.ndarray:
        paint, seen, used = self.paint, self.seen, np.flatnonzero(self.seen.any(axis=0))
        later = np.matmul(self.directions[used], rotation(np, -gap * spins), dtype=np.float32)
        pairs, facing = used * CELLS**2 + _cells(later), later[..., 2] < 0
        energy = (paint**2).sum(axis=-1)
        products = np.tensordot(paint[:-gap], paint[gap:], axes=((0, 2), (0, 2)))
        energies = (energy[:-gap].T @ seen[gap:] + seen[:-gap].T @ energy[gap:]) / 2
        # A spin that turns nearly everything out of sight must not win on the few cells that are left.
        doubt = 0.1 * energy[gap:].sum() + 1e-9
        return (products.take(pairs) * facing).sum(axis=1) / ((energies.take(pairs) * facing).sum(axis=1) + doubt)


def find_spin(frames: np.ndarray, positions: np.ndarray, radius: float, views: np.ndarray) -> np.ndarray:
    """The steady spin (3,) of a ball in free flight. See `MovingPaint`."""
    return MovingPaint(frames, positions, radius, views, np.zeros(len(frames))).steady_spin()


def _cells(directions: np.ndarray) -> np.ndarray:
    """The flat indices (...) of the grid's cells that hold directions (..., 3)."""
    column, row = (((directions[..., axis] + 1) * (CELLS / 2)).clip(0, CELLS - 1).astype(np.int32) for axis in (0, 1))
    return row * CELLS + column


def _colours(frames: np.ndarray, positions: np.ndarray, radius: float, points: np.ndarray) -> tuple[np.ndarray, ...]:
    """The colours (T, M, 3) at `points` (T, M, 3) of the ball, which are 0 where it is not `seen` (T, M)."""
    pixels = (positions[:, None] + radius * points[..., :2] - 0.5).astype(np.float32)
    in_picture = ((pixels >= 0) & (pixels <= np.array(frames.shape[2:0:-1]) - 1)).all(axis=-1)
    seen = in_picture & (points[..., 2] < -np.sqrt(1 - RIM**2))
    pairs = zip(frames, np.nan_to_num(pixels)[:, None], strict=True)
    colours = np.array([cv2.remap(frame, at[..., 0], at[..., 1], cv2.INTER_LINEAR)[0] for frame, at in pairs])
    return colours * seen[..., None].astype(float), seen
