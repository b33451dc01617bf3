"""The best scene for one filmed track, and how far each value that follows from it may be off.

A tilted camera shortens lengths by a cosine, whose slope is 0 when the camera looks square-on. So errors are not
just carried to first order. Each prior is moved to either side, and the scene is fitted again.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from harness.fitting.least_squares import (
    Linear,
    Tracks,
    bounds,
    damped_inverse,
    linearise_points,
    linearise_priors,
    minimise,
)
from harness.fitting.noise import Circumstances, centre_bias, whitening
from harness.physics.system import System

PROBE = np.sqrt(3)
"""Standard deviations by which a prior is moved. Three points so spaced match a Gaussian up to its fourth moment."""
PROBE_ITERATIONS, FORCED_STEPS = 8, 2
NUDGE = 1e-3
"""The share of a standard error over which a result's slope is taken."""
SHEAR = "shear"
"""The name of what yaw and pitch do only together: they slant the picture, which turns a slope."""
TRACK = "track"
"""The name of the track's own noise among the sources of an error."""


@dataclass(frozen=True)
class Posterior:
    """The best `scene` (P,), with scenes that show its errors.

    `probes` holds, for each prior, the two scenes (2, P) that are best once it is moved. Each row of `noise` (P, P)
    is an independent change of the scene by one standard error of the track's noise. `corners` (4, P) are
    the best scenes once yaw and pitch are both moved, in each pair of directions. Without a camera there are none.
    """

    scene: np.ndarray
    probes: Mapping[str, np.ndarray]
    noise: np.ndarray
    corners: np.ndarray

    def errors(self, results: Callable[[np.ndarray], np.ndarray]) -> dict[str, np.ndarray]:
        """Each source's errors (E, V) of the `results` (V,) of a scene. Their squares add up to the mean squared error.

        A row is one cause, so it also shows which results err together.
        """
        best = results(self.scene)
        slopes = np.array([results(self.scene + NUDGE * change) - best for change in self.noise]) / NUDGE
        found = {TRACK: slopes}
        for name, scenes in self.probes.items():
            below, above = (results(scene) - best for scene in scenes)
            # A result may not exist on one side, as a friction below 0 does not.
            below, above = np.where(np.isnan(below), -above, below), np.where(np.isnan(above), -below, above)
            found[name] = np.stack([below, above]) / (np.sqrt(2) * PROBE)
        if len(self.corners):
            twist = np.array([1, -1, -1, 1]) @ np.array([results(scene) for scene in self.corners])
            found[SHEAR] = twist[None] / (2 * PROBE) ** 2
        return {source: np.nan_to_num(rows) for source, rows in found.items()}


class _WhitenedProblem:
    """A track with independent errors of unit size, and the system's priors, moved by one row of `shifts` a scene."""

    def __init__(self, system: System, scene: np.ndarray, times: np.ndarray, points: np.ndarray, drift: float) -> None:
        self.system, self.times, self.points = system, times, points
        errors, jacobian = self._track_errors(scene[None])
        self.whitening = whitening(times, points, errors[0], jacobian[0], drift)

    def _track_errors(self, scenes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        fitted, jacobian = linearise_points(self.system, scenes, self.times)
        return self.points - fitted, np.nan_to_num(jacobian)

    def near(self, scenes: np.ndarray, shifts: np.ndarray) -> Linear:
        errors, jacobian = self._track_errors(scenes)
        deviations, slopes = linearise_priors(self.system, scenes)
        errors = np.hstack([errors.reshape(len(scenes), -1) @ self.whitening.T, shifts - deviations])
        jacobian = np.hstack([self.whitening @ jacobian.reshape(len(scenes), -1, scenes.shape[1]), slopes])
        cost = np.nan_to_num((errors**2).sum(axis=1), nan=np.inf)
        return Linear(jacobian, np.nan_to_num(errors), np.ones_like(errors), cost)

    def solve(self, scene: np.ndarray, shifts: np.ndarray, forced: int = 0) -> np.ndarray:
        """The best scene (N, P) near a given one, for each row of `shifts` (N, R)."""
        starts, times = np.tile(scene, (len(shifts), 1)), np.tile(self.times, (len(shifts), 1))

        def problem(scenes: np.ndarray, rows: np.ndarray) -> Linear:
            return self.near(scenes, shifts[rows])

        free = np.ones(starts.shape, bool)
        return minimise(problem, self.system, starts, free, times, PROBE_ITERATIONS, damping=1e-9, forced=forced)[0]


def _noise_changes(problem: _WhitenedProblem, scene: np.ndarray, priors: int, bias: np.ndarray) -> np.ndarray:
    """Independent changes (P, P) of a scene from the track's noise, and from a `bias` with this covariance."""
    jacobian = problem.near(scene[None], np.zeros((1, priors))).jacobian[0] * np.not_equal(*bounds(problem.system))
    scale = np.linalg.norm(jacobian, axis=0) + 1e-12
    gain = damped_inverse(jacobian.T @ jacobian, 1e-12) @ jacobian[: len(bias)].T * scale[:, None]
    pixel_gain = gain @ problem.whitening
    variances, axes = np.linalg.eigh(gain @ gain.T + pixel_gain @ bias @ pixel_gain.T)
    return (axes * np.sqrt(variances.clip(0))).T / scale


def _corners(priors: list[str]) -> np.ndarray:
    """Rows (4, R) that move the priors of yaw and pitch together."""
    if "yaw" not in priors:
        return np.empty((0, len(priors)))
    signs = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
    return signs @ np.equal.outer(["yaw", "pitch"], priors)


def posterior(system: System, scene: np.ndarray, track: Tracks, circumstances: Circumstances) -> Posterior:
    """Fit a scene (P,) again to one track, with the noise that its residuals show."""
    seen = track.seen[0].all(axis=1)
    times, points = track.times[0, seen], track.points[0, seen]
    problem = _WhitenedProblem(system, scene, times, points, circumstances.drift)
    names = list(system.priors(system.unpack(scene)))
    scene = problem.solve(scene, np.zeros((1, len(names))))[0]
    alone = np.kron(np.eye(len(names)), [[-1], [1]])
    moved = problem.solve(scene, PROBE * np.vstack([alone, _corners(names)]), FORCED_STEPS) if names else np.empty(0)
    probes = dict(zip(names, moved[: len(alone)].reshape(-1, 2, len(scene)), strict=True))
    noise = _noise_changes(problem, scene, len(names), centre_bias(points, circumstances))
    return Posterior(scene, probes, noise, moved[len(alone) :])
