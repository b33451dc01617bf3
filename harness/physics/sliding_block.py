"""A block on a slope."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from harness.errors import Refusal
from harness.physics.integrate import constant_acceleration
from harness.physics.regression import line_direction, parabola
from harness.physics.system import (
    ON_EARTH,
    STANDARD_GRAVITY,
    Array,
    Derived,
    Known,
    Quantity,
    Stage,
    System,
    Values,
    along_line,
    along_time,
    pose,
)


class SlidingBlock(System):
    """s'' = acceleration, along the line through (x, y) at `direction`, clockwise from +x.

    A video shows only the product g (sin α − μ cos α), so that is the parameter. It is negative for a
    block that slides to the left.
    """

    name = "sliding_block"
    quantities = (
        Quantity("acceleration", "parameter", lengths=1),
        Quantity("direction", "geometry", neutral=0.0),
        Quantity("x", "state", lengths=1),
        Quantity("y", "state", lengths=1),
        Quantity("speed", "state", neutral=0.0, lengths=1),
    )
    units: Mapping[str, str] = {"acceleration": "px/s²", "inclination": "°"}

    def start(self, xp: Any, values: Values) -> tuple[Array, Array]:
        speed = values["speed"][..., None]
        return xp.zeros_like(speed), speed

    def acceleration(self, xp: Any, values: Values, position: Array, velocity: Array) -> Array:
        return values["acceleration"][..., None]

    def trajectory(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        return constant_acceleration(xp, self, values, times)

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        v, distance = along_time(values), coordinates[..., 0]
        x, y = v["x"] + distance * xp.cos(v["direction"]), v["y"] + distance * xp.sin(v["direction"])
        return pose(xp, x, y, v["direction"])

    def coordinates(self, xp: Any, values: Values, positions: Array) -> Array:
        v = along_time(values)
        return along_line(xp, positions, v["x"], v["y"], v["direction"])

    def launch(self, xp: Any, values: Values, position: Array, velocity: Array) -> Values:
        there = self.place(xp, values, position[..., None, :])[..., 0, 0, :]
        return {**values, "x": there[..., 0], "y": there[..., 1], "speed": velocity[..., 0]}

    def blind(self, width: int, height: int) -> Values:
        return {"x": width / 2, "y": height / 2}

    def report(self, values: Values) -> dict[str, np.ndarray]:
        inclination = np.degrees(np.arcsin(np.abs(np.sin(values["direction"]))))
        return {"acceleration": np.abs(values["acceleration"]), "inclination": inclination}

    def derive(self, values: Values, known: Known) -> Mapping[str, Derived]:
        if not known.scale:
            return {}
        found = self.report(values)
        slope, pull = np.radians(found["inclination"]), found["acceleration"] / known.scale / STANDARD_GRAVITY
        assumes = f"{ON_EARTH}, a level camera, and a block that slides down"
        return {"friction": Derived((np.sin(slope) - pull) / np.cos(slope), "", assumes)}

    def guess(self, times: np.ndarray, positions: np.ndarray) -> Values:
        direction = line_direction(positions[:, 0])
        (x, y), velocity, pull = parabola(times, positions[:, 0])
        along = np.array([np.cos(direction), np.sin(direction)])
        return {
            "acceleration": pull @ along,
            "direction": direction,
            "x": x,
            "y": y,
            "speed": velocity @ along,
        }

    def arrange(self, constants: Values, stage: Stage) -> Values:
        slope = np.radians(constants["slope"])
        acceleration = constants["gravity"] * (np.sin(slope) - constants["friction"] * np.cos(slope))
        if np.any(acceleration <= 0) or np.any(constants["friction"] < 0):
            raise Refusal("experiment.constants: the block slides only if 0 ≤ friction < tan(slope)")
        side = np.where(constants["leftwards"] > 0.5, -1.0, 1.0)
        drawn = np.where(constants["inclined"] > 0.5, slope, 0.0)
        offset = (stage.width - stage.object_width) * (constants["start"] - 0.5)
        return {
            "acceleration": side * acceleration,
            "direction": side * drawn,
            "x": stage.width / 2 + side * offset * np.cos(drawn),
            "y": (stage.height + stage.object_height) / 2 + offset * np.sin(drawn),
        }


SYSTEM = SlidingBlock()
