"""Robust Levenberg-Marquardt on many tracks at once.

SciPy solves one problem a call. Here one vectorised rollout serves every start of every video, and
videos may share constants.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from harness.physics.system import READ, System

ITERATIONS = 40
FEWEST_FREEDOMS, MOST_FREEDOMS = 4, 60
"""How many independent errors a track is taken to hold. Those of a long track are correlated, so they count as few."""
SETTLED = 1e-4
"""A fit ends when a step changes its cost by less than this share."""


def _total(coordinates: np.ndarray) -> np.ndarray:
    """The sums (...) of a few coordinates (..., D). NumPy's own sum is slow along so short an axis."""
    return reduce(np.add, (coordinates[..., axis] for axis in range(coordinates.shape[-1])))


def _finite(array: np.ndarray) -> np.ndarray:
    """The array with 0 for whatever is not finite."""
    return np.where(np.isfinite(array), array, 0.0)


@dataclass(frozen=True)
class Tracks:
    """Measured paths: `times` (N, T) from the start of each scene, and `positions` (N, T, K, 2).

    For a system with a cue, a third column holds the prominence. A position is NaN where the object was not seen.
    Errors past `outlier` pixels count less and less. `lasting_error` is the size in pixels of errors that change too
    slowly to show as misfit. It keeps a fit from explaining them with an unlikely camera.
    """

    times: np.ndarray
    positions: np.ndarray
    outlier: float = 2.0
    lasting_error: float = 0.0

    @classmethod
    def of_points(cls, times: np.ndarray, points: np.ndarray, outlier: float = 2.0) -> Tracks:
        """One track, from times (T,) and points (T, 2K) that hold x and y of each object in turn."""
        return cls(times[None], points.reshape(1, len(times), -1, 2), outlier)

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: np.ndarray | slice) -> Tracks:
        return Tracks(self.times[rows], self.positions[rows], self.outlier, self.lasting_error)

    @property
    def seen(self) -> np.ndarray:
        return np.isfinite(_total(self.positions))

    @property
    def points(self) -> np.ndarray:
        """(N, T, 2K): x and y of each object in turn."""
        return self.positions[..., :2].reshape(*self.times.shape, -1)

    @property
    def columns(self) -> list[int]:
        """The columns of a pose that were measured."""
        return READ[: self.positions.shape[-1]]

    def first(self, length: int) -> Tracks:
        return replace(self, times=self.times[:, :length], positions=self.positions[:, :length])

    def errors(self, poses: np.ndarray) -> np.ndarray:
        """Measured minus simulated positions, (N, T, K, 2); 0 where nothing was seen."""
        return np.where(self.seen[..., None], self.positions - poses[..., self.columns], 0.0)

    def near(self, poses: np.ndarray, outliers: float) -> Tracks:
        """The tracks without the positions that lie more than `outliers` times `outlier` from the poses."""
        stray = np.linalg.norm(self.errors(poses), axis=-1) > outliers * self.outlier
        return replace(self, positions=np.where(stray[..., None], np.nan, self.positions))

    def cost(self, poses: np.ndarray) -> np.ndarray:
        """The Cauchy loss of each track, (N,): the sum of squared errors, while they are small."""
        return self.loss(_total(self.errors(poses) ** 2))

    def loss(self, squared_errors: np.ndarray) -> np.ndarray:
        """`cost`, from the squared errors (N, T, K). It is infinite for a scene that has diverged."""
        loss = self.outlier**2 * np.log1p(squared_errors / self.outlier**2).sum(axis=(1, 2))
        return np.where(np.isnan(loss), np.inf, loss)


def slopes_of(
    function: Callable[[np.ndarray], np.ndarray], system: System, scenes: np.ndarray
) -> tuple[np.ndarray, ...]:
    """A function's results (N, ...) at scenes (N, P), and its Jacobian (N, ..., P). It gets scenes (N, P + 1, P)."""
    count = scenes.shape[-1]
    steps = 1e-6 * (np.abs(scenes) + 0.1)
    steps = np.where(scenes + steps > bounds(system)[1], -steps, steps)
    results = function(scenes[:, None] + np.eye(count + 1, count, -1) * steps[:, None])
    changes = np.moveaxis(results[:, 1:] - results[:, :1], 1, -1)
    return results[:, 0], changes / steps.reshape(len(steps), *[1] * (changes.ndim - 2), count)


def linearise(system: System, scenes: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, ...]:
    """Poses (N, T, K, 3) and their Jacobian (N, T, K, 3, P) at packed scenes (N, P)."""
    return slopes_of(lambda nudged: system.simulate(nudged, times[:, None]), system, scenes)


