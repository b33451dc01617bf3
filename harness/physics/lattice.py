"""Objects that are drawn at whole pixels, as sprites and the study's videos are."""

import numpy as np

ROUNDING_NOISE = 12**-0.5
"""The standard deviation, in pixels, that rounding adds to a position."""


def lattice_phase(positions: np.ndarray, tolerance: float = 0.02) -> np.ndarray:
    """The fraction (2,) that moving positions (..., 2) all share, or NaN if they do not share one."""
    points = positions.reshape(-1, 2)
    points = points[np.isfinite(points).all(axis=-1)]
    if len(points) and np.ptp(points, axis=0).max() > 0.9:
        phase = np.angle(np.exp(2j * np.pi * points).mean(axis=0)) / (2 * np.pi)
        if np.mean(np.abs(snap(points, phase) - points).max(axis=-1) < tolerance) >= 0.9:
            return phase
    return np.full(2, np.nan)


def snap(positions: np.ndarray, phase: np.ndarray) -> np.ndarray:
    """Positions (..., 2) moved to the lattice of `phase`, or left alone where that is NaN."""
    return np.where(np.isnan(phase), positions, np.round(positions - phase) + phase)
