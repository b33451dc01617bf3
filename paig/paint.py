"""The paint of a spinning ball, as soft spots on a sphere that are fitted by ridge regression.

The decoder draws a ball's mean look, which holds its lighting and its mean paint. Spots that turn with the ball add its
paint, and a few that keep still take the mean paint out. Each video shows part of the ball, and the training videos
together show all of it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy.linalg import solve
from scipy.optimize import OptimizeResult, least_squares
from scipy.spatial.transform import Rotation

from harness.physics.camera import Camera
from harness.video.mosaic import spread
from harness.vision.spin import even_directions
from paig.surface import Ball, Patch, Spinning, Surface

TURNING_SPOTS, STILL_SPOTS = 400, 100
ROUGH_SPOTS = 100
"""So many turning spots suffice to tell which spin explains a surface."""
SPOT_WIDTH = 2.8
"""The standard deviation of a spot in radians, times the square root of the number of spots."""
RIDGE = 0.1
"""What it costs to paint a spot, in pixels that say it is unpainted."""
OWN_RIDGE = 2.0
"""The same for painting a spot otherwise than it is known to be."""
LEARNED_VIDEOS = 10
"""The most videos from which a paint is learned."""
TRIALS = 8
ORIENTATIONS, SEARCHED_PIXELS = 2000, 100
MAP_CELLS = 48
"""The known paint is looked up in a map with this many rows from pole to pole."""
LEAST_EXPLAINED = 0.3
"""The share of a surface's pattern that the known paint must explain, to count as that ball's."""
LEARNED_SHARE = 0.7
"""The share of the frames that must foretell the paint of the others. The pattern fades by as much as they fail."""
PAINT_SHAPE = (TURNING_SPOTS + STILL_SPOTS, 3)


@dataclass(frozen=True)
class Paint:
    """The `colours` (spots, 3) that the spots add, over the ball's brightness, and how they turn in one video."""

    spinning: Spinning
    colours: np.ndarray
    camera: Camera

    def pattern(self, pixels: np.ndarray, chosen: np.ndarray, ball: Ball) -> np.ndarray:
        """What the paint adds (C, 3) in the C `chosen` (T, M) of a list of pixels."""
        return _all_spots(ball.patch(pixels, chosen, self.camera), self.spinning) @ self.colours


def _spots(directions: np.ndarray, count: int) -> np.ndarray:
    """How much (M, count) each of so many spots, which lie evenly on a sphere, covers directions (M, 3)."""
    sharpness = count / SPOT_WIDTH**2
    exponents = directions.astype(np.float32) @ (sharpness * even_directions(count).T).astype(np.float32)
    exponents -= sharpness
    # Smaller numbers would become denormal in products, which is slow.
    return np.exp(np.maximum(exponents, -20, out=exponents), out=exponents)


def _all_spots(patch: Patch, spinning: Spinning) -> np.ndarray:
    return np.hstack([_spots(patch.on_paint(spinning), TURNING_SPOTS), _spots(patch.normals, STILL_SPOTS)])


def _regress(spots: np.ndarray, pattern: np.ndarray, ridge: float = RIDGE) -> np.ndarray:
    normal = (spots.T @ spots).astype(float) + ridge * np.eye(spots.shape[1])
    return solve(normal, spots.T @ pattern, assume_a="pos").astype(np.float32)


def _own_spinning(surface: Surface) -> Spinning:
    """The spin under which one pattern explains the surface best."""
    still = _spots(surface.patch.normals, STILL_SPOTS)

    def unexplained(spinning: Spinning) -> np.ndarray:
        spots = np.hstack([_spots(surface.patch.on_paint(spinning), ROUGH_SPOTS), still])
        return (spots @ _regress(spots, surface.pattern) - surface.pattern).ravel().astype(float)

    guess = min(surface.guesses, key=lambda guess: np.linalg.norm(unexplained(guess)))
    return guess._replace(spin=_refined(lambda spin: unexplained(guess._replace(spin=spin)), guess.spin).x)


def _refined(errors: Callable[[np.ndarray], np.ndarray], start: np.ndarray) -> OptimizeResult:
    # SciPy asks for the slopes where it has just asked for the errors.
    remembered = lru_cache(1)(lambda *values: errors(np.array(values)))

    def slopes(values: np.ndarray) -> np.ndarray:
        now = remembered(*values)
        return np.transpose([errors(values + step) - now for step in 1e-3 * np.eye(len(values))]) / 1e-3

    return least_squares(lambda values: remembered(*values), start, slopes, x_scale="jac", ftol=3e-3, max_nfev=TRIALS)


