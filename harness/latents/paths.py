"""Paths through latents (T, tokens, C) at times (T,). Each gives the latents (M, tokens, C) at any times (M,)."""

from collections.abc import Callable

import numpy as np
import scipy

LatentPath = Callable[[np.ndarray], np.ndarray]


def _ends(latents: np.ndarray, times: np.ndarray, when: np.ndarray) -> tuple[np.ndarray, ...]:
    """The latents on either side of each time, and the share of the way from one to the other."""
    gap = (np.searchsorted(times, when, "right") - 1).clip(0, len(times) - 2)
    return latents[gap], latents[gap + 1], ((when - times[gap]) / (times[gap + 1] - times[gap]))[:, None, None]


def linear(latents: np.ndarray, times: np.ndarray) -> LatentPath:
    def at(when: np.ndarray) -> np.ndarray:
        before, after, share = _ends(latents, times, when)
        return before + share * (after - before)

    return at


def slerp(latents: np.ndarray, times: np.ndarray) -> LatentPath:
    """Each token turns at a steady rate about the origin, while its length changes linearly."""

    def at(when: np.ndarray) -> np.ndarray:
        before, after, share = _ends(latents, times, when)
        first, second = (np.linalg.norm(end, axis=-1, keepdims=True) for end in (before, after))
        start, end = before / first.clip(1e-12), after / second.clip(1e-12)
        angle = np.arccos((start * end).sum(axis=-1, keepdims=True).clip(-1, 1))
        # Without a plane to turn in, as for parallel or empty tokens, the path is straight.
        turns = (np.sin(angle) > 1e-4) & (first * second > 0)
        direction = (np.sin((1 - share) * angle) * start + np.sin(share * angle) * end) / np.sin(angle).clip(1e-4)
        return np.where(turns, direction * (first + share * (second - first)), before + share * (after - before))

    return at


def smooth_continuous(latents: np.ndarray, times: np.ndarray) -> LatentPath:
    """Cubic Hermite pieces, with the velocities that make the whole trajectory's acceleration continuous."""
    identity = scipy.interpolate.CubicSpline(times, np.eye(len(times)))
    return lambda when: np.tensordot(identity(when).astype(latents.dtype), latents, axes=1)


INTERPOLATIONS = {path.__name__: path for path in (linear, slerp, smooth_continuous)}
PATHS = (*INTERPOLATIONS, "physics")
