"""A ball that bounces on a floor, with each impact at its exact time."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from harness.errors import Refusal
from harness.physics.arcs import find_arcs
from harness.physics.regression import regress
from harness.physics.system import Array, Quantity, Stage, System, Values, along_time, dot
from harness.physics.thrown_ball import ThrownBall

CANDIDATES = 8192
GUESS_POINTS = 96


def rebounds(xp: Any, since: Array, arrival: Array, flight: Array, elasticity: Array) -> Array:
    """Height over gravity, `since` seconds after a first impact at the speed `arrival` times gravity.

    Flights last `flight` · elasticityⁿ, a geometric series, so the flight that holds a time has a closed
    form. Past the series' sum the ball is at rest. Before the impact the ball is on its way down.
    """
    log_elasticity = xp.log(xp.clip(elasticity, 1e-6, 1 - 1e-7))
    loss = -xp.expm1(log_elasticity)
    spent = xp.clip(since * loss / flight, 0.0, 1 - 1e-6)
    impacts = xp.floor(xp.log1p(-spent) / log_elasticity)
    airborne = since + flight * xp.expm1(impacts * log_elasticity) / loss
    bouncing = xp.clip(airborne * (flight * xp.exp(impacts * log_elasticity) - airborne) / 2, 0.0, np.inf)
    return xp.where(since < 0, -since * (arrival + since / 2), bouncing)


class BouncingBall(ThrownBall):
    """Free flight; at the floor the speed along gravity turns round and is multiplied by `elasticity`.

    `floor` is the coordinate, along gravity, of the ball's centre at an impact. It moves at `floor_drift`
    in the picture when the ball travels towards or away from the camera. A real ball's first
    impact is its hardest, and loses the further share `first_loss` of its speed. Spin changes its sideways
    speed by `first_kick` there, and by `second_kick` at the next.
    """

    name = "bouncing_ball"
    quantities = (
        Quantity("gravity", "parameter", low=1e-6, lengths=1),
        Quantity("elasticity", "parameter", low=0.01, high=1.0),
        Quantity("floor", "geometry", lengths=1),
        Quantity("tilt", "geometry", neutral=0.0),
        Quantity("x", "state", lengths=1),
        Quantity("y", "state", lengths=1),
        Quantity("velocity_x", "state", neutral=0.0, lengths=1),
        Quantity("velocity_y", "state", neutral=0.0, lengths=1),
        Quantity("floor_drift", "disturbance", neutral=0.0, lengths=1),
        Quantity("first_loss", "disturbance", neutral=0.0, low=0.0, high=0.5),
        Quantity("first_kick", "disturbance", neutral=0.0, lengths=1),
        Quantity("second_kick", "disturbance", neutral=0.0, lengths=1),
    )
    units: Mapping[str, str] = {"gravity": "px/s²", "elasticity": ""}
    repeats_flight = True

    def first_impact(self, xp: Any, values: Values) -> tuple[Array, Array]:
        """The time of the first impact, and the ball's speed there over gravity."""
        sin, cos = xp.sin(values["tilt"]), xp.cos(values["tilt"])
        height = values["floor"] - values["x"] * sin - values["y"] * cos
        rising = values["floor_drift"] - values["velocity_x"] * sin - values["velocity_y"] * cos
        speed = xp.sqrt(xp.clip(rising**2 + 2 * values["gravity"] * height, 1e-12, np.inf))
        return (rising + speed) / values["gravity"], speed / values["gravity"]

    def trajectory(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        v = along_time(values)
        impact, arrival = self.first_impact(xp, v)
        flight = 2 * arrival * xp.clip(v["elasticity"], 1e-6, 1.0) * (1 - v["first_loss"])
        height = v["gravity"] * rebounds(xp, times - impact, arrival, flight, v["elasticity"])
        sin, cos = xp.sin(v["tilt"]), xp.cos(v["tilt"])
        down = v["floor"] + v["floor_drift"] * times - height
        across = (v["x"] + v["velocity_x"] * times) * cos - (v["y"] + v["velocity_y"] * times) * sin
        for kick, when in ((v["first_kick"], impact), (v["second_kick"], impact + flight)):
            across = across + kick * xp.clip(times - when, 0.0, np.inf)
        return xp.stack([across * cos + down * sin, down * cos - across * sin], axis=-1)

    def as_filmed(self, times: np.ndarray, points: np.ndarray) -> tuple[System, int]:
        return find_arcs(times, points)

    def blind(self, width: int, height: int) -> Values:
        return {"floor": height}

    def collide(self, xp: Any, values: Values, position: Array, velocity: Array) -> tuple[Array, Array]:
        down, v = self.down(xp, values), along_time(values)
        depth = xp.clip(dot(position, down) - v["floor"], 0.0, np.inf)
        rebound = xp.where(depth > 0, (1 + v["elasticity"]) * xp.clip(dot(velocity, down), 0.0, np.inf), 0.0)
        return position - depth * down, velocity - rebound * down

    def guess(self, times: np.ndarray, positions: np.ndarray) -> Values:
        # Given the first impact, the next flight and the elasticity, the rest is linear.
        rows = np.unique(np.linspace(0, len(times) - 1, GUESS_POINTS).astype(int))
        times, points = times[rows], positions[rows, 0]
        early, longer, elasticity = np.random.default_rng(0).random((3, CANDIDATES))
        elasticity = 0.15 + 0.85 * np.sqrt(elasticity)
        shortest = np.median(np.diff(times))
        flight = shortest * (2.5 * times[-1] / shortest) ** longer
        arrival = flight / elasticity / 2
        impact = early * np.minimum(2 * arrival, times[-1])
        height = rebounds(np, times - impact[:, None], arrival[:, None], flight[:, None], elasticity[:, None])
        coefficients, errors = regress(np.stack(np.broadcast_arrays(1.0, times, -height), axis=-1), points)
        best = np.argsort(errors)[: CANDIDATES // 64]
        origin, drift, pull = coefficients[best].swapaxes(0, 1)
        impact, arrival = impact[best, None], arrival[best, None]
        tilt = np.arctan2(*pull.T)
        down = self.down(np, {"tilt": tilt})
        start = origin - pull * impact * (arrival - impact / 2)
        velocity = drift + pull * (arrival - impact)
        return {
            "gravity": np.hypot(*pull.T),
            "elasticity": elasticity[best],
            "floor": (origin * down).sum(-1),
            "floor_drift": (drift * down).sum(-1),
            "tilt": tilt,
            **dict(zip(("x", "y", "velocity_x", "velocity_y"), [*start.T, *velocity.T], strict=True)),
        }

    def arrange(self, constants: Values, stage: Stage) -> Values:
        if np.any(constants["drop"] < 0):
            raise Refusal("experiment.constants.drop must not be negative: the ball would start under the floor.")
        floor = stage.height - stage.object_height / 2
        return {
            "gravity": constants["gravity"],
            "elasticity": constants["elasticity"],
            "floor": floor,
            "x": stage.width * constants["column"],
            "y": floor - (stage.height - stage.object_height) * constants["drop"],
            "velocity_x": constants["sideways_speed"],
        }


SYSTEM = BouncingBall()
