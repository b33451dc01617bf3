"""A damped pendulum with a free pivot."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy

from harness.physics.measuring import ON_EARTH, STANDARD_GRAVITY, UNUSUAL, Derived, Known, SwingMeasuring
from harness.physics.picard import picard
from harness.physics.priors import damping_prior, tilt_prior
from harness.physics.regression import circle_centre, line_direction, sinusoids
from harness.physics.stage import Stage
from harness.physics.system import Array, Quantity, System, Values, along_time, pose

CLEAR_EXTENT = 30.0
"""Pixels. The curve of a shorter path is lost in the noise."""
LONGEST_STRING = 6.0
"""In extents of the path. On a longer string the path is as good as straight."""


def slowing(amplitude: np.ndarray) -> np.ndarray:
    """The period at an amplitude, over the period of small swings."""
    return 2 / np.pi * scipy.special.ellipk(np.sin(np.minimum(amplitude, 3.0) / 2) ** 2)


class PendulumMeasuring(SwingMeasuring):
    def form_for(self, times: np.ndarray, points: np.ndarray) -> tuple[System, int]:
        return FilmedPendulum(), len(times)

    def objection(self, values: Values, extent: float) -> str:
        straight = extent > CLEAR_EXTENT and values["length"] > LONGEST_STRING * extent
        upright = abs(np.cos(values["tilt"])) < 0.5
        return "it runs straight up and down, like 'oscillator'" if straight and upright else ""

    def oddity(self, values: Values, known: Known) -> float:
        """A very long string is how a pendulum imitates a level oscillator."""
        amplitude = np.hypot(values["angle"], values["angular_velocity"] / np.sqrt(values["g_over_l"]))
        return UNUSUAL * (2 * amplitude * LONGEST_STRING < 1)

    def derive(self, values: Values, known: Known) -> Mapping[str, Derived]:
        derived = {"period": Derived(self.system.period(values), "s", "small swings")}
        if known.length:
            length, assumes = known.length, "the given length"
            derived["gravity"] = Derived(values["g_over_l"] * length, "m/s²", assumes)
        else:
            length, assumes = STANDARD_GRAVITY / values["g_over_l"], ON_EARTH
            derived["length"] = Derived(length, "m", assumes)
        if not known.scale:
            derived["scale"] = Derived(values["length"] / length, "px/m", assumes)
        elif not known.length:
            gravity = values["g_over_l"] * values["length"] / known.scale
            derived["gravity"] = Derived(gravity, "m/s²", "the given scale, and all the mass at the tracked point")
        return derived


class Pendulum(System):
    """θ'' = −g_over_l · sin θ − damping · θ', with θ measured from gravity's direction `tilt`."""

    name = "pendulum"
    quantities: tuple[Quantity, ...] = (
        Quantity("g_over_l", "parameter", low=1e-6),
        Quantity("damping", "parameter", neutral=0.0, low=0.0),
        Quantity("pivot_x", "geometry", lengths=1),
        Quantity("pivot_y", "geometry", lengths=1),
        Quantity("length", "geometry", low=1.0, lengths=1),
        Quantity("tilt", "geometry", neutral=0.0),
        Quantity("angle", "state"),
        Quantity("angular_velocity", "state", neutral=0.0),
    )
    units: Mapping[str, str] = {"g_over_l": "1/s²", "damping": "1/s"}
    rotates = angular = True
    measured_by = PendulumMeasuring

    def start(self, xp: Any, values: Values) -> tuple[Array, Array]:
        return values["angle"][..., None], values["angular_velocity"][..., None]

    def acceleration(self, xp: Any, values: Values, position: Array, velocity: Array) -> Array:
        return -values["g_over_l"][..., None] * xp.sin(position) - values["damping"][..., None] * velocity

    def rate(self, values: Values) -> np.ndarray:
        return np.sqrt(np.abs(values["g_over_l"]) + values["angular_velocity"] ** 2 / 4) + values["damping"]

    def period(self, values: Values) -> float:
        return float(2 * np.pi / np.sqrt(values["g_over_l"]))

    def priors(self, values: Values) -> dict[str, np.ndarray]:
        return {"tilt": tilt_prior(values["tilt"]), "damping": damping_prior(values["damping"], values["g_over_l"])}

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        v = along_time(values)
        angle = coordinates[..., 0] + v["tilt"]
        return pose(xp, v["pivot_x"] + v["length"] * xp.sin(angle), v["pivot_y"] + v["length"] * xp.cos(angle), -angle)

    def coordinates(self, xp: Any, values: Values, positions: Array) -> Array:
        v = along_time(values)
        angle = xp.arctan2(positions[..., 0, 0] - v["pivot_x"], positions[..., 0, 1] - v["pivot_y"])
        return (angle - v["tilt"])[..., None]

    def blind(self, width: int, height: int) -> Values:
        return {"pivot_x": width / 2, "pivot_y": height / 2, "length": height / 4}

    def guess(self, times: np.ndarray, positions: np.ndarray) -> Values:
        points = positions[:, 0]
        scenes = [self._swings(times, points, pivot) for pivot in self._pivots(points)]
        return self.unpack(np.concatenate(scenes))

    def _pivots(self, points: np.ndarray) -> list[np.ndarray]:
        """The centre of the closest circle and, since a shallow arc hides that, points off its chord."""
        middle = points.mean(axis=0)
        offsets = points - middle
        direction = line_direction(points)
        up = np.array([np.sin(direction), -np.cos(direction)])
        reach = max(4 * np.abs(offsets).max(), 8.0)
        return [circle_centre(points), middle + reach * up, middle + 4 * reach * up, middle - reach * up]

    def _swings(self, times: np.ndarray, points: np.ndarray, pivot: np.ndarray) -> np.ndarray:
        arm = points - pivot
        angle = np.unwrap(np.arctan2(*arm.T))
        frequency, centre, cosine, sine = sinusoids(times, angle, count=2)
        # Less than a swing says little about where its middle is, so also try straight down.
        upright = 2 * np.pi * np.round(np.median(angle) / (2 * np.pi))
        rest = np.stack([centre, np.full_like(centre, upright)])
        start = centre + cosine - rest
        return self.pack(
            {
                "g_over_l": (frequency * slowing(np.hypot(start, sine))) ** 2,
                "pivot_x": pivot[0],
                "pivot_y": pivot[1],
                "length": np.hypot(*arm.T).mean(),
                "tilt": (rest + np.pi) % (2 * np.pi) - np.pi,
                "angle": start,
                "angular_velocity": frequency * sine,
            }
        ).reshape(-1, len(self.quantities))

    def arrange(self, constants: Values, stage: Stage) -> Values:
        return {
            "g_over_l": constants["gravity"] / constants["length"],
            "damping": constants["damping"],
            "pivot_x": stage.width * constants["pivot_column"],
            "pivot_y": stage.height * constants["pivot_row"],
            "length": constants["length"],
            "angle": np.radians(constants["angle"]),
        }


class FilmedPendulum(Pendulum):
    """The same pendulum, with the solver that is quickest for a few scenes and many frames, as one clip has."""

    def trajectory(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        if substeps is not None:
            return super().trajectory(xp, values, times, substeps)
        return picard(self, values, ("g_over_l", "damping", "angle", "angular_velocity"), times)


SYSTEM = Pendulum()
