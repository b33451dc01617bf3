"""Translate the settings and the arrays of a format 1 checkpoint into today's."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from harness.physics import get_system

if TYPE_CHECKING:
    from paig.settings import Settings

DROPPED_SETTINGS = {"lattice"}
FORMER_SETTINGS = {"generated_scale": 1.0, "scaled_velocity": True, "blind_start": math.e, "spin": False}
"""Settings that did not exist, with the values that format 1 took for granted."""
START = ("plate", "noise", "contrast", "radius", "reach", "palette", "cover")
GENERATED_WEIGHTS = 12


def upgraded_settings(stored: dict[str, Any]) -> dict[str, Any]:
    return FORMER_SETTINGS | {name: value for name, value in stored.items() if name not in DROPPED_SETTINGS}


def upgraded_arrays(stored: dict[str, np.ndarray], settings: Settings) -> dict[str, np.ndarray]:
    size, system, count = stored["plate"].shape[:2], get_system(str(stored["system"])), len(stored["constants"])
    arrays: dict[str, Any] = {"system": stored["system"], "size": size, "layout/scale": stored["scale"]}
    arrays |= {f"start/{name}": stored[name] for name in START}
    arrays |= {"rollout_start/scene": stored["constants"], "rollout_start/learned": stored["shared"]}
    arrays |= {"rollout_start/substeps": stored["substeps"]}
    arrays |= {"setup/system": system.names, "setup/mean": stored["constants"], "setup/own": stored["own"]}
    arrays |= {"setup/pooled": np.zeros(count, bool), "setup/covariance": np.zeros((count, count))}

    # The weights were numbered through the encoder, the decoder and the rollout. Only `usual` was a scalar.
    weights = [stored[f"weight_{number}"] for number in range(sum(name.startswith("weight_") for name in stored))]
    place = next(number for number, weight in enumerate(weights) if weight.ndim == 0) - 1
    clear, usual = weights.pop(place), weights.pop(place)
    # Before these two stood the decoder's own trainable weights: templates, background and several objects' depths.
    first = place if settings.generated_templates else place - 2 - (system.objects > 1)
    encoder, rest = weights[:first], weights[first:]
    decoder: dict[Any, np.ndarray]
    if settings.generated_templates:
        decoder, rollout = dict(enumerate([usual, *rest[:GENERATED_WEIGHTS]])), rest[GENERATED_WEIGHTS:]
    else:
        templates, correction, depths, *rollout = rest
        decoder = {"clear": clear, "usual": usual, "depths": depths}
        decoder |= {"templates": np.moveaxis(templates, 1, -1), "correction": np.moveaxis(correction, 0, -1)}
    if rollout and not settings.lstm:
        # A length was learned in pixels, and now is in half pictures. Parameters were logarithms then too.
        powers = np.array([0 if quantity.role == "parameter" else quantity.lengths for quantity in system.quantities])
        rollout[0] = rollout[0] / (max(size) / 2) ** powers
    for part, named in (("encoder", enumerate(encoder)), ("decoder", decoder.items()), ("rollout", enumerate(rollout))):
        arrays |= {f"{part}/{name}": weight for name, weight in named}
    return {name: np.asarray(value) for name, value in arrays.items()}
