"""Views: systems that leave the equation to another, and change only how it is seen."""

from typing import Any

import numpy as np

from harness.physics.measuring import Measuring
from harness.physics.system import Array, Quantity, System, Values, along_time

TRAITS = ("name", "quantities", "units", "objects", "rotates", "angular", "cue", "sensitive", "finer")


class View(System):
    """Leaves everything to an inner system."""

    def __init__(self, inner: System) -> None:
        self.inner = inner
        for trait in TRAITS:
            setattr(self, trait, getattr(inner, trait))

    def start(self, xp: Any, values: Values) -> tuple[Array, Array]:
        return self.inner.start(xp, values)

    def acceleration(self, xp: Any, values: Values, position: Array, velocity: Array) -> Array:
        return self.inner.acceleration(xp, values, position, velocity)

    def trajectory(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        return self.inner.trajectory(xp, values, times, substeps)

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        return self.inner.place(xp, values, coordinates)

    def coordinates(self, xp: Any, values: Values, positions: Array) -> Array:
        return self.inner.coordinates(xp, values, positions)

    def launch(self, xp: Any, values: Values, position: Array, velocity: Array) -> Values:
        return self.inner.launch(xp, values, position, velocity)

    def collide(self, xp: Any, values: Values, position: Array, velocity: Array) -> tuple[Array, Array]:
        return self.inner.collide(xp, values, position, velocity)

    def blind(self, width: int, height: int) -> Values:
        return self.inner.blind(width, height)

    def guess(self, times: np.ndarray, positions: np.ndarray) -> Values:
        return self.inner.guess(times, positions)

    def rate(self, values: Values) -> np.ndarray | float:
        return self.inner.rate(values)

    def period(self, values: Values) -> float | None:
        return self.inner.period(values)

    def priors(self, values: Values) -> dict[str, np.ndarray]:
        return self.inner.priors(values)

    def axis(self, values: Values) -> np.ndarray:
        return self.inner.axis(values)

    @property
    def measuring(self) -> Measuring:
        return self.inner.measuring

    def report(self, values: Values) -> dict[str, np.ndarray]:
        return self.inner.report(values)


def _moved(xp: Any, poses: Array, x: Array, y: Array) -> Array:
    return xp.concatenate([x[..., None], y[..., None], poses[..., 2:]], axis=-1)


class Rescaled(View):
    """A system in a picture that was cropped at `corner` and resized by `factor`. Its values keep their units."""

    def __init__(self, inner: System, corner: np.ndarray, factor: np.ndarray) -> None:
        super().__init__(inner)
        self.corner, self.factor = corner.tolist(), factor.tolist()

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        poses = self.inner.place(xp, values, coordinates)
        x, y = ((poses[..., axis] - self.corner[axis]) * self.factor[axis] for axis in range(2))
        return _moved(xp, poses, x, y)


class Slanted(View):
    """A system seen through a homography that leaves the point `centre` and the scale there alone.

    `recede_x` and `recede_y` say how fast the plane draws away along each axis, for each `reach` pixels.
    A circle also becomes an ellipse, so a system that turns has a `squeeze` of its width.
    """

    def __init__(self, inner: System, centre: np.ndarray, reach: float) -> None:
        super().__init__(inner)
        self.centre, self.reach = [float(value) for value in centre], float(reach)
        names = ["recede_x", "recede_y", *["squeeze"] * inner.rotates]
        self.quantities = (*inner.quantities, *(Quantity(name, "geometry", 0.0, -0.8, 0.8) for name in names))

    @classmethod
    def in_picture(cls, inner: System, width: int, height: int) -> Slanted:
        return cls(inner, np.array([width, height]) / 2, max(width, height))

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        poses, v = self.inner.place(xp, values, coordinates), along_time(along_time(values))
        x, y = poses[..., 0] - self.centre[0], poses[..., 1] - self.centre[1]
        depth = xp.clip(1 + (v["recede_x"] * x + v["recede_y"] * y) / self.reach, 0.05, np.inf)
        x = x * (1 - v.get("squeeze", 0.0))
        return _moved(xp, poses, self.centre[0] + x / depth, self.centre[1] + y / depth)
