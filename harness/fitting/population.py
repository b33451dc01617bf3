"""Fit many videos of one setup: the constants that they share, and each video's own state."""

from dataclasses import dataclass, replace

import numpy as np

from harness.fitting.least_squares import Tracks, refine_together
from harness.fitting.search import best_start, fit_tracks, neutrals
from harness.physics.system import System

SCOUTS = 24
# A constant is each video's own once sharing it multiplies the mean squared error by this much.
WORST_SHARING = 3.0


@dataclass(frozen=True)
class Population:
    """`constants` (P,) hold for every video, but for each video's `own` values (P,).

    `shared` (P,) marks the constants that were fitted; the others are at their neutral values.
    """

    constants: np.ndarray
    shared: np.ndarray
    own: np.ndarray


def fit_population(system: System, tracks: Tracks, noise: float) -> tuple[Population, np.ndarray] | None:
    """The constants and scenes (N, P) of tracks that are good to `noise` pixels; None if none can be fitted."""
    alone = fit_tracks(system, tracks[:SCOUTS], noise)
    fitted = np.flatnonzero(np.isfinite(alone.cost))
    if not len(fitted):
        return None
    scouts, scenes = tracks[fitted], alone.scenes[fitted]
    needed = alone.free[fitted].mean(axis=0) > 0.3
    roles = np.array([quantity.role for quantity in system.quantities])
    one_each = np.eye(len(roles), dtype=bool)
    if len(fitted) >= SCOUTS // 2:
        # With the constants known from other videos, a track can afford its whole starting state.
        needed |= roles == "state"
    limit = WORST_SHARING * np.mean(alone.cost[fitted] + 2 * noise**2 * scouts.seen.sum(axis=(1, 2)))
    typical = np.where(needed, np.median(scenes, axis=0), neutrals(system))

    def share(own: np.ndarray) -> tuple[float, Population]:
        population = Population(typical, needed & ~own, own)
        starts = fit_states(system, population, scouts, scenes)[0]
        together, cost = refine_together(system, starts, np.tile(own, (len(starts), 1)), needed & ~own, scouts)
        # The worst few may be in a local minimum, which says nothing about the constants.
        kept = np.sort(cost)[: len(cost) - len(cost) // 8]
        return kept.mean(), Population(np.where(own, typical, together[0]), needed & ~own, own)

    cost, population = share(needed & np.isin(roles, ["state", "disturbance"]))
    while cost > limit and population.shared.any():
        trials = [share(population.own | one) for one in one_each[population.shared]]
        cost, population = min(trials, key=lambda trial: trial[0])
    scenes = fit_states(system, population, tracks)[0]
    rows = np.isfinite(scenes).all(axis=1)
    own = np.tile(population.own, (int(rows.sum()), 1))
    scenes[rows] = refine_together(system, scenes[rows], own, population.shared, tracks[rows])[0]
    return replace(population, constants=np.where(population.shared, scenes[rows][0], population.constants)), scenes


def fit_states(
    system: System, population: Population, tracks: Tracks, alone: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Scenes (N, P) and costs (N,) with the population's constants. `alone` are the tracks' free fits."""
    if alone is None:
        alone = fit_tracks(system, tracks, noise=None, starts=4).scenes
    fitted = np.isfinite(alone).all(axis=-1)
    own, constants = population.own, population.constants
    alone = np.where(fitted[:, None], alone, constants)
    # A track that hardly moves has an arbitrary free fit, so the other videos' states are starts too.
    pool = np.where(own, np.vstack([alone[:256], constants]), constants)
    clocks, clock = np.unique(tracks.times, axis=0, return_inverse=True)
    nearest = np.empty((len(tracks), 2), int)
    for index, times in enumerate(clocks):
        poses = system.simulate(pool, times)
        for row in np.flatnonzero(clock.ravel() == index):
            nearest[row] = np.argsort(tracks[row : row + 1].cost(poses))[:2]
    starts = np.concatenate([np.where(own, alone, constants)[:, None], pool[nearest]], axis=1)
    fit = best_start(system, starts, own, tracks)
    return np.where(tracks.seen.sum(axis=(1, 2))[:, None] >= 2, fit.scenes, np.nan), fit.cost
