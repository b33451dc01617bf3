"""Our step of the physics: the scenes that agree best with what the pixels show and with the priors."""

from dataclasses import dataclass, replace

import numpy as np

from harness.fitting.least_squares import (
    Linear,
    Tracks,
    bounds,
    damped_inverse,
    freedoms,
    minimise,
    slopes_of,
    weighted_problem,
)
from harness.fitting.perspective import SceneFit
from harness.physics.camera import Pinhole, to_picture
from harness.physics.strays import distance_share
from harness.physics.system import System, Values, along_time

ITERATIONS = 8
CORRELATED = 1.5
"""A track's error over its misfit. Errors change slowly, so the equation absorbs most of them."""
LASTING_ERROR = 0.15
"""Object radii by which a drawing misplaces an object besides, for each unit of its mismatch."""
SIZE_ERROR = 0.06
"""The root mean square error of a ball's learned size along its path, as a share of that size, in the same way."""
ROD_ERROR = 0.001
"""The error of the learned direction of a rod, in radians."""


@dataclass(frozen=True)
class Evidence:
    """What the appearance says of N videos of K objects. NaN marks what it does not know.

    `zooms` (N, T, K) are the balls' sizes in each frame, against any one size. `anchors` (N, K, 2) are where the
    objects' rods are fixed. `radii` (N,) are in pixels, and `mismatch` (N,) is the error of the objects' colours.
    """

    tracks: Tracks
    zooms: np.ndarray
    anchors: np.ndarray
    radii: np.ndarray
    mismatch: np.ndarray

    @classmethod
    def of_tracks(cls, tracks: Tracks) -> Evidence:
        """What is known before any appearance is learned."""
        unknown = np.full_like(tracks.positions[..., :2], np.nan)
        return cls(tracks, unknown[..., 0], unknown[:, 0], np.zeros(len(tracks)), np.zeros(len(tracks)))

    def __getitem__(self, rows: np.ndarray) -> Evidence:
        return Evidence(self.tracks[rows], self.zooms[rows], self.anchors[rows], self.radii[rows], self.mismatch[rows])


def best_scenes(fit: SceneFit, evidence: Evidence) -> SceneFit:
    """The fit after a few damped Gauss-Newton steps. A failed scene stays NaN."""
    scenes, rows = fit.scenes.copy(), np.flatnonzero(np.isfinite(fit.scenes).all(axis=1))
    if len(rows):
        system, evidence = fit.system, evidence[rows]
        noise = _noise(system, scenes[rows], evidence)

        def problem(trial: np.ndarray, some: np.ndarray) -> Linear:
            return _problem(system, trial, evidence[some], noise[some])

        scenes[rows] = minimise(problem, system, scenes[rows], fit.free[rows], evidence.tracks.times, ITERATIONS)[0]
    return replace(fit, scenes=scenes)


def covariances(fit: SceneFit, evidence: Evidence) -> np.ndarray:
    """The covariances (N, P, P) of the scenes, to first order. They are NaN for a failed one."""
    result, rows = np.full((*fit.scenes.shape, fit.scenes.shape[1]), np.nan), np.isfinite(fit.scenes).all(axis=1)
    if rows.any():
        system, scenes, evidence = fit.system, fit.scenes[rows], evidence[rows]
        movable = fit.free[rows] & np.less(*bounds(system))
        jacobian = _problem(system, scenes, evidence, _noise(system, scenes, evidence)).jacobian * movable[:, None]
        result[rows] = damped_inverse(jacobian.swapaxes(1, 2) @ jacobian)
    return result


def _noise(system: System, scenes: np.ndarray, evidence: Evidence) -> np.ndarray:
    """The error (N,) of a position, in pixels."""
    tracks = evidence.tracks
    misfit = tracks.cost(system.simulate(scenes, tracks.times)) / freedoms(system, tracks)
    lasting = LASTING_ERROR * evidence.radii * evidence.mismatch
    return np.sqrt(CORRELATED**2 * misfit + lasting**2 + tracks.lasting_error**2 + 1e-12)


def _problem(system: System, scenes: np.ndarray, evidence: Evidence, noise: np.ndarray) -> Linear:
    """The tracks' errors and every other deviation, all in standard deviations."""
    track = weighted_problem(system, scenes, evidence.tracks)
    deviations, slopes = map(np.nan_to_num, slopes_of(lambda near: _deviations(system, near, evidence), system, scenes))
    return Linear(
        jacobian=np.concatenate([track.jacobian / noise[:, None, None], slopes], axis=1),
        errors=np.concatenate([track.errors / noise[:, None], -deviations], axis=1),
        weights=track.weights,
        cost=track.cost / noise**2 + (deviations**2).sum(axis=1),
    )


def _deviations(system: System, scenes: np.ndarray, evidence: Evidence) -> np.ndarray:
    """How far (N, C, R) scenes (N, C, P) lie from their priors, and from the sizes and the rod that are drawn."""
    values, positions = system.unpack(scenes), evidence.tracks.positions[:, None, ..., :2]
    rows = [scenes[..., :0], *(prior[..., None] for prior in system.priors(values).values())]
    if isinstance(system, Pinhole):
        distances = distance_share(np, values, evidence.tracks.times[:, None])[..., None]
        ratios = np.log(system.magnification(np, values, positions) / distances / evidence.zooms[:, None])
        known = np.isfinite(ratios).sum(axis=2, keepdims=True).clip(1)
        ratios = ratios - np.nansum(ratios, axis=2, keepdims=True) / known
        # What shifts an outline, such as blur and compression, also swells it.
        error = SIZE_ERROR * evidence.mismatch + evidence.tracks.lasting_error / evidence.radii.clip(1) + 1e-6
        rows.append(_tempered(ratios.reshape(*scenes.shape[:2], -1) / error[:, None, None]))
    if isinstance(system, Pinhole) and "pivot_x" in values:
        rows += [_rod_deviations(values, evidence, index) for index in range(system.objects)]
    return np.concatenate(rows, axis=-1)


def _rod_deviations(values: Values, evidence: Evidence, index: int) -> np.ndarray:
    """By how much (N, C, T) the rod of object `index` points past the pivot. It is 0 unless that rod is fixed."""
    v, tracks = along_time(values), evidence.tracks
    x, y = np.moveaxis(tracks.positions[:, None, :, index, :2], -1, 0)
    anchor_x, anchor_y = evidence.anchors[:, index].T[..., None, None]
    pivot_x, pivot_y = to_picture(np, v, v["pivot_x"], v["pivot_y"])
    turn = np.arctan2(pivot_x - x, pivot_y - y) - np.arctan2(anchor_x - x, anchor_y - y)
    return _tempered(np.sin(turn) / (ROD_ERROR + tracks.lasting_error / np.hypot(pivot_x - x, pivot_y - y)))


def _tempered(deviations: np.ndarray) -> np.ndarray:
    """Deviations (..., T) that share their error, and so count as one. Large ones count less than their square."""
    return np.arcsinh(np.nan_to_num(deviations)) / np.sqrt(deviations.shape[-1])
