"""Fit tracks as a real camera sees them: in perspective, and with air drag."""

from dataclasses import dataclass

import numpy as np

from harness.fitting.least_squares import Tracks, damped_inverse, freedoms, linearise_priors, refine, weighted_problem
from harness.fitting.search import EVIDENCE, Fit, best_start, fit_tracks, neutrals, optional_values
from harness.physics.camera import Camera, Pinhole
from harness.physics.system import System

START_SLANTS = np.array([[0, 0], [1, 1], [1, -1], [-1, 1], [-1, -1]])
"""Yaw and pitch, in their standard deviations. A view and its mirror image often fit nearly alike."""
CAMERA_EVIDENCE = 4.0
"""Twice the log of the odds by which a track must favour a camera and drag, if they are in doubt."""
WORTH_FITTING = {"state": 4.0, "disturbance": EVIDENCE}
"""An optional value is held at neutral unless its squared distance from there, in standard errors, passes this."""


@dataclass(frozen=True)
class SceneFit:
    """Packed `scenes` (N, P) of `system`, and which of their values were `free` (N, P). A failed fit is NaN."""

    system: System
    scenes: np.ndarray
    free: np.ndarray

    def widened(self, system: System) -> SceneFit:
        """The same fit, as one of a form of its system that has further values. Those are held at neutral."""
        places = np.equal.outer(self.system.names, system.names)
        return SceneFit(system, converted(self.scenes, self.system, system), self.free @ places)


def converted(scenes: np.ndarray, source: System, target: System) -> np.ndarray:
    """Packed scenes of one form of a system, as scenes of another. Values that are new start at neutral."""
    return target.pack(source.unpack(scenes))


def fit_in_perspective(view: Pinhole, starts: np.ndarray, tracks: Tracks) -> Fit:
    """Refine every value of scenes (N, P) that a square-on fit found, from several directions of view."""
    candidates = np.repeat(starts[:, None], len(START_SLANTS), axis=1)
    for name, slants in zip(("yaw", "pitch"), START_SLANTS.T, strict=True):
        candidates[..., view.names.index(name)] += slants * view.camera.slant_spread
    return best_start(view, candidates, np.ones(len(view.names), bool), tracks)


def linear_posterior(
    system: System, scenes: np.ndarray, free: np.ndarray, tracks: Tracks, noise: float | np.ndarray = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """The covariance (N, P, P) of the free values, and the log posterior's slope (N, P), near scenes (N, P).

    The track's errors are taken to be independent, and at least `noise` pixels.
    """
    jacobian, errors, _, cost = weighted_problem(system, scenes, tracks)
    deviations, slopes = linearise_priors(system, scenes)
    spread = np.sqrt(cost / freedoms(system, tracks) + np.square(noise) + tracks.lasting_error**2 + 1e-18)[:, None]
    jacobian = np.concatenate([jacobian / spread[..., None], slopes], axis=1) * (free & ~_pinned(system))[:, None]
    errors = np.concatenate([errors / spread, -deviations], axis=1)
    return damped_inverse(jacobian.swapaxes(1, 2) @ jacobian), np.einsum("nmp,nm->np", jacobian, errors)


def _pinned(system: System) -> np.ndarray:
    return np.array([quantity.low == quantity.high for quantity in system.quantities])


def _shows_perspective(
    view: Pinhole, scenes: np.ndarray, free: np.ndarray, tracks: Tracks, noise: np.ndarray
) -> np.ndarray:
    """Which tracks (N,) a camera and drag would explain better than their square-on `scenes` do, to first order."""
    covariance, slope = linear_posterior(view, scenes, free, tracks, noise)
    gain = np.einsum("np,npq,nq->n", slope, covariance, slope)
    # Each value that the track narrows down had less chance to lie just there.
    added = np.isin(view.names, ["yaw", "pitch", "drag"])
    prior_precision = (linearise_priors(view, scenes)[1] ** 2).sum(axis=1)
    narrowing = (np.einsum("npp->np", covariance) * prior_precision)[:, added]
    return gain + np.log(narrowing.clip(1e-12, 1)).sum(axis=1) > CAMERA_EVIDENCE


def _needed(view: System, scene: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Which values (P,) stay free, once the optional ones that the track hardly moved are held one by one."""
    limits = np.array([WORTH_FITTING.get(quantity.role, 0.0) for quantity in view.quantities]) * optional_values(view)
    offsets, free = np.nan_to_num(scene - neutrals(view)), np.ones(len(scene), bool)
    while (candidates := np.flatnonzero(free & (limits > 0))).size:
        variances = covariance.diagonal()[candidates] + 1e-18
        significance = offsets[candidates] ** 2 / variances / limits[candidates]
        if significance.min() > 1:
            break
        weakest = candidates[significance.argmin()]
        response = covariance[weakest] / variances[significance.argmin()]
        offsets = offsets - response * offsets[weakest]
        covariance = covariance - np.outer(response, covariance[weakest])
        free[weakest] = False
    return free


def _fit_simplest(
    view: Pinhole, starts: np.ndarray, tracks: Tracks, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Scenes (N, P) in perspective with only the optional values that they need, and which values those are."""
    fit = fit_in_perspective(view, starts, tracks)
    covariances = linear_posterior(view, fit.scenes, fit.free, tracks, noise)[0]
    free = np.array([_needed(view, *each) for each in zip(fit.scenes, covariances, strict=True)])
    return refine(view, np.where(free, fit.scenes, neutrals(view)), free, tracks)[0], free


def fit_scenes(
    system: System, tracks: Tracks, camera: Camera, noise: float | np.ndarray, real_camera: bool = False
) -> SceneFit:
    """Search for each track's scene, as `fit_tracks` does, and add a camera and drag where the track shows them.

    With `real_camera`, every scene gets both. If none does, the result is one of `system` itself.
    """
    flat = fit_tracks(system, tracks, None if real_camera else noise)
    view, noise = Pinhole(system.with_drag(), camera), np.broadcast_to(noise, len(tracks))
    square_on = SceneFit(system, flat.scenes, flat.free)
    fit = square_on.widened(view)
    scenes, free = fit.scenes, fit.free
    # An object that only grows or brightens in its place has no path to see at a slant.
    rows = np.flatnonzero(np.isfinite(flat.cost) & (system.cue is None))
    if len(rows) and not real_camera:
        with_camera = free[rows] | ~np.isin(view.names, system.names)
        # Perspective also passes for a disturbance, such as a floor that drifts.
        disturbed = free[rows][:, [quantity.role == "disturbance" for quantity in view.quantities]].any(axis=1)
        rows = rows[disturbed | _shows_perspective(view, scenes[rows], with_camera, tracks[rows], noise[rows])]
    if not len(rows):
        return square_on
    scenes[rows], free[rows] = _fit_simplest(view, scenes[rows], tracks[rows], noise[rows])
    return fit
