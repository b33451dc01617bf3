"""An object that falls through air or a liquid, until drag balances its weight."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from harness.physics.measuring import IMPLAUSIBLE, Derived, Known, Measuring
from harness.physics.priors import tilt_prior
from harness.physics.regression import line_direction, regress
from harness.physics.sliding_block import STEEPEST
from harness.physics.stage import Stage
from harness.physics.straight import Straight
from harness.physics.system import Array, Quantity, Values, along_time

USUAL_EXPONENT, EXPONENT_SPREAD = 1.5, 0.5
USUAL_SETTLING_TIME, SETTLING_SPREAD = 0.2, 2.0
"""Seconds, and the standard deviation of their logarithm. This only matters for a fall that has already settled."""
GUESSED_SETTLINGS = np.geomspace(0.03, 3, 8)
"""The settling times that are tried, in durations of the track."""
SETTLED = 1.5
"""A fall of fewer settling times than this stays far from its terminal speed, and is a throw with some drag."""
FLUTTER_WEIGHT = 0.2
"""Sideways errors count this much against a fall, since the equation says nothing of fluttering and tumbling."""
LAWS = {1: "in proportion to speed", 2: "as the square of speed"}
PLAUSIBLE, DECISIVE = 2.0, 3.0
"""Standard errors. The exponent agrees with a law of drag within the first, and rules it out past the second."""


def settling_time(values: Values) -> Array:
    """The seconds in which the last of the difference from the terminal speed shrinks by the factor e."""
    return values["terminal_speed"] / (values["gravity"] * values["drag_exponent"])


class FallMeasuring(Measuring):
    roughness = 0.07  # light things flutter from side to side as they fall

    def oddity(self, values: Values, known: Known) -> float:
        return IMPLAUSIBLE * (known.duration < SETTLED * settling_time(values))

    def telling_errors(self, values: Values, errors: np.ndarray) -> np.ndarray:
        falls = np.sin(values["direction"]) > np.sin(STEEPEST)
        return errors * [FLUTTER_WEIGHT, 1] if falls else errors

    def revealed_after(self, values: Values) -> float:
        return float(SETTLED * settling_time(values))

    def derive(self, values: Values, known: Known) -> Mapping[str, Derived]:
        return {"drag_exponent": Derived(values["drag_exponent"], "", "drag that grows as this power of speed")}

    def remarks(self, found: Mapping[str, tuple[float, float]]) -> list[str]:
        exponent, stderr = found["drag_exponent"]
        (near, law), (far, _) = sorted((abs(exponent - power) / stderr, law) for power, law in LAWS.items())
        if near < PLAUSIBLE and far > DECISIVE:
            return [f"Drag grows {law}."]
        if near > DECISIVE:
            return ["Drag grows faster than speed, and more slowly than its square."]
        return ["The clip does not show whether drag grows as speed or as its square."]


class TerminalFall(Straight):
    """s'' = gravity · (1 − (2 − n) u − (n − 1) u |u|), where u = s' / terminal_speed and n is `drag_exponent`.

    Drag is in proportion to speed if n is 1, and to its square if n is 2. In between, it grows as the n-th power of
    speed near the terminal one. `gravity` is what is left after buoyancy. The closed form is exact while s' ≥ 0.
    """

    name = "terminal_fall"
    quantities = (
        Quantity("terminal_speed", "parameter", low=1e-6, lengths=1),
        Quantity("gravity", "parameter", low=1e-6, lengths=1),
        Quantity("drag_exponent", "parameter", low=1.0, high=2.0),
        Quantity("direction", "geometry", neutral=np.pi / 2),
        Quantity("x", "state", lengths=1),
        Quantity("y", "state", lengths=1),
        Quantity("speed", "state", neutral=0.0, lengths=1),
    )
    units: Mapping[str, str] = {"terminal_speed": "px/s"}
    measured_by = FallMeasuring

    def acceleration(self, xp: Any, values: Values, position: Array, velocity: Array) -> Array:
        v = along_time(values)
        share, exponent = velocity / v["terminal_speed"], v["drag_exponent"]
        return v["gravity"] * (1 - (2 - exponent) * share - (exponent - 1) * share * xp.abs(share))

    def trajectory(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        # The shortfall 1 − u obeys a logistic equation. `lost` is its integral if drag is in proportion to speed.
        v = along_time(values)
        settling, shortfall = settling_time(v), 1 - v["speed"] / v["terminal_speed"]
        lost = -shortfall * xp.expm1(-xp.maximum(times / settling, xp.zeros_like(times) - 30))
        bend = 1 - 1 / v["drag_exponent"] + 1e-6
        lost = -xp.log1p(-xp.clip(bend * lost, -np.inf, 0.999)) / bend
        return (v["terminal_speed"] * (times - settling * lost))[..., None]

    def priors(self, values: Values) -> dict[str, np.ndarray]:
        return {
            "tilt": tilt_prior(values["direction"] - np.pi / 2),
            "drag_exponent": (values["drag_exponent"] - USUAL_EXPONENT) / EXPONENT_SPREAD,
            "settling": np.log(settling_time(values) / USUAL_SETTLING_TIME) / SETTLING_SPREAD,
        }

    def guess(self, times: np.ndarray, positions: np.ndarray) -> Values:
        points, direction = positions[:, 0], line_direction(positions[:, 0])
        along = np.array([np.cos(direction), np.sin(direction)])
        if (points[-1] - points[0]) @ along < 0:
            direction, along = (direction + 1.5 * np.pi) % (2 * np.pi) - np.pi / 2, -along
        # Given the settling time, a fall against linear drag is linear in its other values.
        settling = np.ptp(times) * GUESSED_SETTLINGS
        coasted = -settling[:, None] * np.expm1(-times / settling[:, None])
        basis = np.stack(np.broadcast_arrays(1.0, coasted, times - coasted), axis=-1)
        middle = points.mean(axis=0)
        start, speed, terminal = regress(basis, (points - middle) @ along[:, None])[0][..., 0].T
        return {
            "terminal_speed": np.abs(terminal),
            "gravity": np.abs(terminal) / settling,
            "drag_exponent": 1.2,
            "direction": direction,
            "x": middle[0] + start * along[0],
            "y": middle[1] + start * along[1],
            "speed": speed,
        }

    def arrange(self, constants: Values, stage: Stage) -> Values:
        parameters = {name: constants[name] for name in ("terminal_speed", "gravity", "drag_exponent")}
        return {**parameters, "x": stage.width * constants["column"], "y": stage.object_height / 2}


SYSTEM = TerminalFall()
