"""Two smooth balls that hit each other once."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from harness.physics.coasting import coast
from harness.physics.flight import rotated
from harness.physics.measuring import Derived, Known, Measuring
from harness.physics.particles import Particles, heading, states
from harness.physics.regression import regress
from harness.physics.stage import Stage
from harness.physics.system import Array, Quantity, System, Values, along_time, dot

MOMENTS = 64
"""How many moments of impact the guesses try."""
IMPACT_ROUNDS = 5
"""Newton steps towards the moment at which slowing balls touch."""
DAMPING_SPREAD, DRY_FRICTION_SPREAD = 0.5, 1.0
"""The usual damping, and the usual dry friction over the balls' starting speed. Both are in 1/s."""
REVEALING = 1.4
"""The masses and the elasticity have shown after this multiple of the time until the impact."""
LEAST_KICK = 0.02
"""The share of their relative speed by which an impact must change the velocity of each object."""
EQUAL_SPEEDS = 0.8
"""If the slower object has more than this share of the other's speed, a user cannot see which is the faster."""
DEFLECTION_SPREAD = 0.15
"""Radians. Friction between two pucks turns their impulse by about this much."""


def _gap(state: Array) -> Array:
    """Ball 2's position or velocity less ball 1's, (..., 2), from those of both (..., 4)."""
    return state[..., 2:] - state[..., :2]


def _time_to_touch(xp: Any, values: Values, position: Array, velocity: Array) -> Array:
    """Seconds (..., 1) until balls that keep their velocities touch or, if they miss, are closest."""
    apart, parting = _gap(position), _gap(velocity)
    a, b = dot(parting, parting) + 1e-12, dot(apart, parting)
    discriminant = b * b - a * (dot(apart, apart) - values["contact"][..., None] ** 2)
    return -(b + xp.sqrt(xp.clip(discriminant, 1e-18, np.inf))) / a


class CollisionMeasuring(Measuring):
    def form_for(self, times: np.ndarray, points: np.ndarray) -> tuple[System, int]:
        return self.system.with_drag(), len(times)

    def is_misnumbered(self, values: Values) -> bool:
        """Object 1 is the faster just before the impact. Both are at one place then, so perspective favours neither."""
        first, second = np.linalg.norm(BrakedCollision().impact_of(values)[1][0], axis=-1)
        return bool(second > first)

    def impacts(self, values: Values) -> np.ndarray:
        return BrakedCollision().impact_of(values)[0]

    def revealed_after(self, values: Values) -> float:
        return REVEALING * self.impacts(values).item()

    def objection(self, values: Values, extent: float) -> str:
        before, after = BrakedCollision().impact_of(values)[1]
        changes = np.linalg.norm(after - before, axis=-1)
        if changes.min() < LEAST_KICK * np.linalg.norm(before[1] - before[0]):
            return "the two objects do not both change their velocity at one moment"
        return ""

    def derive(self, values: Values, known: Known) -> Mapping[str, Derived]:
        velocities = dict(zip(("before", "after"), BrakedCollision().impact_of(values)[1], strict=True))
        before, after = ([1, values["mass_ratio"]] @ (each**2).sum(axis=-1) for each in velocities.values())
        derived = {"energy_kept": Derived(after / before, "", "no energy of spin", may_be_zero=True)}
        for ball, (when, each) in itertools.product(range(2), velocities.items()):
            for axis, component in zip("xy", each[ball], strict=True):
                derived[f"velocity_{axis}{ball + 1}_{when}"] = Derived(component, "px/s", may_be_zero=True)
        return derived

    def remarks(self, found: Mapping[str, tuple[float, float]]) -> list[str]:
        speeds = [
            np.hypot(found[f"velocity_x{ball}_before"][0], found[f"velocity_y{ball}_before"][0]) for ball in (1, 2)
        ]
        if min(speeds) < EQUAL_SPEEDS * max(speeds):
            return []
        return [
            "Both objects arrive about equally fast, so check which one is object 1. "
            "mass_ratio is the mass of object 2 over that of object 1."
        ]