def linearise_points(system: System, scenes: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, ...]:
    """Points (N, T, 2K), as `Tracks.points` has them, and their Jacobian (N, T, 2K, P), at times (T,)."""
    poses, jacobian = (array[:, :, :, :2] for array in linearise(system, scenes, times[None]))
    return poses.reshape(len(scenes), len(times), -1), jacobian.reshape(len(scenes), len(times), -1, scenes.shape[1])


def prior_deviations(system: System, scenes: np.ndarray) -> np.ndarray:
    """The system's `priors` (..., R) of packed scenes (..., P), in standard deviations."""
    named = system.priors(system.unpack(scenes))
    return np.nan_to_num(np.stack(list(named.values()), axis=-1)) if named else scenes[..., :0]


def linearise_priors(system: System, scenes: np.ndarray) -> tuple[np.ndarray, ...]:
    """The `prior_deviations` (N, R) and their Jacobian (N, R, P) at packed scenes (N, P)."""
    return slopes_of(partial(prior_deviations, system), system, scenes)


class Linear(NamedTuple):
    """A fit near given scenes: `jacobian` (N, M, P) and `errors` (N, M), both times `weights`, and `cost` (N,)."""

    jacobian: np.ndarray
    errors: np.ndarray
    weights: np.ndarray
    cost: np.ndarray


def weighted_problem(system: System, scenes: np.ndarray, tracks: Tracks) -> Linear:
    """The fit of scenes (N, P) to their tracks, in which a point weighs less the farther it strays."""

    def measured_columns(nudged: np.ndarray) -> np.ndarray:
        return system.simulate(nudged, tracks.times[:, None]).take(tracks.columns, axis=-1)

    positions, jacobian = slopes_of(measured_columns, system, scenes)
    seen = tracks.seen
    errors = np.where(seen[..., None], tracks.positions - positions, 0.0)
    squared = _total(errors**2)
    weights = (
        (seen / np.sqrt(1 + squared / tracks.outlier**2)).reshape(len(scenes), -1).repeat(errors.shape[-1], axis=1)
    )
    jacobian = jacobian.reshape(*weights.shape, -1) * weights[..., None]
    return Linear(_finite(jacobian), _finite(errors.reshape(weights.shape) * weights), weights, tracks.loss(squared))


def freedoms(system: System, tracks: Tracks) -> np.ndarray:
    """How many independent errors (N,) each track keeps, once the system is fitted to it."""
    fitted = sum(quantity.neutral is None for quantity in system.quantities)
    return (tracks.seen.sum(axis=(1, 2)) * len(tracks.columns) - fitted).clip(FEWEST_FREEDOMS, MOST_FREEDOMS)


def cost_with_priors(cost: np.ndarray, deviations: np.ndarray, count: np.ndarray) -> np.ndarray:
    """A track's cost (N,) over `count` freedoms, raised for a scene's prior `deviations` (N, R).

    Nobody tells the fit how noisy a track is. With the noise left free, this cost's logarithm is the posterior's.
    """
    return cost * np.exp(np.minimum((deviations**2).sum(axis=-1) / count, 100))


def problem_with_priors(system: System, scenes: np.ndarray, tracks: Tracks) -> Linear:
    """`weighted_problem` with a further row for each prior. The track's misfit stands in for its noise."""
    track, count = weighted_problem(system, scenes, tracks), freedoms(system, tracks)
    deviations, slopes = linearise_priors(system, scenes)
    cost = track.cost + count * tracks.lasting_error**2
    noise = np.sqrt(_finite(cost) / count)[:, None]
    return Linear(
        jacobian=np.concatenate([track.jacobian, slopes * noise[..., None]], axis=1),
        errors=np.concatenate([track.errors, -deviations * noise], axis=1),
        weights=track.weights,
        cost=cost_with_priors(cost, deviations, count),
    )


def damped_inverse(normal: np.ndarray, damping: np.ndarray | float = 1e-10) -> np.ndarray:
    """The inverse of normal matrices (..., P, P), scaled by their diagonals. An empty row stays empty."""
    diagonal = np.einsum("...ii->...i", normal)
    scale = np.where(diagonal > 1e-18, 1 / np.sqrt(np.maximum(diagonal, 1e-18)), 0.0)
    outer = scale[..., :, None] * scale[..., None, :]
    return outer * np.linalg.inv(normal * outer + np.multiply.outer(damping, np.eye(normal.shape[-1])))


