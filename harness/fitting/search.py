"""Fit a system to each of several tracks, with no starting value but the track itself."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from harness.fitting.least_squares import (
    ITERATIONS,
    Tracks,
    bounds,
    cost_with_priors,
    freedoms,
    prior_deviations,
    problem_with_priors,
    refine,
)
from harness.physics.system import System

FEWEST_POINTS = 4
FIRST_ROUND = 7
FIRST_FRAMES = 6
# What a value must gain in −2 log likelihood to leave its neutral value: about 3.5 standard errors.
EVIDENCE = 12.0


@dataclass(frozen=True)
class Fit:
    """Packed `scenes` (N, P), which of their values are `free` (N, P), and each track's `cost` (N,).

    A track with fewer than `FEWEST_POINTS` has a scene of NaN.
    """

    scenes: np.ndarray
    free: np.ndarray
    cost: np.ndarray


def neutrals(system: System) -> np.ndarray:
    """Each quantity's neutral value, or NaN, (P,)."""
    return np.array([np.nan if q.neutral is None else q.neutral for q in system.quantities])


def optional_values(system: System) -> np.ndarray:
    """Which quantities (P,) a fit may hold at their neutral values."""
    return np.array([q.neutral is not None and not q.always_fitted for q in system.quantities])


def fit_tracks(
    system: System,
    tracks: Tracks,
    noise: float | np.ndarray | None = 0.003,
    starts: int = 8,
    iterations: int = ITERATIONS,
) -> Fit:
    """Search many starts, refine the best, then hold at neutral whatever the track does not need.

    `noise` is the least error of a position, in pixels; with None every value stays free.
    """
    usable = np.flatnonzero(tracks.seen.all(axis=-1).sum(axis=-1) >= FEWEST_POINTS)
    scenes = np.full((len(tracks), len(system.quantities)), np.nan)
    free, cost = np.ones(scenes.shape, bool), np.full(len(tracks), np.nan)
    if len(usable):
        part = tracks[usable]
        found = [_candidates(system, part[row : row + 1], starts) for row in range(len(part))]
        most = max(map(len, found))
        candidates = np.stack([np.resize(each, (most, each.shape[1])) for each in found])
        fit = _best(system, candidates, np.ones(candidates.shape, bool), part, iterations)
        if noise is not None and optional_values(system).any():
            fit = _simplify(system, fit, candidates, part, np.broadcast_to(noise, len(tracks))[usable])
        scenes[usable], free[usable], cost[usable] = fit.scenes, fit.free, fit.cost
    return Fit(scenes, free, cost)


def _spikes(points: np.ndarray) -> np.ndarray:
    """Which points (T, D) jump far off and back. Guesses are plain least squares, which one such point ruins."""
    usual = np.quantile(np.linalg.norm(np.diff(points, axis=0), axis=-1), 0.75)
    smooth = scipy.ndimage.median_filter(points, size=(3, 1), mode="mirror")
    return np.linalg.norm(points - smooth, axis=-1) > 5 * usual + 2


def _candidates(system: System, track: Tracks, starts: int) -> np.ndarray:
    seen = track.seen[0].all(axis=-1)
    smooth = ~_spikes(track.positions[0, seen].reshape(seen.sum(), -1))
    seen[seen] = smooth | (smooth.sum() < FEWEST_POINTS)
    guesses = np.atleast_2d(system.pack(system.guess(track.times[0, seen], track.positions[0, seen])))
    guesses = guesses.clip(*bounds(system))
    if len(guesses) <= starts:
        return guesses
    misfit = track.cost(system.simulate(guesses, track.times))
    costs = cost_with_priors(misfit, prior_deviations(system, guesses), freedoms(system, track))
    return guesses[np.argsort(costs)[:starts]]


def _best(
    system: System, candidates: np.ndarray, free: np.ndarray, tracks: Tracks, iterations: int = ITERATIONS
) -> Fit:
    """`best_start`, with the values that are not `free` at neutral."""
    return best_start(system, np.where(free, candidates, neutrals(system)), free, tracks, iterations)


def best_start(
    system: System, candidates: np.ndarray, free: np.ndarray, tracks: Tracks, iterations: int = ITERATIONS
) -> Fit:
    """Refine the `free` values of candidates (N, C, P), and keep each track's best."""
    count, starts, size = candidates.shape
    free = np.broadcast_to(free, candidates.shape).reshape(-1, size)
    scenes, tracks = candidates.reshape(-1, size), tracks[np.repeat(np.arange(count), starts)]
    length = FIRST_FRAMES
    while system.sensitive and length < tracks.times.shape[1]:
        scenes, length = refine(system, scenes, free, tracks.first(length), 4)[0], length * 3 // 2
    scenes, cost = refine(system, scenes, free, tracks, FIRST_ROUND)
    # The starts that lag far behind are also the slowest to settle.
    rows = np.flatnonzero(cost <= 4 * cost.reshape(count, starts).min(axis=1).repeat(starts))
    scenes[rows], cost[rows] = refine(system, scenes[rows], free[rows], tracks[rows], iterations - FIRST_ROUND)
    best = np.arange(count) * starts + cost.reshape(count, starts).argmin(axis=1)
    return Fit(scenes[best], free[best], cost[best])


def _simplify(system: System, full: Fit, candidates: np.ndarray, tracks: Tracks, noise: np.ndarray) -> Fit:
    """Start with every optional value held, and free the most useful one for as long as that pays."""
    optional = optional_values(system)
    # A stray point's cost would drown the small differences that are compared here.
    tracks = tracks.near(system.simulate(full.scenes, tracks.times), outliers=2)
    full = replace(full, cost=problem_with_priors(system, full.scenes, tracks).cost)
    points = 2 * tracks.seen.sum(axis=(1, 2)).clip(1)

    def penalised(fit: Fit) -> np.ndarray:
        # Both coordinates count as points, though one of them often carries no error at all.
        return points / 2 * np.log(fit.cost / points + noise**2) + EVIDENCE / 2 * fit.free.sum(axis=1)

    def better(first: Fit, second: Fit) -> Fit:
        take = penalised(second) < penalised(first)
        return Fit(
            np.where(take[:, None], second.scenes, first.scenes),
            np.where(take[:, None], second.free, first.free),
            np.where(take, second.cost, first.cost),
        )

    fit = _best(system, np.concatenate([full.scenes[:, None], candidates], axis=1), ~optional, tracks)
    for _ in range(optional.sum()):
        before = fit
        for freed in np.eye(len(optional), dtype=bool)[optional]:
            starts = np.stack([before.scenes, full.scenes], axis=1)
            fit = better(fit, _best(system, starts, (before.free | freed)[:, None], tracks))
        if np.array_equal(fit.free, before.free):
            break
    return better(fit, full)
