"""Rollouts of a smooth equation in NumPy, by Picard iteration on Chebyshev points.

Runge-Kutta takes one short step after another, so a long track costs thousands of small array operations. Here a
segment of most of a cycle is solved at all its nodes at once: the accelerations along a guessed path are integrated
twice, which gives a better path, until the path stays the same.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.polynomial import chebyshev

from harness.physics.system import System, Values

SEGMENT_PHASE = 4.0
"""Radians of the system's fastest swing in one segment. A longer one needs more nodes and more iterations."""
NODE_COUNT = 14
TOLERANCE = 1e-6
"""In the system's coordinate. The path has settled once an iteration moves it by less."""
MOST_ITERATIONS = 30
MOST_SEGMENTS_A_TIME = 16
"""It bounds the work for a wild trial scene, which swings faster than its times can show."""
SHORTEST_SPAN = 1e-9
"""Seconds. It leaves one segment even if every time is 0."""

NODES = chebyshev.chebpts2(NODE_COUNT)
"""The nodes (M,) of a segment that runs from -1 to 1. The first and the last lie at its ends."""
TO_SERIES = np.linalg.inv(chebyshev.chebvander(NODES, NODE_COUNT - 1))
"""The matrix (M, M) that turns values at the nodes into the coefficients of their Chebyshev series."""
INTEGRAL = chebyshev.chebvander(NODES, NODE_COUNT) @ chebyshev.chebint(TO_SERIES, lbnd=-1, scl=0.5)
"""The matrix (M, M) that turns values at the nodes into their integral from the start of a segment of one second."""

Acceleration = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _segment(acceleration: Acceleration, state: np.ndarray, duration: float) -> np.ndarray:
    """The positions and velocities (2, M, N) of N scenes at the nodes of a segment, from their `state` (2, N)."""
    (position, velocity), integral = state, duration * INTEGRAL
    velocities = np.tile(velocity, (NODE_COUNT, 1))
    positions = position + integral @ velocities
    for _ in range(MOST_ITERATIONS):
        velocities = velocity + integral @ acceleration(positions[..., None], velocities[..., None])[..., 0]
        positions, before = position + integral @ velocities, positions
        if not (np.abs(positions - before) > TOLERANCE).any():
            break
    return np.array([positions, velocities])


def _segments(acceleration: Acceleration, state: np.ndarray, duration: float, count: int) -> list[np.ndarray]:
    """The positions (M, N) in each of `count` segments in a row. A negative `duration` goes back in time."""
    paths = []
    for _ in range(count):
        states = _segment(acceleration, state, duration)
        paths.append(states[0])
        state = states[:, -1]
    return paths


def _distinct(values: Values, names: Sequence[str]) -> tuple[Values, np.ndarray]:
    """The N scenes that differ in the named values, and for each of the given scenes (...) its index among those."""
    rows = np.stack(np.broadcast_arrays(*(values[name] for name in names)), axis=-1).astype(float)
    distinct, indices = np.unique(rows.reshape(-1, len(names)), axis=0, return_inverse=True)
    return dict(zip(names, distinct.T, strict=True)), indices.reshape(rows.shape[:-1])


def picard(system: System, values: Values, names: Sequence[str], times: np.ndarray) -> np.ndarray:
    """The one coordinate (..., T, 1) of a system at times (..., T), which may be negative and in any order.

    Its motion depends only on the values with these `names`. Scenes that agree in them are solved once, as are most
    of those from which a fit takes its slopes.
    """
    values, scenes = _distinct(values, names)
    state = np.array(system.start(np, values))[..., 0]
    acceleration = partial(system.acceleration, np, values)
    earliest, latest = min(times.min(), 0.0), max(times.max(), SHORTEST_SPAN)
    phase = np.nanmax(system.rate(values), initial=0) * (latest - earliest)
    count = np.ceil(phase / SEGMENT_PHASE).clip(1, MOST_SEGMENTS_A_TIME * times.shape[-1])
    duration = (latest - earliest) / count
    earlier = _segments(acceleration, state, -duration, int(np.ceil(-earliest / duration)))
    later = _segments(acceleration, state, duration, int(np.ceil(latest / duration)))
    paths = np.array([*(path[::-1] for path in reversed(earlier)), *later])

    places = times / duration + len(earlier)
    segments = np.floor(places).clip(0, len(paths) - 1).astype(int)
    basis = chebyshev.chebvander(2 * (places - segments) - 1, NODE_COUNT - 1)
    series = paths.swapaxes(1, 2) @ TO_SERIES.T
    return np.einsum("...m,...m->...", series[segments, scenes[..., None]], basis)[..., None]
