"""Two point masses on light rods, the second hung from the first."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy

from harness.physics.measuring import ON_EARTH, STANDARD_GRAVITY, Derived, Known, SwingMeasuring
from harness.physics.priors import damping_prior, tilt_prior
from harness.physics.regression import circle_centre
from harness.physics.stage import Stage
from harness.physics.system import Array, Quantity, System, Values, along_time

MASS_RATIOS = np.array([0.15, 0.5, 1.0, 2.5])
GRAVITY_FACTORS = np.array([0.8, 1.0, 1.25])
"""The guesses try each mass ratio with each of these multiples of the gravity that the accelerations suggest."""
MOST_FORESHORTENING = 1.5
"""The factor by which perspective may change the length of the lower rod in the picture."""
LEAST_FREEDOM = 0.02
"""The share of one ball's motion that the other's must leave unexplained. With less, both lie on one rigid body."""


def mode_periods(values: Values) -> np.ndarray:
    """The periods (2,) of one scene's two kinds of small swing: with the rods together, and against each other."""
    upper, masses = values["g_over_l"], 1 + values["mass_ratio"]
    lower = upper * values["length"] / values["lower_length"]
    total, product = masses * (upper + lower), masses * upper * lower
    return 2 * np.pi / np.sqrt((total + np.array([-1, 1]) * np.sqrt(total**2 - 4 * product)) / 2)


def _has_joint(points: np.ndarray) -> bool:
    """Whether the second of two paths (T, 4) is more than a turned and stretched copy of the first."""
    offsets = points - points.mean(axis=0)
    first, second = offsets[:, :2], offsets[:, 2:]
    unexplained = second - first @ np.linalg.lstsq(first, second)[0]
    return bool(np.linalg.norm(unexplained) > LEAST_FREEDOM * np.linalg.norm(second))


class DoublePendulumMeasuring(SwingMeasuring):
    roughness = 0.04  # real rods have mass, and real damping is not linear

    def may_fit(self, points: np.ndarray) -> bool:
        shortest, longest = np.quantile(np.linalg.norm(points[:, 2:] - points[:, :2], axis=1), [0.2, 0.8])
        return super().may_fit(points) and bool(longest < MOST_FORESHORTENING * shortest) and _has_joint(points)

    def derive(self, values: Values, known: Known) -> Mapping[str, Derived]:
        upper, ratio = values["g_over_l"], values["lower_length"] / values["length"]
        slow, fast = mode_periods(values)
        derived = {
            "lower_g_over_l": Derived(upper / ratio, "1/s²"),
            "slow_period": Derived(slow, "s", "small swings"),
            "fast_period": Derived(fast, "s", "small swings"),
        }
        length, assumes = (known.length, "the given length") if known.length else (STANDARD_GRAVITY / upper, ON_EARTH)
        derived |= {"length": Derived(length, "m", assumes), "lower_length": Derived(length * ratio, "m", assumes)}
        if known.length:
            derived["gravity"] = Derived(upper * known.length, "m/s²", assumes)
        elif known.scale:
            derived["gravity"] = Derived(upper * values["length"] / known.scale, "m/s²", "the given scale")
        return derived


