"""What `measure` and `convert` need of a system beyond its equation. Every part is optional."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from harness.physics.system import Array, System, Values

STANDARD_GRAVITY = 9.81
ON_EARTH = f"g = {STANDARD_GRAVITY} m/s²"
LEAST_RETURN = 0.2
"""A swing goes each way along its path by at least this share of the path's length."""
UNUSUAL, IMPLAUSIBLE = 4.0, 16.0
"""Two degrees of `Measuring.oddity`: odds of about 7 to 1, and of 3,000 to 1."""


@dataclass(frozen=True)
class Known:
    """What is known about a filmed scene apart from its own numbers.

    `duration` is in seconds. `scale` is the scene's units of length in a metre, and `length` a pendulum's length
    in metres, where the user gave them. `is_round` says that the object looks like a ball or a wheel.
    """

    duration: float
    scale: float | None = None
    length: float | None = None
    is_round: bool = False


class Derived(NamedTuple):
    """A value that follows from the fitted ones, given what it `assumes`. It is NaN if the scene has none.

    A value that `may_be_zero` is reported however large its error is. An `optional` one is left out unless it
    differs clearly from zero.
    """

    value: Array
    unit: str
    assumes: str = ""
    may_be_zero: bool = False
    optional: bool = False


class Measuring:
    """A system names a subclass of this as its `measured_by` to change any of these defaults."""

    roughness = 0.016
    """How far a filmed object may stray from the equation, as a share of its path's extent."""
    wobble = 0.0
    """The usual size of a regular wobble about the path, as a share of the path's extent. See `physics.strays`."""
    repeats_flight = False
    """Whether the motion is a simpler system's over and over, so that fitting well says nothing against that one."""

    def __init__(self, system: System) -> None:
        self.system = system

    def may_fit(self, points: np.ndarray) -> bool:
        """A quick look at a filmed track (T, 2K), which saves the search where a fit is hopeless."""
        return True

    def form_for(self, times: np.ndarray, points: np.ndarray) -> tuple[System, int]:
        """The form of the system that suits a filmed track (T, 2), and how many of its first points that covers."""
        return self.system, len(times)

    def objection(self, values: Values, extent: float) -> str:
        """Why a scene that fits a path of `extent` pixels is still not this system; empty if it may be."""
        return ""

    def is_misnumbered(self, values: Values) -> bool:
        """Whether a scene's two objects must swap their numbers to keep this system's convention."""
        return False

    def impacts(self, values: Values) -> np.ndarray:
        """The times at which one scene's velocity jumps. A frame that was exposed then shows no clear position."""
        return np.empty(0)

    def oddity(self, values: Values, known: Known) -> float:
        """Twice the log of the odds against this being the system that was filmed, if a scene of it fits.

        It decides between systems that fit alike, as a slide and a drop do.
        """
        return 0.0

    def telling_errors(self, values: Values, errors: np.ndarray) -> np.ndarray:
        """A scene's errors in the picture, with x and y last, as far as they count against this system."""
        return errors

    def revealed_after(self, values: Values) -> float:
        """Seconds that must be watched before one scene's parameters have all shown."""
        return 0.0

    def derive(self, values: Values, known: Known) -> Mapping[str, Derived]:
        """Further values that users want. Lengths in `px` are in the scene's units."""
        return {}

    def remarks(self, found: Mapping[str, tuple[float, float]]) -> list[str]:
        """Sentences that say what the results mean. `found` has the value and the standard error of each."""
        return []


class SwingMeasuring(Measuring):
    """For a motion that goes to and fro."""

    roughness = 0.05  # real damping is not linear

    def may_fit(self, points: np.ndarray) -> bool:
        offsets = points - points.mean(axis=0)
        along = offsets @ np.linalg.svd(offsets, full_matrices=False)[2][0]
        back, forth = np.maximum.accumulate(along) - along, along - np.minimum.accumulate(along)
        return bool(min(back.max(), forth.max()) > LEAST_RETURN * np.ptp(along))
