"""Align a frame with a reference picture on its edges, which a plain room has more of than corners.

A homography (3, 3) maps the reference's pixel indices to the frame's.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from harness.vision.exposure import exposure_gain
from harness.vision.images import grey, middle

IDENTITY = np.eye(3)
# Small changes of a homography: shift in x and y, zoom, roll, keystone in x and y, stretch and shear.
_UNIT = np.eye(9).reshape(9, 3, 3)
GENERATORS = np.array(
    [_UNIT[2], _UNIT[5], _UNIT[0] + _UNIT[4], _UNIT[3] - _UNIT[1], _UNIT[6], _UNIT[7], _UNIT[0] - _UNIT[4], _UNIT[1]]
)
SIMILARITY, PROJECTIVE = 4, 8  # how many of the generators an alignment may use

WIDEST, NARROWEST = 640, 28  # pixels, of the pyramid's finest and coarsest pictures
CELLS, POINTS_A_CELL = 14, 14  # a grid of edge pixels, so that no single thing in the picture outvotes the rest
WEAKEST_MOTION = 0.02  # of the best-determined one: level lines, for one, say nothing about a shift in x
LEAST_SPREAD = 0.2  # of the picture's size: edges that huddle closer are the object's own
MOST_STEPS, LONGEST_STEP, SHORTEST_STEP = 8, 1.5, 0.02  # at each level; the steps are in that level's pixels
NEAR_ENOUGH = 0.25  # pixels of a coarse level: after a shorter step, the next level can take over


def shift_by(offset: np.ndarray) -> np.ndarray:
    return np.array([[1.0, 0, offset[0]], [0, 1, offset[1]], [0, 0, 1]])


def _pyramid(frame: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """Smoothed grey copies of a frame, coarsest first, each with how many times smaller it is."""
    shrink, picture = 1, grey(frame)
    while max(picture.shape) > WIDEST:
        shrink, picture = 2 * shrink, cv2.pyrDown(picture)
    levels = [(shrink, cv2.GaussianBlur(picture.astype(np.float32), (5, 5), 1.0))]
    while len(levels) < 3 and min(levels[0][1].shape) >= 2 * NARROWEST:
        levels.insert(0, (2 * levels[0][0], cv2.pyrDown(levels[0][1])))
    return levels


def _steepest(steepness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of the steepest pixels in each cell of a grid, away from the picture's edge."""
    height, width = np.maximum((np.array(steepness.shape) - 4) // CELLS, 1)
    inner = np.arange(steepness.size).reshape(steepness.shape)[2:-2, 2:-2]
    cells = sliding_window_view(inner, (height, width))[::height, ::width].reshape(-1, height * width)
    order = np.argpartition(-steepness.ravel()[cells], min(POINTS_A_CELL, height * width) - 1)[:, :POINTS_A_CELL]
    return np.divmod(np.take_along_axis(cells, order, axis=1).ravel(), steepness.shape[1])


class _Level:
    """The edge pixels of one level of the reference's pyramid, and how each motion changes their grey values."""

    def __init__(self, shrink: int, picture: np.ndarray, freedom: int) -> None:
        down, right = np.gradient(picture)
        rows, columns = _steepest(cv2.magnitude(right, down))
        slopes = np.c_[right[rows, columns], down[rows, columns]]
        self.shrink, self.values, self.steepness = shrink, picture[rows, columns], np.linalg.norm(slopes, axis=1)
        self.points = shrink * np.c_[columns, rows].astype(np.float32)
        # A codec leaves faint texture frozen where it was, so only clear edges are trusted.
        relative = (self.steepness / (np.quantile(self.steepness, 0.95) + 1e-6)) ** 2
        self.trust = relative / (1 + relative) ** 2

        (height, width), radius = picture.shape, max(picture.shape) / 2
        centring = np.array([[1 / shrink, 0, -width / 2], [0, 1 / shrink, -height / 2], [0, 0, radius]]) / radius
        centred = np.c_[self.points, np.ones(len(rows))] @ centring.T
        moved = np.einsum("gij,nj->ngi", GENERATORS[:freedom], centred)
        effects = np.einsum("ngi,ni->ng", moved[..., :2] - moved[..., 2:] * centred[:, None, :2], slopes)
        strengths, motions = np.linalg.eigh((effects.T * self.trust) @ effects)
        motions = motions[:, strengths > WEAKEST_MOTION * strengths.max()]
        self.updates = np.linalg.inv(centring) @ np.tensordot(motions.T, GENERATORS[:freedom], 1) @ centring / radius
        # The last two rows take up what is left of a change of contrast and brightness.
        slopes = np.c_[effects @ motions, (self.values - self.values.mean()) / 64, np.ones(len(rows))]
        self.slopes = np.ascontiguousarray(slopes.T, np.float32)
        places = np.c_[columns / width, rows / height]
        self.spread = np.sqrt(np.trace(np.cov(places.T, aweights=self.steepness**2 * self.trust + 1e-9)))

    def errors(self, picture: np.ndarray, homography: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The edge pixels' errors in grey levels, and which of them the frame shows."""
        where = cv2.perspectiveTransform(self.points[None], homography) / self.shrink
        seen = cv2.remap(picture, where, None, cv2.INTER_LINEAR, borderValue=np.nan)[0]
        shown = np.isfinite(seen)
        seen = np.where(shown, seen, self.values)
        return seen / exposure_gain(seen, self.values * shown) - self.values, shown

    def improve(self, picture: np.ndarray, homography: np.ndarray, shortest_step: float) -> np.ndarray:
        """Robust Gauss-Newton steps from a homography, until one is short."""
        for _ in range(MOST_STEPS):
            errors, shown = self.errors(picture, homography)
            # The steepness lets an edge count while it is still a pixel out of place.
            tolerance = 3 * middle(np.abs(errors)) + 1 + self.steepness
            weighted = self.slopes * (shown * self.trust / (1 + (errors / tolerance) ** 2) ** 2)
            step = np.linalg.solve(weighted @ self.slopes.T + 0.1 * np.eye(len(weighted)), weighted @ errors)[:-2]
            update = step.clip(-LONGEST_STEP, LONGEST_STEP) @ self.updates.reshape(-1, 9)
            homography = homography @ (IDENTITY - update.reshape(3, 3))
            if np.abs(step).max(initial=0) < shortest_step:
                break
        return homography / homography[2, 2]


class Aligner:
    """Finds homographies from a `reference` picture (H, W, 3) to frames."""

    def __init__(self, reference: np.ndarray, freedom: int = SIMILARITY) -> None:
        self.levels = [_Level(*level, freedom) for level in _pyramid(reference)]
        self.sees_background = self.levels[-1].spread > LEAST_SPREAD

    def align(self, frame: np.ndarray, start: np.ndarray = IDENTITY) -> np.ndarray:
        for level, (_, picture) in zip(self.levels, _pyramid(frame), strict=True):
            start = level.improve(picture, start, SHORTEST_STEP if level is self.levels[-1] else NEAR_ENOUGH)
        return start

    def misfit(self, frame: np.ndarray, homography: np.ndarray = IDENTITY) -> float:
        """The usual error, in grey levels, at the steepest fifth of the edges."""
        level = self.levels[-1]
        errors, shown = level.errors(_pyramid(frame)[-1][1], homography)
        steepest = shown & (level.steepness >= np.quantile(level.steepness, 0.8))
        return float(np.median(np.abs(errors[steepest]))) if steepest.any() else np.inf
