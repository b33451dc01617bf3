"""From a fitted scene to the values that a user reads, with their errors, in metres where there is a scale."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from harness.fitting.posterior import Posterior
from harness.measure.measurement import Value
from harness.motion.options import Options
from harness.motion.scale import scale_of
from harness.motion.tracked import TrackedMotion
from harness.physics.measuring import Derived, Known
from harness.physics.scale import length_power, parameters_as_seen, unit_step
from harness.physics.system import System

WORST_RELATIVE_ERROR = 0.25
"""A value with a larger standard error than this is not reported, unless it may be zero."""
LEAST_RELATIVE_ERROR = 3e-4
"""Many swings time a period more finely than a camera shows the amplitude that the period depends on."""
CLEARLY_NOT_ZERO = 2.5
"""Standard errors by which an optional value must pass zero to be reported."""
MAY_BE_ZERO = ("damping", "inclination")
SCALE = "scale"
"""The name of the scale's own error among the sources of an error."""


@dataclass(frozen=True)
class Estimate:
    """A result, and its `errors` (E,) from each source, as `Posterior.errors` gives them."""

    result: Derived
    errors: Mapping[str, np.ndarray]

    @property
    def variances(self) -> dict[str, float]:
        """The mean squared error that each source adds."""
        return {source: float(errors @ errors) for source, errors in self.errors.items()}

    @property
    def stderr(self) -> float:
        return float(np.sqrt(sum(self.variances.values()) + (LEAST_RELATIVE_ERROR * self.result.value) ** 2))

    def as_value(self, derived: bool) -> Value:
        value, unit, assumes, may_be_zero, optional = self.result
        determined = self.stderr < (np.inf if may_be_zero or optional else WORST_RELATIVE_ERROR * abs(value))
        return (
            Value(float(value), self.stderr, unit, derived, assumes)
            if determined
            else Value(None, None, unit, derived, assumes)
        )


def results_of(motion: TrackedMotion, options: Options, scene: np.ndarray, rescale: float = 1.0) -> dict[str, Derived]:
    """All that follows from a scene, in the user's units, when the scale is `rescale` times what it seems."""
    system, values = motion.system, motion.system.unpack(scene)
    step, scale = unit_step(system, values, motion.middle), scale_of(motion, options, values)
    metre = None if scale is None else rescale * scale.metre
    found = {
        name: Derived(value, system.units[name], may_be_zero=name in MAY_BE_ZERO)
        for name, value in parameters_as_seen(system, values, motion.times, step, in_pixels=metre is None).items()
    }
    found |= system.measuring.derive(values, Known(motion.times[-1], metre, options.length, motion.is_round))
    factor, length = (1 / metre, "m") if metre else (np.hypot(*step) * motion.clip.zoom.mean(), "px")
    return {
        name: one._replace(value=one.value * factor ** length_power(one.unit), unit=one.unit.replace("px", length))
        for name, one in found.items()
    }


def estimate(motion: TrackedMotion, options: Options, posterior: Posterior) -> dict[str, Estimate]:
    """The results of the posterior's scene, with their errors."""

    def numbers(scene: np.ndarray, rescale: float = 1.0) -> np.ndarray:
        return np.array([one.value for one in results_of(motion, options, scene, rescale).values()], float)

    errors = posterior.errors(numbers)
    if scale := scale_of(motion, options, motion.system.unpack(posterior.scene)):
        errors[SCALE] = np.nan_to_num([numbers(posterior.scene, 1 + scale.error) - numbers(posterior.scene)])
    return {
        name: Estimate(result, {source: rows[:, index] for source, rows in errors.items()})
        for index, (name, result) in enumerate(results_of(motion, options, posterior.scene).items())
    }


def _overall(parts: list[Estimate]) -> Value:
    """The mean of results that each have an error and that also truly differ, such as impacts' elasticities.

    What they have in common, such as the error of the drag between the impacts, does not average out.
    """
    parts = [part for part in parts if part.as_value(derived=False).value is not None]
    if not parts:
        return Value(None, None, "")
    values, variances = np.transpose([(part.result.value, part.stderr**2) for part in parts])
    weights = 1 / variances
    scatter = weights @ (values - np.average(values, weights=weights)) ** 2 - (len(values) - 1)
    # DerSimonian and Laird's estimate of the variance between impacts.
    between = max(scatter, 0) / (weights.sum() - (weights**2).sum() / weights.sum()) if len(values) > 1 else 0
    shares = 1 / (variances + between) / np.sum(1 / (variances + between))
    errors = {source: shares @ np.array([part.errors[source] for part in parts]) for source in parts[0].errors}
    mean = Estimate(Derived(shares @ values, ""), {**errors, "between": np.sqrt(between) * shares})
    return mean.as_value(derived=False)


def reported_values(system: System, estimates: Mapping[str, Estimate]) -> dict[str, Value]:
    """The values of `system` first, then the derived ones. A parameter that was found in parts is their mean."""
    values = {
        name: one.as_value(derived=name not in system.units)
        for name, one in estimates.items()
        if not one.result.optional or one.result.value > CLEARLY_NOT_ZERO * one.stderr
    }
    for name in system.units.keys() - values.keys():
        values[name] = _overall([one for part, one in estimates.items() if part.startswith(f"{name}_")])
    return {name: values[name] for name in system.units} | values
