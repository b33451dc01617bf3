"""A setup is what the videos of one experiment have in common: the camera, the geometry and the usual constants."""

from dataclasses import dataclass, replace

import numpy as np

from harness.fitting.least_squares import Linear, Tracks, bounds, linearise_priors, minimise, refine, weighted_problem
from harness.fitting.perspective import SceneFit, converted, fit_scenes
from harness.fitting.pooling import Pooling, track_noise
from harness.fitting.search import fit_tracks, neutrals
from harness.fitting.strays import with_strays
from harness.physics.camera import Camera, Pinhole, to_plane
from harness.physics.system import System, Values
from harness.physics.views import View

SCOUTS = 8
"""How many videos are searched in full, to learn which optional values the setup needs and where its camera is."""
NEEDED_BY = 0.3
"""The share of the scouts that must need an optional value."""
LEAST_NOISE = 0.02
"""Pixels. Smaller errors of a track are not independent, and would pass for differences between the videos."""
OUTLIER = 4.0
"""In a track's usual errors. A position that is further off, as in the blur of an impact, counts less and less."""
ANOTHER_THING = 10.0
"""In a track's `outlier` distances. A position that is further from its own track's fit is not the object's."""
POOR_FIT = 3.0
"""A video whose misfit is this many times the usual one is left out: it was tracked or searched wrongly."""
OTHER_SETUP = 1.75
"""A video whose misfit grows this many times under the setup's constants keeps its own."""


@dataclass(frozen=True)
class Setup:
    """What to expect of a packed scene of `system`.

    Its `pooled` values (P,) lie round the `mean` (P,) with the `covariance` (P, P). Nothing is expected of its `own`
    values (P,), such as where it starts. All others equal the mean.
    """

    system: System
    mean: np.ndarray
    covariance: np.ndarray
    pooled: np.ndarray
    own: np.ndarray
    videos: int = 1
    """How many videos it was fitted to."""

    @property
    def free(self) -> np.ndarray:
        return self.pooled | self.own


