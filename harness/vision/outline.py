"""Locate a round object by its outline, which stays put whatever its paint, its highlight and its shadow do.

The model is a soft-edged disc, smeared along its velocity. Away from the picture's centre, perspective stretches a
sphere's outline outwards, so the radius is that across the stretch.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from harness.support.threads import in_threads
from harness.vision.matte import sample_paint, unmix
from harness.vision.patches import Patches, pixel_centres

INSTANTS = np.linspace(-0.4, 0.4, 5, dtype=np.float32)  # of the exposure time, at which the disc is drawn
# What all frames share: the exposure time in frames, the edge's softness in pixels, and (width / focal length)².
SHARED_START, SHARED_LOW, SHARED_HIGH = np.array([[0.3, 0.25, 0.0], [0.02, 0.15, 0.0], [1.0, 1.5, 3.0]])
MOST_ROUNDS, STEPS = 4, 2  # of reading the matte along the outline, and of Gauss-Newton after each
MODEL_ERROR = 0.05  # of a pixel's area: the disc model is no better, however clear the pixel
LONGEST_STEP = 0.7  # pixels
SECTORS = 24  # of the outline, in each of which its shape is compared with a circle
LEAST_SEEN = 0.4  # of the outline: a shorter arc does not fix a centre and a radius
SETTLED = 0.01  # pixels: once a step moves nearly every disc by less, a further round changes nothing that counts
BATCH = 50  # patches, which are worked on together and still fit the processor's cache


@dataclass(frozen=True)
class Outline:
    """In a patch's pixels: `positions` (T, 2) and `radii` (T,), NaN where too little of the outline is seen, and
    `deviation`, the usual distance of the object's edge from the fitted one.
    """

    positions: np.ndarray
    radii: np.ndarray
    deviation: float


@dataclass(frozen=True)
class _Discs:
    """The `discs` (T, 3) of x, y and radius in each patch, and the `shared` numbers that draw them.

    `velocities` (T, 2) are in pixels a frame. `off_axis` (T, 2) are their places in the picture, from its centre and
    as shares of its size. `pixels` (h, w, 2) are the centres of a patch's pixels.
    """

    discs: np.ndarray
    shared: np.ndarray
    velocities: np.ndarray
    off_axis: np.ndarray
    pixels: np.ndarray

    def __getitem__(self, rows: slice) -> _Discs:
        return replace(self, discs=self.discs[rows], velocities=self.velocities[rows], off_axis=self.off_axis[rows])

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

    def stepped(self, products: np.ndarray) -> _Discs:
        """All discs and the shared numbers after one damped Gauss-Newton step, from `_Edge.products` (T, 7, 7)."""
        # Each disc is solved for in terms of the shared numbers, which leaves three equations for those.
        own = np.linalg.solve(products[:, :3, :3] + np.eye(3), products[:, :3, 3:])
        reduced = (products[:, 3:6, 3:] - products[:, 3:6, :3] @ own).sum(axis=0)
        shared = np.linalg.solve(reduced[:, :3] + np.eye(3), reduced[:, 3])
        moves = (own[..., 3] - own[..., :3] @ shared).clip(-LONGEST_STEP, LONGEST_STEP)
        return replace(self, discs=self.discs + moves, shared=np.clip(self.shared + shared, SHARED_LOW, SHARED_HIGH))


class _Edge:
    """The N pixels along the discs of a `model` in some `rows` of the patches, with the object's `shares` of them.

    They lie at `points` (N, 2) of the patches `frames` (N,), which are counted within those rows and are in order.
    """

    def __init__(self, patches: Patches, model: _Discs, regions: np.ndarray, paint: np.ndarray, rows: slice) -> None:
        self.rows, self._model = rows, model
        patches, model = patches[rows], model[rows]
        inside, edge, outside = regions[:, rows]
        self.frames, down, right = np.nonzero(edge)
        self.points, self._visible, self._clear = model.pixels[down, right], patches.visible[edge], patches.clear
        self._drawn = model.draw(self.frames, self.points)
        coverage = self._drawn[0]
        self.shares, precision = unmix(patches.pictures, patches.backgrounds, inside, edge, outside, coverage, paint)
        self._trust = self._visible / (1 / precision + MODEL_ERROR**2)

    def _errors(self, model: _Discs) -> tuple[np.ndarray, np.ndarray]:
        """What a model leaves (N,) of the shares, and the slopes (6, N) of its coverage."""
        coverage, slopes = self._drawn if model is self._model else model[self.rows].draw(self.frames, self.points)
        return self.shares - coverage, slopes

    def products(self, model: _Discs) -> np.ndarray:
        """For each patch (T, 7, 7), the robustly weighted products of a model's six slopes and its errors."""
        errors, slopes = self._errors(model)
        roots = np.sqrt(self._trust / (1 + self._trust * errors**2 / 9))
        columns = np.vstack([slopes * roots, errors * roots])
        by_frame = np.split(columns, np.searchsorted(self.frames, np.arange(1, len(self._clear))), axis=1)
        return np.array([one @ one.T for one in by_frame])

    def judge(self, model: _Discs) -> tuple[np.ndarray, np.ndarray]:
        """The length (T,) of each outline that agrees with a model, and two sums (2, SECTORS) over the clear patches.

        In each sector, the first sum over the second is how far the edge lies from the outline, in pixels.
        """
        errors, slopes = self._errors(model)
        steepness, offsets = slopes[2], self.points - model.discs[self.rows][self.frames, :2]
        agreeing = np.bincount(self.frames, steepness * self._visible * (np.abs(errors) < 0.3), len(self._clear))
        sectors = np.floor(np.arctan2(*offsets.T) * SECTORS / (2 * np.pi)).astype(int) % SECTORS
        weights = self._trust * self._clear[self.frames] * steepness
        return agreeing, np.array([np.bincount(sectors, weights * one, SECTORS) for one in (errors, steepness)])


