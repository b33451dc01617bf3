"""Translate the settings and arrays of an earlier checkpoint into today's."""

from typing import Any

import numpy as np
import scipy

from harness.physics.system import System
from harness.physics.views import Slanted

LATER_PARTS = ("shadows", "rods", "spin", "blur", "perspective")
LATER_ARRAYS = {"object.rounding"}
"""These came after the first checkpoints of today's layout, which draw as they did with the blank values."""
RENAMED_ARRAYS = {"usual": "usual_prominence", "hiding": "occluders", "object.suppleness": "object.outline_rate"}


def upgraded_settings(stored: dict[str, Any]) -> dict[str, Any]:
    if "lattice" not in stored:
        return stored
    return {name: value for name, value in stored.items() if name != "lattice"} | dict.fromkeys(LATER_PARTS, False)


def upgraded_arrays(stored: dict[str, np.ndarray], blank: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The arrays of an `Appearance`. Those that the checkpoint did not have are taken from a `blank` one."""
    if "hiding" not in stored:
        return {name: blank[name] for name in LATER_ARRAYS & blank.keys()} | stored
    arrays = blank | {RENAMED_ARRAYS.get(name, name): array for name, array in stored.items()}
    arrays["order"] = stored["object.depth"][..., None]
    if "background.coefficients" in stored:
        arrays["background.colours"] = _background(stored["background.coefficients"])
    return arrays


def _background(coefficients: np.ndarray) -> np.ndarray:
    """Colours (N, H · W, 3) from cosine coefficients (N, 3, H, W), which were stored larger at high frequencies."""
    count, _, height, width = coefficients.shape
    cycles = np.hypot(np.arange(height)[:, None] / height, np.arange(width) / width) / 2
    picture = scipy.fft.idctn(coefficients / (1 + (cycles / 0.15) ** 2), axes=(2, 3), norm="ortho")
    return picture.reshape(count, 3, -1).swapaxes(1, 2)


def system_of(system: System, scenes: np.ndarray, width: int, height: int) -> System:
    """The form of the system that packed scenes (N, P) belong to. Format 1 did not name their quantities."""
    return system if scenes.shape[1] == len(system.names) else Slanted.in_picture(system, width, height)