class DoublePendulum(System):
    """With Δ = θ₁ − θ₂, r = lower_length / length, and the lower ball's share of the mass μ:

        θ₁'' + μ r (θ₂'' cos Δ + θ₂'² sin Δ) + g_over_l · sin θ₁ = 0
        r θ₂'' + θ₁'' cos Δ − θ₁'² sin Δ + g_over_l · sin θ₂ = 0

    Each angle is also slowed by `damping` times its rate. `g_over_l` is that of the upper rod, and `mass_ratio` is the
    lower ball's mass over the upper one's. `lower_first` is 1 if a tracker has numbered the lower ball first, else 0.
    """

    name = "double_pendulum"
    objects = 2
    quantities = (
        Quantity("g_over_l", "parameter", low=1e-6),
        Quantity("mass_ratio", "parameter", low=0.01, high=20.0),
        Quantity("damping", "parameter", neutral=0.0, low=0.0),
        Quantity("pivot_x", "geometry", lengths=1),
        Quantity("pivot_y", "geometry", lengths=1),
        Quantity("length", "geometry", low=1.0, lengths=1),
        Quantity("lower_length", "geometry", low=1.0, lengths=1),
        Quantity("tilt", "geometry", neutral=0.0),
        Quantity("lower_first", "geometry", low=0.0, high=1.0),
        *(Quantity(name, "state") for name in ("angle1", "angle2", "angular_velocity1", "angular_velocity2")),
    )
    units: Mapping[str, str] = {"g_over_l": "1/s²", "mass_ratio": "", "damping": "1/s"}
    rotates = sensitive = True
    measured_by = DoublePendulumMeasuring

    def start(self, xp: Any, values: Values) -> tuple[Array, Array]:
        angles = xp.stack([values["angle1"], values["angle2"]], axis=-1)
        return angles, xp.stack([values["angular_velocity1"], values["angular_velocity2"]], axis=-1)

    def acceleration(self, xp: Any, values: Values, position: Array, velocity: Array) -> Array:
        share, ratio = values["mass_ratio"] / (1 + values["mass_ratio"]), values["lower_length"] / values["length"]
        between = position[..., 0] - position[..., 1]
        cos, sin = xp.cos(between), xp.sin(between)
        # The terms of the two equations that hold no second derivative.
        upper = values["g_over_l"] * xp.sin(position[..., 0]) + share * ratio * velocity[..., 1] ** 2 * sin
        lower = values["g_over_l"] * xp.sin(position[..., 1]) - velocity[..., 0] ** 2 * sin
        first = (share * cos * lower - upper) / (1 - share * cos * cos)
        second = -(lower + first * cos) / ratio
        return xp.stack([first, second], axis=-1) - values["damping"][..., None] * velocity

    def rate(self, values: Values) -> np.ndarray:
        # The squares of the two frequencies of small swings add up to this.
        swings = (
            np.abs(values["g_over_l"]) * (1 + values["mass_ratio"]) * (1 + values["length"] / values["lower_length"])
        )
        return np.sqrt(swings + values["angular_velocity1"] ** 2 + values["angular_velocity2"] ** 2) + values["damping"]

    def period(self, values: Values) -> float:
        return float(mode_periods(values).min())

    def priors(self, values: Values) -> dict[str, np.ndarray]:
        return {"tilt": tilt_prior(values["tilt"]), "damping": damping_prior(values["damping"], values["g_over_l"])}

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        v = along_time(values)
        x, y, balls = v["pivot_x"], v["pivot_y"], []
        for index, length in enumerate((v["length"], v["lower_length"])):
            angle = coordinates[..., index] + v["tilt"]
            x, y = x + length * xp.sin(angle), y + length * xp.cos(angle)
            balls.append(xp.stack([x, y, -angle], axis=-1))
        swapped = v["lower_first"][..., None, None] > 0.5
        return xp.where(swapped, xp.stack(balls[::-1], axis=-2), xp.stack(balls, axis=-2))

    def coordinates(self, xp: Any, values: Values, positions: Array) -> Array:
        v = along_time(values)
        swapped = v["lower_first"][..., None] > 0.5
        first, second = positions[..., 0, :], positions[..., 1, :]
        upper, lower = xp.where(swapped, second, first), xp.where(swapped, first, second)
        upper_angle = xp.arctan2(upper[..., 0] - v["pivot_x"], upper[..., 1] - v["pivot_y"])
        lower_angle = xp.arctan2(lower[..., 0] - upper[..., 0], lower[..., 1] - upper[..., 1])
        return xp.stack([upper_angle, lower_angle], axis=-1) - v["tilt"][..., None]

    def blind(self, width: int, height: int) -> Values:
        return {"pivot_x": width / 2, "pivot_y": height / 2, "length": height / 5, "lower_length": height / 5}

    def guess(self, times: np.ndarray, positions: np.ndarray) -> Values:
        return self.unpack(np.concatenate([self._swings(times, positions, lower_first) for lower_first in (0, 1)]))

    def _swings(self, times: np.ndarray, positions: np.ndarray, lower_first: int) -> np.ndarray:
        """Packed scenes (C, P) in which the balls hang in one order."""
        upper, lower = positions[:, lower_first], positions[:, 1 - lower_first]
        pivot = circle_centre(upper)
        arms = np.stack([upper - pivot, lower - upper], axis=1)
        length, lower_length = np.linalg.norm(arms, axis=-1).mean(axis=0).clip(1)
        angles = np.unwrap(np.arctan2(arms[..., 0], arms[..., 1]), axis=0)
        spline = scipy.interpolate.make_interp_spline(times, angles, k=3)
        inner = times[1:-1]
        gravity = _gravity(angles[1:-1], spline(inner, 1), spline(inner, 2), lower_length / length)
        constants = {"g_over_l": gravity * GRAVITY_FACTORS[:, None], "mass_ratio": MASS_RATIOS}
        geometry = {"pivot_x": pivot[0], "pivot_y": pivot[1], "length": length, "lower_length": lower_length}
        rates = spline(times[0], 1)
        scene = self.launch(np, constants | geometry, angles[0] - times[0] * rates, rates)
        return self.pack({**scene, "lower_first": lower_first}).reshape(-1, len(self.quantities))

    def arrange(self, constants: Values, stage: Stage) -> Values:
        return {
            "g_over_l": constants["gravity"] / constants["length1"],
            "mass_ratio": constants["mass_ratio"],
            "damping": constants["damping"],
            "pivot_x": stage.width / 2,
            "pivot_y": stage.height / 2,
            "length": constants["length1"],
            "lower_length": constants["length2"],
            "lower_first": 0.0,
            **{f"angle{k}": np.radians(constants[f"angle{k}"]) for k in (1, 2)},
            **{f"angular_velocity{k}": 0.0 for k in (1, 2)},
        }


def _gravity(angles: np.ndarray, rates: np.ndarray, accelerations: np.ndarray, ratio: float) -> float:
    """g_over_l by regression in the lower ball's equation, which holds no mass. The three arrays are (T, 2)."""
    between, lever = angles[:, 0] - angles[:, 1], np.sin(angles[:, 1])
    inertia = ratio * accelerations[:, 1] + accelerations[:, 0] * np.cos(between) - rates[:, 0] ** 2 * np.sin(between)
    return abs(inertia @ lever) / (lever @ lever + 1e-12)


SYSTEM = DoublePendulum()
