"""The ways in which a filmed object strays from its equation. Each is a view that goes inside a `Pinhole`."""

from typing import Any

import numpy as np

from harness.physics.camera import NEAREST, Pinhole, system_of_scene
from harness.physics.system import Array, Quantity, System, Values, along_time
from harness.physics.views import View

AMPLITUDES = ("wobble_cos_x", "wobble_cos_y", "wobble_sin_x", "wobble_sin_y")
AIM_SPREAD = np.radians(14)
"""People aim a throw across the view about as well as they aim a camera at it."""
STEEP = 2.0
"""Upward over sideways speed. The depth of a flatter throw is left to the camera's yaw."""


class Wobbling(View):
    """Adds cos · cos(rate · t) + sin · sin(rate · t) to each position. Both vectors are about `usual` long.

    A ball whose weight is off its centre circles about its path as it spins. A weight on a spring swings sideways.
    """

    def __init__(self, inner: System, usual: float = np.inf) -> None:
        super().__init__(inner)
        self.usual = usual
        amplitudes = (Quantity(name, "disturbance", neutral=0.0, lengths=1) for name in AMPLITUDES)
        self.quantities = (*inner.quantities, Quantity("wobble_rate", "disturbance", neutral=0.0), *amplitudes)

    def trajectory(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        v = along_time(values)
        cos, sin = xp.cos(v["wobble_rate"] * times), xp.sin(v["wobble_rate"] * times)
        offset = xp.stack([v[f"wobble_cos_{axis}"] * cos + v[f"wobble_sin_{axis}"] * sin for axis in "xy"], axis=-1)
        return xp.concatenate([self.inner.trajectory(xp, values, times, substeps), offset], axis=-1)

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        poses = self.inner.place(xp, values, coordinates[..., :-2])
        return xp.concatenate([poses[..., :2] + coordinates[..., None, -2:], poses[..., 2:]], axis=-1)

    def priors(self, values: Values) -> dict[str, np.ndarray]:
        size = np.sqrt(sum(values[name] ** 2 for name in AMPLITUDES) + 1e-12)
        return self.inner.priors(values) | {"wobble": size / self.usual}


def steep_speed(xp: Any, values: Values) -> Array:
    """By how much a throw's upward speed exceeds that of a throw which is just `STEEP`."""
    return xp.clip(-values["velocity_y"] - STEEP * xp.abs(values["velocity_x"]), 0, np.inf)


def distance_share(xp: Any, values: Values, times: Array) -> Array:
    """An object's distance from the camera at times (..., T), over that of its plane. It is 1 without an `aim`."""
    if "aim" not in values:
        return xp.ones_like(times)
    v = along_time(values)
    return xp.clip(1 - v["aim"] * steep_speed(xp, v) * times / v["focal"], NEAREST, np.inf)


class Approaching(View):
    """A steep throw that leans towards the camera by the angle `aim`, and so comes nearer at a steady speed."""

    def __init__(self, inner: System) -> None:
        super().__init__(inner)
        self.quantities = (*inner.quantities, Quantity("aim", "disturbance", neutral=0.0, always_fitted=True))

    def trajectory(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        distance = distance_share(xp, values, times)
        return xp.concatenate([self.inner.trajectory(xp, values, times, substeps), distance[..., None]], axis=-1)

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        poses, distance = self.inner.place(xp, values, coordinates[..., :-1]), coordinates[..., None, -1:]
        centre = xp.stack([values["centre_x"], values["centre_y"]], axis=-1)[..., None, None, :]
        positions = centre + (poses[..., :2] - centre) / distance
        return xp.concatenate([positions, poses[..., 2:]], axis=-1)

    def priors(self, values: Values) -> dict[str, np.ndarray]:
        return self.inner.priors(values) | {"aim": values["aim"] / AIM_SPREAD}


def system_with_strays(system: System, scene: Values) -> System:
    """As `system_of_scene`, but also with the strays that the scene names."""
    view = system_of_scene(system, scene)
    if not isinstance(view, Pinhole):
        return view
    inner = Approaching(view.inner) if "aim" in scene else view.inner
    return Pinhole(Wobbling(inner) if "wobble_rate" in scene else inner, view.camera)
