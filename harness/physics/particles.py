"""What systems of several balls in a plane share."""

from abc import abstractmethod
from typing import Any

import numpy as np
import scipy

from harness.physics.system import Array, Quantity, System, Values


def state_names(objects: int) -> list[str]:
    """x1, y1, x2, ..., then velocity_x1, velocity_y1, ..."""
    return [f"{kind}{axis}{k + 1}" for kind in ("", "velocity_") for k in range(objects) for axis in "xy"]


def states(objects: int) -> tuple[Quantity, ...]:
    return tuple(Quantity(name, "state", lengths=1) for name in state_names(objects))


def heading(degrees: np.ndarray) -> np.ndarray:
    """Unit vectors (..., 2), clockwise from +x."""
    return np.stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], axis=-1)


class Particles(System):
    """Its coordinates are x and y of each ball in turn."""

    def start(self, xp: Any, values: Values) -> tuple[Array, Array]:
        state = xp.stack([values[name] for name in state_names(self.objects)], axis=-1)
        return state[..., : 2 * self.objects], state[..., 2 * self.objects :]

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        x, y = coordinates[..., 0::2], coordinates[..., 1::2]
        return xp.stack([x, y, xp.zeros_like(x)], axis=-1)

    def starting(self, positions: np.ndarray, velocities: np.ndarray) -> Values:
        """The state of balls at positions and velocities (..., K, 2)."""
        flat = (array.reshape(*array.shape[:-2], -1) for array in np.broadcast_arrays(positions, velocities))
        return self.launch(np, {}, *flat)


class Interacting(Particles):
    """Balls that pull on each other, with a strength that a regression on their accelerations can guess."""

    sensitive = True
    finer = 2

    @abstractmethod
    def constants(self, positions: np.ndarray, accelerations: np.ndarray) -> Values:
        """Candidate parameters, (C,) each, from positions and rough accelerations (T, K, 2)."""

    def guess(self, times: np.ndarray, positions: np.ndarray) -> Values:
        spline = scipy.interpolate.make_interp_spline(times, positions, k=3)
        constants = self.constants(positions[1:-1], spline(times[1:-1], 2))
        # A spline's slope is best between close neighbours. These motions run backwards as they run forwards.
        anchor = 1 + np.argmin((times[2:] - times[:-2])[:5].round(6))
        backwards = self.pack({**constants, **self.starting(positions[anchor], -spline(times[anchor], 1))})
        now, before = np.moveaxis(self.simulate(backwards, times[anchor] + np.array([0, 1e-4]))[..., :2], 1, 0)
        return {**constants, **self.starting(now, (now - before) / 1e-4)}
