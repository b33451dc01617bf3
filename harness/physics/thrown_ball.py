"""A ball in free flight."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from harness.physics.integrate import constant_acceleration
from harness.physics.regression import parabola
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
    pose,
)


class ThrownBall(System):
    """p'' = gravity · (sin tilt, cos tilt). `tilt` is 0 when gravity points down the picture."""

    name = "thrown_ball"
    quantities: tuple[Quantity, ...] = (
        Quantity("gravity", "parameter", low=1e-6, lengths=1),
        Quantity("tilt", "geometry", neutral=0.0),
        Quantity("x", "state", lengths=1),
        Quantity("y", "state", lengths=1),
        Quantity("velocity_x", "state", lengths=1),
        Quantity("velocity_y", "state", lengths=1),
    )
    units: Mapping[str, str] = {"gravity": "px/s²"}

    def start(self, xp: Any, values: Values) -> tuple[Array, Array]:
        position = xp.stack([values["x"], values["y"]], axis=-1)
        return position, xp.stack([values["velocity_x"], values["velocity_y"]], axis=-1)

    def down(self, xp: Any, values: Values) -> Array:
        """The unit vector of gravity, (..., 2)."""
        return xp.stack([xp.sin(values["tilt"]), xp.cos(values["tilt"])], axis=-1)

    def acceleration(self, xp: Any, values: Values, position: Array, velocity: Array) -> Array:
        return values["gravity"][..., None] * self.down(xp, values)

    def trajectory(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        return constant_acceleration(xp, self, values, times)

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        return pose(xp, coordinates[..., 0], coordinates[..., 1])

    def derive(self, values: Values, known: Known) -> Mapping[str, Derived]:
        return {} if known.scale else {"scale": Derived(values["gravity"] / STANDARD_GRAVITY, "px/m", ON_EARTH)}

    def guess(self, times: np.ndarray, positions: np.ndarray) -> Values:
        (x, y), (velocity_x, velocity_y), pull = parabola(times, positions[:, 0])
        start = {"x": x, "y": y, "velocity_x": velocity_x, "velocity_y": velocity_y}
        return {"gravity": np.hypot(*pull), "tilt": np.arctan2(*pull), **start}

    def arrange(self, constants: Values, stage: Stage) -> Values:
        angle = np.radians(constants["launch_angle"])
        return {
            "gravity": constants["gravity"],
            "x": stage.object_width / 2,
            "y": stage.height / 2,
            "velocity_x": constants["speed"] * np.cos(angle),
            "velocity_y": -constants["speed"] * np.sin(angle),
        }


SYSTEM = ThrownBall()
