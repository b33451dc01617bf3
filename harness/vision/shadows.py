"""The shadow test. A shadow dims the background and keeps its hue, and an object changes it in other ways."""

import numpy as np

from harness.vision.images import dot

DARKEST_SHADOW = 0.25  # of the lit brightness: ambient light keeps a shadow above this
SHADOW_TINT = 0.08  # of the light taken away: the ambient light has another colour than the lamp
LIFTED_SHADOW = 2.2  # times brighter: a place that was mostly in shadow, so that the background shows it dark
SHADOW_WEIGHT = 0.35  # of a change that may be a shadow: too little beside a colour, but enough for a grey object


def _changes(frames: np.ndarray, background: np.ndarray, brightest: float) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's whole change (..., H, W), and the part of it that no shadow explains."""
    change, background = np.subtract(frames, background, dtype=np.float32), background.astype(np.float32, copy=False)
    squared, along, brightness = dot(change, change), dot(change, background), dot(background, background)
    # The best shadow adds this share of the background's own colour to it.
    share = np.clip((along - 1) / (brightness + 1), DARKEST_SHADOW - 1, brightest - 1)
    left_over = np.sqrt(np.maximum(squared - share * (2 * along - share * brightness), 0))
    tint = SHADOW_TINT * np.abs(share) * np.sqrt(brightness + 1)
    return np.sqrt(squared), np.maximum(left_over - tint, 0)


def unshadowed(frames: np.ndarray, background: np.ndarray, brightest: float = 1.0) -> np.ndarray:
    """The part of each pixel's change (..., H, W), in grey levels, that no shadow on the background explains."""
    return _changes(frames, background, brightest)[1]


def object_change(frames: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Each pixel's change (..., H, W), with less weight on what may be a shadow. A grey object still shows in it."""
    whole, solid = _changes(frames, background, brightest=1.0)
    return SHADOW_WEIGHT * whole + (1 - SHADOW_WEIGHT) * solid