class WithinSetup(View):
    """A setup's system, with what the setup leads one to expect as its priors."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup.system)
        self.setup = setup
        covariance = setup.covariance[np.ix_(setup.pooled, setup.pooled)]
        spreads = np.sqrt(covariance.diagonal())
        variances, directions = np.linalg.eigh(covariance / np.outer(spreads, spreads))
        self.whitening = directions / spreads[:, None] / np.sqrt(variances.clip(1e-12))

    def priors(self, values: Values) -> dict[str, np.ndarray]:
        deviations = (self.pack(values) - self.setup.mean)[..., self.setup.pooled] @ self.whitening
        return {f"setup {index}": deviations[..., index] for index in range(deviations.shape[-1])}


def find_setup(
    system: System, tracks: Tracks, camera: Camera | None, real_camera: bool, recorded: bool = False
) -> tuple[Setup, np.ndarray] | None:
    """The setup and the scenes (N, P) of tracks, or None if none can be fitted. With no `camera`, all is square-on.

    Objects that were `recorded` may stray from their equation.
    """
    scouts = tracks[np.argsort(-tracks.seen.sum(axis=(1, 2)), kind="stable")[:SCOUTS]]
    if camera is None:
        flat = fit_tracks(system, scouts, LEAST_NOISE)
        fit = SceneFit(system, flat.scenes, flat.free)
    else:
        fit = fit_scenes(system, scouts, camera, LEAST_NOISE, real_camera)
    if recorded:
        fit = with_strays(fit, scouts)
    fitted = np.isfinite(fit.scenes).all(axis=1)
    if not fitted.any():
        return None
    low, high = bounds(fit.system)
    needed = (fit.free[fitted].mean(axis=0) > NEEDED_BY) & (low < high)
    states = np.array([quantity.role == "state" for quantity in fit.system.quantities])
    own = states & np.isnan(neutrals(fit.system))
    # Whether videos start at rest shows best in all of them together.
    pooled = (needed | (states & (len(tracks) > 1))) & ~own
    mean = np.where(needed, np.median(fit.scenes[fitted], axis=0), neutrals(fit.system))
    rough = Setup(fit.system, mean, np.zeros((len(mean), len(mean))), pooled, own)
    return refit_setup(rough, fit.scenes if len(tracks) == 1 else search_alone(rough, system, tracks), tracks)


def search_alone(setup: Setup, system: System, tracks: Tracks) -> np.ndarray:
    """Each track's best scene (N, P) through the setup's camera, whatever its constants. `system` has no camera."""
    in_plane, searched = tracks, np.isin(setup.system.names, system.names) & setup.free
    disturbances = np.array([quantity.role == "disturbance" for quantity in setup.system.quantities])
    if isinstance(setup.system, Pinhole):
        points = to_plane(np, setup.system.unpack(setup.mean), *np.moveaxis(tracks.positions, -1, 0))
        in_plane = replace(tracks, positions=np.stack(points, axis=-1))
    found = converted(fit_tracks(system, in_plane, noise=None, starts=4).scenes, system, setup.system)
    scenes, rows = np.where(searched, found, setup.mean), np.isfinite(found).all(axis=1)
    scenes[~rows] = np.nan
    if rows.any():
        free = np.tile(searched | (disturbances & setup.free), (int(rows.sum()), 1))
        scenes[rows] = refine(setup.system, scenes[rows], free, tracks[rows])[0]
    return scenes


def _of_the_object(system: System, scenes: np.ndarray, tracks: Tracks) -> Tracks:
    """The tracks without what their scenes show to be another thing. Even a slight pull bends a poorly known value."""
    return tracks.near(system.simulate(scenes, tracks.times), ANOTHER_THING)


def refit_setup(setup: Setup, scenes: np.ndarray, tracks: Tracks) -> tuple[Setup, np.ndarray] | None:
    """The setup and the scenes (N, P) that fit tracks best together, from scenes that fit them roughly."""
    system, rows = setup.system, np.flatnonzero(np.isfinite(scenes).all(axis=1))
    if not len(rows):
        return None
    noise = track_noise(system, scenes[rows], tracks[rows], LEAST_NOISE)
    usual = np.median(noise)
    rows, noise = rows[noise <= POOR_FIT * usual], noise[noise <= POOR_FIT * usual]
    tracks = replace(_of_the_object(system, scenes[rows], tracks[rows]), outlier=OUTLIER * usual)
    # No path depends smoothly on a value such as the order of two objects, so each video keeps its own.
    informed = np.abs(weighted_problem(system, scenes[rows], tracks).jacobian).max(axis=(0, 1)) > 0
    informed |= np.abs(linearise_priors(system, scenes[rows])[1]).any(axis=(0, 1))
    setup = replace(setup, pooled=setup.pooled & informed, own=setup.own | (setup.pooled & ~informed))
    found = Pooling(system, tracks, setup.free, setup.pooled, np.maximum(noise, usual)).fit(scenes[rows])
    scenes = np.full_like(scenes, np.nan)
    scenes[rows] = found.scenes
    return replace(setup, mean=found.mean, covariance=found.covariance, videos=len(rows)), scenes


def fit_in_setup(setup: Setup, alone: np.ndarray, tracks: Tracks) -> SceneFit:
    """Fit tracks with what the setup leads one to expect, given their scenes (N, P) from `search_alone`."""
    system, scenes, free = WithinSetup(setup), alone.copy(), np.tile(setup.free, (len(alone), 1))
    rows = np.flatnonzero(np.isfinite(alone).all(axis=1))
    if not len(rows):
        return SceneFit(system, scenes, free)
    tracks = tracks[rows]
    alone = refine(setup.system, alone[rows], free[rows], tracks)[0]
    noise, tracks = track_noise(system, alone, tracks, LEAST_NOISE), _of_the_object(system, alone, tracks)
    # A weak track's own fit may lie far from the setup, and a varying constant's mean far from the track.
    starts = [alone, np.where(setup.own, alone, setup.mean)]
    fits, costs = zip(*(_fit_with_priors(system, start, tracks, noise) for start in starts), strict=True)
    best = np.stack(fits)[np.argmin(costs, axis=0), np.arange(len(rows))]
    belongs = track_noise(system, best, tracks, LEAST_NOISE) < OTHER_SETUP * noise
    scenes[rows] = np.where(belongs[:, None], best, alone)
    return SceneFit(system, scenes, free)


def _fit_with_priors(
    system: WithinSetup, starts: np.ndarray, tracks: Tracks, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Scenes (N, P) and their costs (N,), for tracks whose positions are good to `noise` (N,) pixels."""
    tracks = replace(tracks, outlier=OUTLIER * float(np.median(noise)))

    def problem(scenes: np.ndarray, rows: np.ndarray) -> Linear:
        track, scale = weighted_problem(system, scenes, tracks[rows]), noise[rows, None]
        deviations, slopes = linearise_priors(system, scenes)
        return Linear(
            jacobian=np.concatenate([track.jacobian, slopes * scale[..., None]], axis=1),
            errors=np.concatenate([track.errors, -deviations * scale], axis=1),
            weights=track.weights,
            cost=track.cost + ((deviations * scale) ** 2).sum(axis=1),
        )

    return minimise(problem, system, starts, np.tile(system.setup.free, (len(starts), 1)), tracks.times)
