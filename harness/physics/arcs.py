"""A filmed bounce, in which no two impacts are alike."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from harness.physics.flight import Launch, fly, fly_in_turn, rotated
from harness.physics.measuring import Known
from harness.physics.priors import KICK_SPREAD
from harness.physics.regression import regress
from harness.physics.system import Array, Quantity, Values
from harness.physics.thrown_ball import FlightMeasuring, ThrownBall

MOST_IMPACTS = 12
SHORTEST_ARC = 5
MOST_ELASTICITY = 1.15
"""No ball gains speed at an impact, but spin and perspective can make it seem to gain this much."""
DOWNS = np.array([[0, 1], [1, 0], [-1, 0], [0, -1]])


class ArcsMeasuring(FlightMeasuring):
    roughness, wobble = 0.025, 0.0

    def impacts(self, values: Values) -> np.ndarray:
        return np.array([value for name, value in values.items() if name.startswith("impact_")])

    def oddity(self, values: Values, known: Known) -> float:
        """Arcs with no impact are a throw. Arcs that gain speed at their impacts imitate some other wavy path."""
        elasticities = [value for name, value in self.system.report(values).items() if name.startswith("elasticity")]
        return 0.0 if elasticities and np.median(elasticities) < MOST_ELASTICITY else np.inf

    def revealed_after(self, values: Values) -> float:
        # Elasticity shows in the flight after an impact, and the first impact is unlike the rest.
        times = [0.0, *self.impacts(values)[:2]]
        return times[-1] + 0.3 * (times[-1] - times[-2]) if len(times) > 1 else 0.0


class Arcs(ThrownBall):
    """Free flight under one gravity, with a free jump of the velocity at each impact.

    `impacts` are rough times, from which `guess` starts.
    """

    name = "bouncing_ball"
    measured_by = ArcsMeasuring

    def __init__(self, impacts: np.ndarray) -> None:
        self.impacts = impacts
        self.numbers = range(1, len(impacts) + 1)
        jumps = (f"{name}_{number}" for number in self.numbers for name in ("impact", "jump_x", "jump_y"))
        self.quantities = (*ThrownBall.quantities, *(Quantity(name, "disturbance") for name in jumps))
        self.units: Mapping[str, str] = {"gravity": "px/s²"} | {f"elasticity_{number}": "" for number in self.numbers}

    def _flights(self, xp: Any, values: Values) -> tuple[list[Launch], list[Launch]]:
        """The state at the start of each arc, and at the end of each but the last."""
        launches, landings = [self.first_launch(xp, values)], []
        for number in self.numbers:
            duration = values[f"impact_{number}"] - launches[-1].time
            landings.append(fly(xp, launches[-1], values["gravity"], values.get("drag"), duration))
            jump = rotated(xp, xp.stack([values[f"jump_x_{number}"], values[f"jump_y_{number}"]]), values["tilt"])
            launches.append(landings[-1]._replace(velocity=landings[-1].velocity + jump))
        return launches, landings

    def _impacts(self, values: Values) -> Iterator[tuple[int, Array, Array]]:
        """Each impact's number, and the velocities (2, ...) before and after it."""
        launches, landings = self._flights(np, values)
        for number, landing, launch in zip(self.numbers, landings, launches[1:], strict=True):
            yield number, landing.velocity, launch.velocity

    def path(self, xp: Any, values: Values, times: Array) -> Array:
        return fly_in_turn(xp, self._flights(xp, values)[0], values["gravity"], values.get("drag"), times)

    def priors(self, values: Values) -> dict[str, np.ndarray]:
        found = super().priors(values)
        for number, before, after in self._impacts(values):
            found[f"kick_{number}"] = (after[0] - before[0]) / (KICK_SPREAD * np.hypot(*before) + 1e-9)
        return found

    def report(self, values: Values) -> dict[str, np.ndarray]:
        elasticities = {
            f"elasticity_{number}": -after[1] / before[1] for number, before, after in self._impacts(values)
        }
        return {"gravity": values["gravity"]} | elasticities

    def _regress(self, times: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, ...]:
        """Impact times (C, I), coefficients (C, 3 + I, 2) and errors (C,), for impacts near the rough ones."""
        shifts = np.random.default_rng(0).uniform(-0.7, 0.7, (32, len(self.impacts))) * np.median(np.diff(times))
        impacts = self.impacts + shifts
        flight = np.broadcast_to(
            np.stack([np.ones_like(times), times, times**2 / 2], -1), (len(impacts), len(times), 3)
        )
        return impacts, *regress(np.dstack([flight, (times[:, None] - impacts[:, None]).clip(0)]), points)

    def guess(self, times: np.ndarray, positions: np.ndarray) -> Values:
        impacts, coefficients, _ = self._regress(times, positions[:, 0])
        start, velocity, pull, *jumps = coefficients.transpose(1, 2, 0)
        columns = [np.hypot(*pull), np.arctan2(*pull), *start, *velocity]
        for impact, jump in zip(impacts.T, jumps, strict=True):
            columns += [impact, *jump]
        return dict(zip(self.names, columns, strict=True))


def _peaks(depth: np.ndarray, prominence: float) -> np.ndarray:
    """The peaks with a rise before and a fall after of `prominence`. Loading scipy.signal takes longer than a fit."""
    peaks, turn, sign = [], 0, -1
    for index, value in enumerate(depth):
        if sign * (value - depth[turn]) > 0:
            turn = index
        elif sign * (depth[turn] - value) > prominence:
            peaks += [turn] * (sign > 0)
            turn, sign = index, -sign
    return np.array(peaks, int)


def _impacts(depth: np.ndarray) -> tuple[np.ndarray, int]:
    """The indices of the clear impacts in a ball's depths, and how many points their arcs cover."""
    span = np.ptp(depth)
    peaks = _peaks(depth, max(0.02 * span, 1.0))
    peaks = peaks[(depth[peaks] > depth.max() - 0.25 * span) & (peaks >= 2) & (peaks < len(depth) - 3)]
    short = np.flatnonzero(np.diff(peaks) < SHORTEST_ARC)
    peaks = peaks[: min([MOST_IMPACTS, *short[:1]])]
    if not len(peaks):
        return peaks, len(depth)
    # The last arc ends where the ball, having come most of the way back down, stops falling.
    rest = depth[peaks[-1] :]
    height = rest[0] - np.minimum.accumulate(rest)
    landed = (
        (height > 0.01 * span)
        & (rest > rest[0] - 0.4 * height)
        & (np.diff(rest, append=np.inf) <= 0.2 * np.diff(rest, prepend=rest[0]))
    )
    return peaks, peaks[-1] + int(landed.argmax()) if landed.any() else len(depth)


def find_arcs(times: np.ndarray, points: np.ndarray) -> tuple[Arcs, int]:
    """The arcs of a track (T, 2), whichever side the floor is on, and how many points they cover."""
    best, least = (Arcs(np.empty(0)), len(times)), np.inf
    for down in DOWNS:
        peaks, count = _impacts(points @ down)
        arcs = Arcs(times[peaks])
        _, coefficients, errors = arcs._regress(times[:count], points[:count])
        pull = coefficients[errors.argmin(), 2]
        misfit = (errors.min() / count + 1) / (np.ptp(points[:count] @ down) + 1e-9) ** 2 / count
        if pull @ down > 0.7 * np.linalg.norm(pull) and misfit < least:
            best, least = (arcs, count), misfit
    return best