def _paint_map(known: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """What looks up the colours (..., 3) of the turning spots in directions (..., 3), more quickly than they do."""
    step = np.pi / MAP_CELLS
    around, down = np.meshgrid(step * np.arange(2 * MAP_CELLS + 1) - np.pi, step * np.arange(MAP_CELLS + 1))
    grid = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1)
    picture = _spots(grid, TURNING_SPOTS) @ known[:TURNING_SPOTS]

    def look_up(directions: np.ndarray) -> np.ndarray:
        x, y, z = np.moveaxis(np.atleast_2d(directions).astype(np.float32), -1, 0)
        columns, rows = (np.arctan2(y, x) + np.pi) / step, np.arccos(z.clip(-1, 1)) / step
        return cv2.remap(picture, np.atleast_2d(columns), np.atleast_2d(rows), cv2.INTER_LINEAR).reshape(*x.shape, 3)

    return look_up


def _matched_spinning(surface: Surface, known: np.ndarray) -> Spinning | None:
    """The spin and the orientation at which the `known` paint explains the surface, or None if it does at none."""
    patch, look_up = surface.patch, _paint_map(known)
    turning = surface.pattern - _spots(patch.normals, STILL_SPOTS) @ known[TURNING_SPOTS:]
    orientations, some = Rotation.random(ORIENTATIONS, np.random.default_rng(0)), spread(len(turning), SEARCHED_PIXELS)
    matrices = orientations.as_matrix().astype(np.float32)
    directions = [patch.on_paint(guess)[some].astype(np.float32) @ matrices for guess in surface.guesses]
    misses = np.array([((look_up(each) - turning[some]) ** 2).sum(axis=(1, 2)) for each in directions])
    best_guess, best_orientation = divmod(int(misses.argmin()), ORIENTATIONS)
    guess = surface.guesses[best_guess]

    def spinning(values: np.ndarray) -> Spinning:
        return guess._replace(spin=values[:3], orientation=values[3:])

    def unexplained(values: np.ndarray) -> np.ndarray:
        return (look_up(patch.on_paint(spinning(values))) - turning).ravel().astype(float)

    found = _refined(unexplained, np.r_[guess.spin, orientations[best_orientation].as_rotvec()])
    explains = (found.fun**2).sum() < (1 - LEAST_EXPLAINED) * (surface.pattern**2).sum()
    return spinning(found.x) if explains else None


def learn_paint(surfaces: list[Surface]) -> np.ndarray:
    """The colours (spots, 3) of the paint that most of the surfaces have in common, or zeros if they have none."""
    # A quick spin shows most of the ball, and sets its paint apart from its lighting.
    first, *others = sorted(surfaces, key=lambda surface: -np.linalg.norm(surface.guesses[0].spin))[:LEARNED_VIDEOS]
    spots, patterns = [_all_spots(first.patch, _own_spinning(first))], [first.pattern]
    known = _regress(spots[0], first.pattern)
    for surface in others:
        if spinning := _matched_spinning(surface, known):
            spots.append(_all_spots(surface.patch, spinning))
            patterns.append(surface.pattern)
            known = _regress(np.vstack(spots), np.vstack(patterns))
    return known * (len(spots) > max(1, len(others) / 2))


def fit_paint(surface: Surface, known: np.ndarray | None = None) -> Paint:
    """The paint of one video's ball. It starts from the `known` colours, if the ball turns out to have them."""
    spinning = _matched_spinning(surface, known) if known is not None else None
    start, ridge = known, OWN_RIDGE
    if spinning is None or start is None:
        spinning, start, ridge = _own_spinning(surface), np.zeros(PAINT_SHAPE, np.float32), RIDGE
    spots, numbers = _all_spots(surface.patch, spinning), surface.patch.frames
    early, own = numbers <= np.quantile(numbers, LEARNED_SHARE), surface.pattern - spots @ start
    foretold = spots[~early] @ _regress(spots[early], own[early], ridge)
    trust = np.clip((foretold * own[~early]).sum() / ((foretold**2).sum() + 1e-9), 0, 1)
    return Paint(spinning, start + trust * _regress(spots, own, ridge), surface.camera)