def _edges(patches: Patches, model: _Discs) -> list[_Edge]:
    """The pixels along the model's discs, in batches of patches."""
    inside, outside = model.regions()
    regions = np.array([inside & patches.visible, ~inside & ~outside, outside & patches.visible])
    paint = sample_paint(patches.pictures, *regions[:2])
    return list(in_threads(partial(_Edge, patches, model, regions, paint), patches.batches(BATCH)))


def fit_outline(patches: Patches, positions: np.ndarray, velocities: np.ndarray, radius: float) -> Outline:
    """The outline in each patch, from rough positions (T, 2), velocities (T, 2) in pixels a frame, and a radius."""
    off_axis = (patches.to_picture(positions) - patches.picture_size / 2) / patches.picture_size.max()
    discs = np.c_[positions, np.full(len(positions), radius)]
    model = _Discs(discs, SHARED_START, velocities, off_axis, pixel_centres(patches.size))
    for _ in range(MOST_ROUNDS):
        edges = _edges(patches, model)
        for _ in range(STEPS):
            products = in_threads(partial(_Edge.products, model=model), edges)
            model, before = model.stepped(np.concatenate(list(products))), model
        if np.quantile(np.abs(model.discs - before.discs).max(axis=1), 0.95) < SETTLED:
            break
    agreeing, sums = zip(*in_threads(partial(_Edge.judge, model=model), edges), strict=True)
    misses, weights = np.sum(sums, axis=0)
    discs = np.where((np.concatenate(agreeing) > LEAST_SEEN * 2 * np.pi * radius)[:, None], model.discs, np.nan)
    # Perspective also puts the middle of a sphere's outline slightly outside the picture of its centre.
    shift = model.shared[2] * discs[:, 2:] ** 2 * off_axis * patches.step / patches.picture_size.max()
    return Outline(discs[:, :2] - shift, discs[:, 2], float(np.median(np.abs(misses / (weights + 1e-9)))))