def eliminate(
    jacobian: np.ndarray, own: np.ndarray, shared: np.ndarray, damping: float = 1e-10
) -> tuple[np.ndarray, ...]:
    """Split the linear problem into each video's `own` values (N, P) and the `shared` ones (P,).

    Returns the gain (N, P, M) that turns errors into a step of a video's own values, and the response
    (N, P, P) of all its values to a step of the shared ones.
    """
    local = jacobian * own[..., None, :]
    gain = damped_inverse(local.swapaxes(1, 2) @ local, damping) @ local.swapaxes(1, 2)
    return gain, np.diag(shared.astype(float)) - gain @ (jacobian * shared)


def bounds(system: System) -> tuple[np.ndarray, np.ndarray]:
    return np.array([q.low for q in system.quantities]), np.array([q.high for q in system.quantities])


def _too_fast(system: System, scenes: np.ndarray, interval: np.ndarray) -> np.ndarray:
    """Which scenes are not worth integrating, since they move faster than frames `interval` (N,) seconds apart show."""
    return ~(np.isfinite(scenes).all(axis=-1) & (system.rate(system.unpack(scenes)) * interval < np.pi))


def minimise(
    problem: Callable[[np.ndarray, np.ndarray], Linear],
    system: System,
    scenes: np.ndarray,
    free: np.ndarray,
    times: np.ndarray,
    iterations: int = ITERATIONS,
    damping: float = 1e-3,
    forced: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """Lower the costs of `problem(scenes, rows)` by moving the `free` values of scenes (N, P). Returns both.

    The first `forced` steps are taken even if they raise the cost, as a long step along a curved valley does.
    """
    low, high = bounds(system)
    scenes, intervals = scenes.clip(low, high), np.median(np.diff(times, axis=-1), axis=-1)
    dampings, rows = np.full(len(scenes), damping), np.arange(len(scenes))
    jacobian, errors, _, cost = problem(scenes, rows)
    for iteration in range(iterations):
        if not len(rows):
            break
        now = scenes[rows]
        slopes = jacobian[rows]
        pull = (errors[rows, None] @ slopes)[:, 0]
        at_bound = ((now <= low) & (pull < 0)) | ((now >= high) & (pull > 0))
        moving = free[rows] & ~at_bound
        normal = slopes.swapaxes(1, 2) @ slopes * (moving[:, None] & moving[..., None])
        step = np.einsum("npq,nq->np", damped_inverse(normal, dampings[rows]), pull)
        trial = (now + step).clip(low, high)
        skipped = _too_fast(system, trial, intervals[rows])
        there = problem(np.where(skipped[:, None], now, trial), rows)
        gained = np.where(skipped, -np.inf, cost[rows] - there.cost)
        better = gained > (-np.inf if iteration < forced else 0)
        settled = (np.abs(gained) <= SETTLED * cost[rows] + 1e-12) | (dampings[rows] > 1e3)
        for kept, tried in ((scenes, trial), (jacobian, there.jacobian), (errors, there.errors), (cost, there.cost)):
            kept[rows[better]] = tried[better]
        dampings[rows] = np.maximum(dampings[rows] * np.where(better, 0.1, 8.0), 1e-11)
        rows = rows[~settled]
    return scenes, cost


def refine(
    system: System, scenes: np.ndarray, free: np.ndarray, tracks: Tracks, iterations: int = ITERATIONS
) -> tuple[np.ndarray, np.ndarray]:
    """Fit each scene (N, P) to its track and its priors, moving only its `free` values. Returns scenes and costs."""

    def problem(trial: np.ndarray, rows: np.ndarray) -> Linear:
        return problem_with_priors(system, trial, tracks[rows])

    return minimise(problem, system, scenes, free, tracks.times, iterations)


def refine_together(
    system: System,
    scenes: np.ndarray,
    own: np.ndarray,
    shared: np.ndarray,
    tracks: Tracks,
    iterations: int = 12,
) -> tuple[np.ndarray, np.ndarray]:
    """As `refine`, but the `shared` values (P,), equal in all scenes, move as one."""
    scenes, cost = refine(system, scenes, own, tracks)
    damping = 1e-6
    for _ in range(iterations if shared.any() else 0):
        jacobian, errors, *_ = problem_with_priors(system, scenes, tracks)
        response = eliminate(jacobian, own, shared)[1]
        reduced = (jacobian @ response).reshape(-1, len(shared))
        step = damped_inverse(reduced.T @ reduced, damping) @ (reduced.T @ errors.ravel())
        step = (scenes[0] + step).clip(*bounds(system)) - scenes[0]
        trial, trial_cost = refine(system, scenes + response @ step, own, tracks, iterations=4)
        gained = cost.sum() - trial_cost.sum()
        if gained > 0:
            scenes, cost = trial, trial_cost
        if abs(gained) <= 1e-4 * cost.sum():
            break
        damping *= 0.1 if gained > 0 else 100.0
    return scenes, cost