class Collision(Particles):
    """Straight flight until the centres are `contact` apart. There the closing speed along the line of centres turns
    round and is multiplied by `elasticity`, and momentum is kept. `mass_ratio` is ball 2's mass over ball 1's.
    """

    name = "collision"
    objects = 2
    quantities: tuple[Quantity, ...] = (
        Quantity("mass_ratio", "parameter", low=0.01, high=100.0),
        Quantity("elasticity", "parameter", low=0.0, high=1.0),
        Quantity("contact", "geometry", low=0.1, lengths=1),
        *states(2),
    )
    units: Mapping[str, str] = {"mass_ratio": "", "elasticity": ""}
    measured_by = CollisionMeasuring

    def with_drag(self) -> System:
        return BrakedCollision()

    def acceleration(self, xp: Any, values: Values, position: Array, velocity: Array) -> Array:
        return xp.zeros_like(position)

    def kick(self, xp: Any, values: Values, apart: Array, parting: Array) -> Array:
        """The change (..., 4) of both velocities when balls that are `apart` touch; none if they are not closing."""
        ratio, elasticity = values["mass_ratio"][..., None], values["elasticity"][..., None]
        closing = xp.clip(-dot(parting, apart), 0.0, np.inf) / (dot(apart, apart) + 1e-12)
        second = (1 + elasticity) / (1 + ratio) * closing * apart
        return xp.concatenate([-ratio * second, second], axis=-1)

    def trajectory(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        position, velocity = self.start(xp, values)
        apart, parting, impact = _gap(position), _gap(velocity), _time_to_touch(xp, values, position, velocity)
        kick = xp.where(dot(apart, parting) < 0, self.kick(xp, values, apart + impact * parting, parting), 0.0)
        since = xp.clip(times - impact, 0.0, np.inf)[..., None]
        return position[..., None, :] + velocity[..., None, :] * times[..., None] + kick[..., None, :] * since

    def collide(self, xp: Any, values: Values, position: Array, velocity: Array) -> tuple[Array, Array]:
        apart, parting = _gap(position), _gap(velocity)
        touching = dot(apart, apart) < values["contact"][..., None] ** 2
        return position, xp.where(touching, velocity + self.kick(xp, values, apart, parting), velocity)

    def blind(self, width: int, height: int) -> Values:
        return {"contact": width / 8}

    def renumber(self, parameters: Values, order: np.ndarray) -> Values:
        swapped = order[0] == 1
        return {name: 1 / value if swapped and name == "mass_ratio" else value for name, value in parameters.items()}

    def guess(self, times: np.ndarray, positions: np.ndarray) -> Values:
        # Given the moment of impact, the paths are linear.
        impact = np.linspace(times[0], times[-1], MOMENTS + 2)[1:-1, None]
        basis = np.stack(np.broadcast_arrays(1.0, times, np.clip(times - impact, 0, None)), axis=-1)
        position, velocity, kick = regress(basis, positions.reshape(len(times), 4))[0].swapaxes(0, 1)
        parting = _gap(velocity)
        apart = _gap(position) + impact * parting
        first, second, closing = (np.abs(dot(one, apart)[:, 0]) + 1e-9 for one in (kick[:, :2], kick[:, 2:], parting))
        constants = {"mass_ratio": first / second, "elasticity": (first + second) / closing - 1}
        return {**constants, "contact": np.hypot(*apart.T), **self.launch(np, {}, position, velocity)}

    def arrange(self, constants: Values, stage: Stage) -> Values:
        # The balls are set touching in the middle, and run backwards from there.
        bearing = constants["bearing"]
        half = stage.object_width / 2 * heading(bearing)
        touching = np.array([stage.width, stage.height]) / 2 + np.stack([-half, half], axis=1)
        headings = heading(np.stack([bearing + constants["aim1"], bearing + 180 + constants["aim2"]], axis=-1))
        velocities = np.stack([constants["speed1"], constants["speed2"]], axis=-1)[..., None] * headings
        state = self.starting(touching - velocities * constants["impact_time"][:, None, None], velocities)
        return {name: constants[name] for name in self.units} | {"contact": stage.object_width, **state}


class BrakedCollision(Collision):
    """Both balls also slow by `damping` and `dry_friction`, as in `coasting`. The impulse is turned by `deflection`
    from the line of centres, as it is between rough pucks, or between carts whose tracked points are not level.
    """

    quantities = (
        *Collision.quantities,
        Quantity("damping", "parameter", neutral=0.0, low=0.0, always_fitted=True),
        Quantity("dry_friction", "parameter", neutral=0.0, low=0.0, lengths=1, always_fitted=True),
        Quantity("deflection", "disturbance", neutral=0.0, low=-1.0, high=1.0),
    )

    def priors(self, values: Values) -> dict[str, np.ndarray]:
        speed = np.linalg.norm(self.start(np, values)[1], axis=-1) + 1e-9
        return {
            "damping": values["damping"] / DAMPING_SPREAD,
            "dry_friction": values["dry_friction"] / (DRY_FRICTION_SPREAD * speed),
            "deflection": values["deflection"] / DEFLECTION_SPREAD,
        }

    def kick(self, xp: Any, values: Values, apart: Array, parting: Array) -> Array:
        x, y = rotated(xp, xp.moveaxis(apart, -1, 0), values["deflection"])
        return super().kick(xp, values, xp.stack([x, y], axis=-1), parting)

    def acceleration(self, xp: Any, values: Values, position: Array, velocity: Array) -> Array:
        return -(values["damping"][..., None] + values["dry_friction"][..., None] / _speeds(xp, velocity)) * velocity

    def _coasted(
        self, xp: Any, values: Values, position: Array, velocity: Array, duration: Array
    ) -> tuple[Array, Array]:
        """The positions and velocities (..., 4) after a duration (..., 1) without an impact."""
        speeds = _speeds(xp, velocity)
        distances, left = coast(xp, speeds, values["damping"][..., None], values["dry_friction"][..., None], duration)
        return position + distances * velocity / speeds, left * velocity / speeds

    def _impact(self, xp: Any, values: Values) -> tuple[Array, Array, Array, Array]:
        """Its time (..., 1), the positions there, and the velocities just before and just after, (..., 4) each."""
        start = position, velocity = self.start(xp, values)
        time = xp.zeros_like(position[..., :1])
        for _ in range(IMPACT_ROUNDS):
            closing = dot(_gap(position), _gap(velocity)) < -1e-6
            time = time + xp.where(closing, _time_to_touch(xp, values, position, velocity), 0.0)
            position, velocity = self._coasted(xp, values, *start, time)
        return time, position, velocity, velocity + self.kick(xp, values, _gap(position), _gap(velocity))

    def impact_of(self, values: Values) -> tuple[np.ndarray, np.ndarray]:
        """One scene's time of impact (1,), and its velocities (2, K, 2) before and after. It need have no friction."""
        time, _, *velocities = self._impact(np, self.unpack(self.pack(values)))
        return time, np.reshape(velocities, (2, 2, 2))

    def trajectory(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        v, times = along_time(values), times[..., None]
        impact, position, _, velocity = self._impact(xp, v)
        before = self._coasted(xp, v, *self.start(xp, v), times)[0]
        return xp.where(times < impact, before, self._coasted(xp, v, position, velocity, times - impact)[0])


def _speeds(xp: Any, velocity: Array) -> Array:
    """Each ball's speed, once for each of its two coordinates, (..., 4)."""
    first, second = (xp.sqrt(dot(one, one) + 1e-12) for one in (velocity[..., :2], velocity[..., 2:]))
    return xp.concatenate([first, first, second, second], axis=-1)


SYSTEM = Collision()
