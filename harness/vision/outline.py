"""Locate a round object by its outline, which stays put whatever its paint, its highlight and its shadow do.

The model is a soft-edged disc, smeared along its velocity. Away from the picture's centre, perspective stretches a
sphere's outline outwards, so the radius is that across the stretch.
"""

from dataclasses import dataclass

import numpy as np

from harness.vision.matte import unmix
from harness.vision.patches import Patches, pixel_centres

INSTANTS = np.linspace(-0.4, 0.4, 5, dtype=np.float32)  # of the exposure time, at which the disc is drawn
# What all frames share: the exposure time in frames, the edge's softness in pixels, and (width / focal length)².
SHARED_START, SHARED_LOW, SHARED_HIGH = np.array([[0.3, 0.25, 0.0], [0.02, 0.15, 0.0], [1.0, 1.5, 3.0]])
ROUNDS, STEPS = 4, 2  # of reading the matte along the outline, and of Gauss-Newton after each
MODEL_ERROR = 0.05  # of a pixel's area: the disc model is no better, however clear the pixel
LONGEST_STEP = 0.7  # pixels
SECTORS = 24  # of the outline, in each of which its shape is compared with a circle
LEAST_SEEN = 0.4  # of the outline: a shorter arc does not fix a centre and a radius


@dataclass(frozen=True)
class Outline:
    """In a patch's pixels: `positions` (T, 2) and `radii` (T,), NaN where too little of the outline is seen, and
    `deviation`, the usual distance of the object's edge from the fitted one.
    """

    positions: np.ndarray
    radii: np.ndarray
    deviation: float


