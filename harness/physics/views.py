"""A system as another camera sees it: the same motion, placed differently in the picture."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from harness.physics.system import Array, Derived, Known, Quantity, Stage, System, Values, along_time


class View(System):
    """Leaves everything but `place` to an inner system."""

    def __init__(self, inner: System) -> None:
        self.inner, self.name, self.quantities, self.units = inner, inner.name, inner.quantities, inner.units
        self.rotates, self.roughness = inner.rotates, inner.roughness

    def start(self, xp: Any, values: Values) -> tuple[Array, Array]:
        return self.inner.start(xp, values)

    def acceleration(self, xp: Any, values: Values, position: Array, velocity: Array) -> Array:
        return self.inner.acceleration(xp, values, position, velocity)

    def trajectory(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        return self.inner.trajectory(xp, values, times, substeps)

    def guess(self, times: np.ndarray, positions: np.ndarray) -> Values:
        return self.inner.guess(times, positions)

    def arrange(self, constants: Values, stage: Stage) -> Values:
        return self.inner.arrange(constants, stage)

    def rate(self, values: Values) -> np.ndarray | float:
        return self.inner.rate(values)

    def period(self, values: Values) -> float | None:
        return self.inner.period(values)

    def objection(self, values: Values, extent: float) -> str:
        return self.inner.objection(values, extent)

    def revealed_after(self, values: Values) -> float:
        return self.inner.revealed_after(values)

    def report(self, values: Values) -> dict[str, np.ndarray]:
        return self.inner.report(values)

    def derive(self, values: Values, known: Known) -> Mapping[str, Derived]:
        return self.inner.derive(values, known)


class Rescaled(View):
    """A system in a picture that was cropped at `corner` and resized by `factor`. Its values keep their units."""

    def __init__(self, inner: System, corner: np.ndarray, factor: np.ndarray) -> None:
        super().__init__(inner)
        self.corner, self.factor = corner.tolist(), factor.tolist()

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        poses = self.inner.place(xp, values, coordinates)
        x, y = ((poses[..., axis] - self.corner[axis]) * self.factor[axis] for axis in range(2))
        return xp.stack([x, y, poses[..., 2]], axis=-1)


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

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        poses, v = self.inner.place(xp, values, coordinates), along_time(along_time(values))
        x, y = poses[..., 0] - self.centre[0], poses[..., 1] - self.centre[1]
        depth = xp.clip(1 + (v["recede_x"] * x + v["recede_y"] * y) / self.reach, 0.05, np.inf)
        x = x * (1 - v.get("squeeze", 0.0))
        return xp.stack([self.centre[0] + x / depth, self.centre[1] + y / depth, poses[..., 2]], axis=-1)

    def as_filmed(self, times: np.ndarray, points: np.ndarray) -> tuple[System, int]:
        inner, count = self.inner.as_filmed(times, points)
        return Slanted(inner, np.mean(points[:count], axis=0), self.reach), count
