"""A mass on a spring."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from harness.physics.measuring import Derived, Known, SwingMeasuring
from harness.physics.priors import damping_prior
from harness.physics.regression import line_direction, sinusoids
from harness.physics.stage import Stage
from harness.physics.system import Array, Quantity, System, Values, along_line, along_time, pose


def _fading_waves(xp: Any, squared_frequency: Array, decay: Array, times: Array) -> tuple[Array, Array]:
    """cos(ω t) and sin(ω t) / ω, each times exp(−decay · t). With a negative ω², they are the hyperbolic ones."""
    swings, frequency = squared_frequency > 0, xp.sqrt(xp.abs(squared_frequency) + 1e-12)
    fading, phase = xp.exp(-decay * times), frequency * times
    slow = xp.exp(xp.clip(frequency - decay, -np.inf, 0.0) * times)
    fast = xp.exp(-(frequency + decay) * times)
    cosine = xp.where(swings, fading * xp.cos(phase), (slow + fast) / 2)
    return cosine, xp.where(swings, fading * xp.sin(phase), (slow - fast) / 2) / frequency


class OscillatorMeasuring(SwingMeasuring):
    wobble = 0.1  # a hanging weight also swings sideways

    def derive(self, values: Values, known: Known) -> Mapping[str, Derived]:
        return {"period": Derived(self.system.period(values), "s")}


class Oscillator(System):
    """s'' = −k_over_m · s − damping · s', along the line through the rest point at `direction`."""

    name = "oscillator"
    quantities = (
        Quantity("k_over_m", "parameter", low=1e-6),
        Quantity("damping", "parameter", neutral=0.0, low=0.0),
        Quantity("rest_x", "geometry", lengths=1),
        Quantity("rest_y", "geometry", lengths=1),
        Quantity("direction", "geometry"),
        Quantity("extension", "state", lengths=1),
        Quantity("speed", "state", neutral=0.0, lengths=1),
    )
    units: Mapping[str, str] = {"k_over_m": "1/s²", "damping": "1/s"}
    measured_by = OscillatorMeasuring

    def start(self, xp: Any, values: Values) -> tuple[Array, Array]:
        return values["extension"][..., None], values["speed"][..., None]

    def acceleration(self, xp: Any, values: Values, position: Array, velocity: Array) -> Array:
        return -values["k_over_m"][..., None] * position - values["damping"][..., None] * velocity

    def trajectory(self, xp: Any, values: Values, times: Array, substeps: int | None = None) -> Array:
        v = along_time(values)
        decay = v["damping"] / 2
        cosine, sine = _fading_waves(xp, v["k_over_m"] - decay**2, decay, times)
        return (v["extension"] * cosine + (v["speed"] + decay * v["extension"]) * sine)[..., None]

    def rate(self, values: Values) -> np.ndarray:
        return np.sqrt(np.abs(values["k_over_m"])) + values["damping"]

    def period(self, values: Values) -> float:
        return float(2 * np.pi / np.sqrt(values["k_over_m"]))

    def priors(self, values: Values) -> dict[str, np.ndarray]:
        return {"damping": damping_prior(values["damping"], values["k_over_m"])}

    def axis(self, values: Values) -> np.ndarray:
        return values["direction"]

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        v, extension = along_time(values), coordinates[..., 0]
        x = v["rest_x"] + extension * xp.cos(v["direction"])
        return pose(xp, x, v["rest_y"] + extension * xp.sin(v["direction"]))

    def coordinates(self, xp: Any, values: Values, positions: Array) -> Array:
        v = along_time(values)
        return along_line(xp, positions, v["rest_x"], v["rest_y"], v["direction"])

    def blind(self, width: int, height: int) -> Values:
        return {"rest_x": width / 2, "rest_y": height / 2, "direction": np.pi / 2}

    def guess(self, times: np.ndarray, positions: np.ndarray) -> Values:
        points = positions[:, 0]
        # An upright spring would otherwise flip between +90° and −90° from one video to the next.
        direction = (line_direction(points) + np.pi / 4) % np.pi - np.pi / 4
        along, middle = np.array([np.cos(direction), np.sin(direction)]), points.mean(axis=0)
        frequency, centre, cosine, sine = sinusoids(times, (points - middle) @ along)
        return {
            "k_over_m": frequency**2,
            "rest_x": middle[0] + centre * along[0],
            "rest_y": middle[1] + centre * along[1],
            "direction": direction,
            "extension": cosine,
            "speed": frequency * sine,
        }

    def arrange(self, constants: Values, stage: Stage) -> Values:
        return {
            "k_over_m": constants["k_over_m"],
            "damping": constants["damping"],
            "rest_x": stage.width / 2,
            "rest_y": stage.height / 2,
            "direction": np.pi / 2,
            "extension": constants["extension"],
        }


SYSTEM = Oscillator()