class _Discs:
    """The discs (T, 3) of x, y and radius in each patch, and the `shared` numbers that draw them."""

    def __init__(self, patches: Patches, positions: np.ndarray, velocities: np.ndarray, radius: float) -> None:
        self.discs, self.shared = np.c_[positions, np.full(len(positions), radius)], SHARED_START
        self.velocities, self.pixels = velocities, pixel_centres(patches.size)
        self.off_axis = (patches.to_picture(positions) - patches.picture_size / 2) / patches.picture_size.max()

    def _by_frame(self) -> np.ndarray:
        """The discs, their velocities and their places in the picture, as rows (7, T)."""
        return np.c_[self.discs, self.velocities, self.off_axis].T.astype(np.float32)

    def regions(self) -> tuple[np.ndarray, np.ndarray]:
        """The pixels (T, h, w) that are surely inside each disc, and those that are surely outside."""
        exposure, softness, perspective = self.shared.astype(np.float32)
        x, y, radius, speed_x, speed_y, axis_x, axis_y = self._by_frame()[..., None, None]
        right, down = self.pixels[:1, :, 0] - x, self.pixels[:, :1, 1] - y
        reach = np.sqrt(right**2 + down**2) + 1e-6
        smear = exposure / 2 * np.abs(right * speed_x + down * speed_y) / reach
        stretch = perspective * (right * axis_x + down * axis_y) ** 2 / (2 * reach)
        depth = radius - reach + stretch
        clearance = depth - smear - 2 * softness
        return clearance > min(0, clearance.max() - 1), depth + smear < -2 * softness - 0.5

    def draw(self, frames: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coverage (N,) of points (N, 2) in `frames` (N,), and its slopes (6, N) by disc and shared numbers."""
        exposure, softness, perspective = self.shared.astype(np.float32)
        x, y, radius, speed_x, speed_y, axis_x, axis_y = self._by_frame().take(frames, axis=1)
        right = points[:, 0] - x - exposure * INSTANTS[:, None] * speed_x
        down = points[:, 1] - y - exposure * INSTANTS[:, None] * speed_y
        outward = (right * axis_x + down * axis_y) ** 2 / (1 + perspective * (axis_x**2 + axis_y**2))
        reach = np.sqrt(right**2 + down**2 - perspective * outward + 1e-3)
        coverage = (1 + np.tanh((radius - reach) / (2 * softness))) / 2
        edge = coverage * (1 - coverage) / softness
        along = INSTANTS[:, None] * (right * speed_x + down * speed_y)
        pull = edge / reach
        slopes = (pull * right, pull * down, edge, pull * along, edge * (reach - radius) / softness, pull * outward / 2)
        return coverage.mean(axis=0), np.array([slope.mean(axis=0) for slope in slopes])

    def step(self, frames: np.ndarray, slopes: np.ndarray, errors: np.ndarray, weights: np.ndarray) -> None:
        """One damped Gauss-Newton step of all discs and the shared numbers together. `frames` (N,) are in order."""
        roots = np.sqrt(weights)
        columns = np.vstack([slopes * roots, errors * roots])
        by_frame = np.split(columns, np.searchsorted(frames, np.arange(1, len(self.discs))), axis=1)
        products = np.array([one @ one.T for one in by_frame])
        # Each disc is solved for in terms of the shared numbers, which leaves three equations for those.
        own = np.linalg.solve(products[:, :3, :3] + np.eye(3), products[:, :3, 3:])
        reduced = (products[:, 3:6, 3:] - products[:, 3:6, :3] @ own).sum(axis=0)
        shared = np.linalg.solve(reduced[:, :3] + np.eye(3), reduced[:, 3])
        self.discs = self.discs + (own[..., 3] - own[..., :3] @ shared).clip(-LONGEST_STEP, LONGEST_STEP)
        self.shared = np.clip(self.shared + shared, SHARED_LOW, SHARED_HIGH)


def _deviation(offsets: np.ndarray, errors: np.ndarray, steepness: np.ndarray, trust: np.ndarray) -> float:
    """How far the edge lies from the outline, in pixels, on average over all frames, so that noise cancels."""
    sectors = (np.arctan2(*offsets.T) * SECTORS / (2 * np.pi) % SECTORS).astype(int)
    weights = trust * steepness
    return float(
        np.median(np.abs(np.bincount(sectors, weights * errors) / (np.bincount(sectors, weights * steepness) + 1e-9)))
    )


def fit_outline(patches: Patches, positions: np.ndarray, velocities: np.ndarray, radius: float) -> Outline:
    """The outline in each patch, from rough positions (T, 2), velocities (T, 2) in pixels a frame, and a radius."""
    model = _Discs(patches, positions, velocities, radius)
    for _ in range(ROUNDS):
        inside, outside = model.regions()
        edge = ~inside & ~outside
        frames, rows, columns = np.nonzero(edge)
        points, visible = model.pixels[rows, columns], patches.visible[edge]
        coverage, slopes = model.draw(frames, points)
        regions = (inside & patches.visible, edge, outside & patches.visible)
        shares, precision = unmix(patches.pictures, patches.backgrounds, *regions, coverage)
        trust = visible / (1 / precision + MODEL_ERROR**2)
        for step in range(STEPS):
            if step:
                coverage, slopes = model.draw(frames, points)
            errors = shares - coverage
            model.step(frames, slopes, errors, trust / (1 + trust * errors**2 / 9))
    coverage, slopes = model.draw(frames, points)
    deviation = _deviation(
        points - model.discs[frames, :2], shares - coverage, slopes[2], trust * patches.clear[frames]
    )
    agreeing = np.bincount(frames, slopes[2] * visible * (np.abs(shares - coverage) < 0.3), len(positions))
    discs = np.where((agreeing > LEAST_SEEN * 2 * np.pi * radius)[:, None], model.discs, np.nan)
    # Perspective also puts the middle of a sphere's outline slightly outside the picture of its centre.
    shift = model.shared[2] * discs[:, 2:] ** 2 * model.off_axis * patches.step / patches.picture_size.max()
    return Outline(discs[:, :2] - shift, discs[:, 2], deviation)
