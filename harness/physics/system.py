"""What a physical system defines.

Equations take the array module `xp` (NumPy, torch or `keras.ops`), so the generator and both models
run the same code. Lengths are in pixels, x right and y down; time is in seconds; angles are in radians.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from harness.physics.integrate import runge_kutta
from harness.physics.measuring import Measuring

READ = [0, 1, 3]
"""The columns of a pose that can be read off one frame: x, y and, if it has one, the prominence."""

Array = Any
Values = Mapping[str, Array]
"""A scene: one array for each of a system's quantities, all of one batch shape."""


@dataclass(frozen=True)
class Quantity:
    """One number of a scene. A fit holds it at `neutral`, if it has one, unless the track needs more.

    A quantity that is `always_fitted` only starts at its neutral value, and the system's `priors` keep it near that.
    Videos of one setup share parameters and geometry. Each has its own starting state and disturbances.
    `lengths` is the power of length in its unit: 1 for px and for px/s².
    """

    name: str
    role: Literal["parameter", "geometry", "state", "disturbance"]
    neutral: float | None = None
    low: float = -math.inf
    high: float = math.inf
    lengths: int = 0
    always_fitted: bool = False


class System(ABC):
    """A second-order equation of motion, and how its coordinates place objects in a picture.

    What only the generator needs is in `stage`, and what only `measure` needs is in `measuring`.
    """

    name: str
    quantities: tuple[Quantity, ...]
    units: Mapping[str, str]
    """The parameters that a video determines, with their units; `px` stands for the unit of length."""
    objects = 1
    rotates = False
    """Whether an object turns as it moves."""
    angular = False
    """Whether its one coordinate is an angle."""
    cue: Literal["size", "brightness"] | None = None
    """What shows the motion of an object that stays in place. Its poses then have a fourth column: see `drawing`."""
    sensitive = False
    """Whether a small error grows so fast that a fit has to take in the frames a few at a time."""
    finer = 1
    """How many times more Runge-Kutta steps it needs than a sinusoid of its `rate` does."""
    measured_by: type[Measuring] = Measuring

    @property
    def measuring(self) -> Measuring:
        return self.measured_by(self)

    @property
    def names(self) -> list[str]:
        return [quantity.name for quantity in self.quantities]

    @abstractmethod
    def start(self, xp: Any, values: Values) -> tuple[Array, Array]:
        """Coordinates and their velocities at time 0, each (..., D)."""

    @abstractmethod
    def acceleration(self, xp: Any, values: Values, position: Array, velocity: Array) -> Array:
        """The equation of motion, (..., D)."""

    @abstractmethod
    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        """Poses (..., T, K, 3) as x, y and clockwise turn, from coordinates (..., T, D)."""

    @abstractmethod
    def guess(self, times: np.ndarray, positions: np.ndarray) -> Values:
        """Candidate scenes for one track: times (T,) and positions (T, K, 2). Values broadcast to (C,)."""

    def rate(self, values: Values) -> np.ndarray | float:
        """The fastest angular frequency of the motion, which sets the integrator's step."""
        return 0.0

    def period(self, values: Values) -> float | None:
        """Seconds a cycle of one scene, if the motion repeats."""
        return None

    def priors(self, values: Values) -> dict[str, np.ndarray]:
        """How many standard deviations each optional quantity lies from what is physically likely."""
        return {}

    def axis(self, values: Values) -> np.ndarray:
        """The direction, clockwise from +x, along which its parameters' lengths lie. By default, that of gravity."""
        return np.pi / 2 - values.get("tilt", np.zeros_like(values[self.names[0]]))

    def with_drag(self) -> System:
        """The form of this system in which air or friction brakes the objects, if it has one."""
        return self

    def framed(self, width: int, height: int) -> System:
        """The form of this system for pictures of a size."""
        return self

    def blind(self, width: int, height: int) -> Values:
        """Geometry that someone might assume without looking at a video. See `recipes.blind_scene`."""
        return {}

    def coordinates(self, xp: Any, values: Values, positions: Array) -> Array:
        """The inverse of `place`: coordinates (..., T, D) of positions (..., T, K, 2)."""
        return xp.concatenate([positions[..., index, :] for index in range(self.objects)], axis=-1)

    def launch(self, xp: Any, values: Values, position: Array, velocity: Array) -> Values:
        """The inverse of `start`: the scene that starts at these coordinates and velocities, each (..., D)."""
        state = xp.concatenate([position, velocity], axis=-1)
        names = [quantity.name for quantity in self.quantities if quantity.role == "state"]
        return {**values, **{name: state[..., index] for index, name in enumerate(names)}}

    def renumber(self, parameters: Values, order: np.ndarray) -> Values:
        """One video's reported parameters, once its objects are taken in `order` (K,)."""
        return parameters

    def collide(self, xp: Any, values: Values, position: Array, velocity: Array) -> tuple[Array, Array]:
        """The impact rule of fixed-step integration, applied after each step."""
        return position, velocity

    def trajectory(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        """Coordinates (..., T, D) at times (..., T). A system with a closed form overrides this."""
        return runge_kutta(xp, self, values, times, substeps)

    def poses(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        """Poses (..., T, K, 3). Frameworks must give `substeps`; NumPy works it out from `rate`."""
        return self.place(xp, values, self.trajectory(xp, values, times, substeps))

    def report(self, values: Values) -> dict[str, np.ndarray]:
        """The parameters named in `units`."""
        return {name: np.asarray(values[name]) for name in self.units}

    def unpack(self, vectors: Array) -> dict[str, Array]:
        """Named values from (..., P)."""
        return {name: vectors[..., index] for index, name in enumerate(self.names)}

    def pack(self, values: Values) -> np.ndarray:
        """(..., P) from named values; one that is left out takes its neutral value."""
        columns = [values[q.name] if q.neutral is None else values.get(q.name, q.neutral) for q in self.quantities]
        return np.stack(np.broadcast_arrays(*columns), axis=-1).astype(float)

    def simulate(self, vectors: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Poses (..., T, K, 3) of packed scenes (..., P), in NumPy."""
        return self.poses(np, self.unpack(vectors), times)

    def points(self, scene: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The path (T, 2K) of one packed scene, as x and y of each object in turn."""
        return self.simulate(scene, times)[..., :2].reshape(len(times), -1)


def pose(xp: Any, x: Array, y: Array, turn: Array = 0.0) -> Array:
    """The poses (..., T, 1, 3) of a lone object."""
    return xp.stack([x, y, turn + xp.zeros_like(x)], axis=-1)[..., None, :]


def dot(first: Array, second: Array) -> Array:
    """The scalar product (..., 1) of vectors (..., 2)."""
    return first[..., :1] * second[..., :1] + first[..., 1:] * second[..., 1:]


def along_line(xp: Any, positions: Array, x: Array, y: Array, direction: Array) -> Array:
    """How far (..., T, 1) a lone object's positions (..., T, 1, 2) lie from (x, y) along a direction."""
    return ((positions[..., 0, 0] - x) * xp.cos(direction) + (positions[..., 0, 1] - y) * xp.sin(direction))[..., None]


def along_time(values: Values) -> dict[str, Array]:
    """The values with a last axis of one, to broadcast against times or coordinates."""
    return {name: value[..., None] for name, value in values.items()}
