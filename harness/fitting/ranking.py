"""Rank the systems that fit one motion, so that the simplest one that explains it comes first.

A system's cost is twice the log of the odds against it. It pays for what its fit misses, for the part of the motion
that it leaves out, for each number that it needs, and for a scene that would be odd for its kind.
"""

from dataclasses import dataclass

import numpy as np

from harness.fitting.least_squares import prior_deviations
from harness.fitting.stretch import extent_of
from harness.physics.measuring import Known
from harness.physics.system import System

INDEPENDENT_ERRORS = 10
"""What a filmed track misses of an equation is smooth, so it counts as few errors, however many frames it has."""
UNAVOIDABLE_MISFIT = 0.003
"""As a share of the path's extent. Lens distortion and small forces leave this much to the right system too."""
NUMBER_COST = 3.0
COVERAGE_COST = 25.0
"""For each factor e by which a system explains less of the travel than another does."""
CLOSE = 5.0
"""A system that costs less than this more than the best one may well be the right one: the odds are under 12 to 1."""


@dataclass(frozen=True)
class Explanation:
    """The fit of a `system` to `positions` (T, K, 2) at `times` (T,): a `scene` (P,) of its filmed form, `view`."""

    system: System
    view: System
    scene: np.ndarray
    times: np.ndarray
    positions: np.ndarray
    is_round: bool

    @property
    def fitted(self) -> np.ndarray:
        return self.view.simulate(self.scene, self.times)[..., :2]

    @property
    def travel(self) -> float:
        """The pixels that all its objects cover."""
        return float(np.linalg.norm(np.diff(self.fitted, axis=0), axis=-1).sum())

    def cost(self, most_travel: float, least_misfit: float) -> float:
        measuring, values = self.view.measuring, self.view.unpack(self.scene)
        errors = measuring.telling_errors(values, self.positions - self.fitted)
        squared_misfit = np.nanmean((errors**2).sum(axis=-1))
        numbers = sum(quantity.role != "disturbance" for quantity in self.system.quantities)
        known = Known(self.times[-1], is_round=self.is_round)
        return float(
            INDEPENDENT_ERRORS * np.log1p(squared_misfit / least_misfit**2)
            + COVERAGE_COST * np.log(most_travel / self.travel)
            + NUMBER_COST * numbers / self.system.objects
            + (prior_deviations(self.view, self.scene) ** 2).sum()
            + measuring.oddity(values, known)
        )


def costs_of(explanations: list[Explanation]) -> np.ndarray:
    """The cost (N,) of each explanation of one motion. It is infinite for one that is ruled out."""
    most_travel = max(one.travel for one in explanations)
    extent = max(extent_of(path) for one in explanations for path in one.fitted.swapaxes(0, 1))
    return np.array([one.cost(most_travel, UNAVOIDABLE_MISFIT * extent) for one in explanations])
