"""Find the soft shadow that a moving object casts.

A lamp projects the plane of motion onto a wall or a floor, so the shadow's place is nearly an affine function of the
object's place in the picture.
"""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from harness.physics.system import Array
from harness.video.mosaic import spread
from harness.vision.images import grow

MOST_FRAMES = 24
START_SLOPES = (-0.15 * np.eye(2), np.diag([0.0, -1.0]))
"""A shadow on a wall follows the object, more slowly since it is further away. One on the floor stays level."""
SLOPE_SPREAD = 0.4
"""How far a slope is expected to lie from its start."""
LEAST_DARKNESS = 0.04
"""The share of the light that a shadow takes away in most frames. Noise and compression take less."""
DARK = 20.0
"""Grey levels below which a background is too dark to show a shadow."""


class Shadow(NamedTuple):
    """A blob at `shadow_centres`, which takes the share `darkness` of the light and has the moments `spread` (2, 2)."""

    middle: np.ndarray
    offset: np.ndarray
    slope: np.ndarray
    spread: np.ndarray
    darkness: float

    @classmethod
    def none(cls) -> Shadow:
        return cls(np.zeros(2), np.zeros(2), np.zeros((2, 2)), np.eye(2), 0.0)


def shadow_centres(positions: Array, middle: Array, offset: Array, slope: Array) -> Array:
    """Where an object at `positions` (..., T, 2) casts its shadow, in any array module.

    The shadow lies at `offset` (..., 2) from an object at `middle` (..., 2), and `slope` (..., 2, 2) says how that
    offset changes with the object's place.
    """
    return positions + offset[..., None, :] + (positions - middle[..., None, :]) @ slope


def find_shadow(
    frames: np.ndarray, masks: np.ndarray, background: np.ndarray, positions: np.ndarray, radius: float
) -> Shadow:
    """The shadow of the objects at `positions` (T, K, 2) of frames (T, H, W, 3), or `Shadow.none()`.

    One lamp casts them all alike. Searched for alone, an object's shadow could be mistaken for its neighbour's.
    """
    seen = np.flatnonzero(np.isfinite(positions).all(axis=(1, 2)))
    if not len(seen):
        return Shadow.none()
    rows = seen[spread(len(seen), MOST_FRAMES)]
    by_frame = _darkening(frames[rows], masks[rows], background)
    darkening = by_frame.repeat(positions.shape[1], axis=0)
    positions, middle = positions[rows].reshape(-1, 2), positions[rows].mean(axis=(0, 1))
    if darkening.max() < LEAST_DARKNESS:
        return Shadow.none()
    smooth = np.array([cv2.GaussianBlur(picture, (0, 0), radius / 2) for picture in darkening])
    trials = [_follow(smooth, positions, middle, slope, radius) for slope in START_SLOPES]
    explained = [_darkening_under(by_frame, shadow_centres(positions, middle, *trial[1:]), radius) for trial in trials]
    darkness, offset, slope = trials[np.argmax(explained)]
    if darkness < LEAST_DARKNESS:
        return Shadow.none()
    blob = _patches(darkening, shadow_centres(positions, middle, offset, slope), 4 * radius).mean(axis=0)
    return Shadow(middle, offset, slope, _moments(blob), float(blob.max()))


def _darkening(frames: np.ndarray, masks: np.ndarray, background: np.ndarray) -> np.ndarray:
    """The share of the light (T, H, W) that is missing outside the masks, without thin lines such as a string."""
    brightness = frames.mean(axis=-1, dtype=np.float32)
    clear = ~grow(masks, 1)
    # A shadow that lingers is part of the median background, so a brighter frame is trusted more.
    brighter = np.sort(brightness * clear, axis=0)[int(0.85 * (len(frames) - 1))]
    lit = np.maximum(background.mean(axis=-1, dtype=np.float32), brighter)
    missing = (clear * (lit - brightness) / (lit + DARK)).clip(0)
    return np.array([cv2.morphologyEx(picture, cv2.MORPH_OPEN, np.ones((3, 3))) for picture in missing])


def _darkening_under(darkening: np.ndarray, centres: np.ndarray, radius: float) -> float:
    """The sum of the darkening (T, H, W) near shadows' `centres` (T · K, 2). A shadow that two claim counts once."""
    under = np.zeros(darkening.shape, np.uint8)
    for marks, places in zip(under, centres.reshape(len(under), -1, 2).astype(int), strict=True):
        for place in places:
            cv2.circle(marks, place, round(radius), 1, cv2.FILLED)
    return float((darkening * under).sum())


def _patches(pictures: np.ndarray, centres: np.ndarray, reach: float) -> np.ndarray:
    """Squares of pictures (T, H, W) that extend `reach` pixels from `centres` (T, 2), with zeros outside."""
    half = int(reach)
    shifts = [np.c_[np.eye(2), half + 0.5 - centre] for centre in centres]
    return np.array([cv2.warpAffine(*pair, (2 * half + 1,) * 2) for pair in zip(pictures, shifts, strict=True)])


def _peaks(patches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each square patch is darkest, (T, 2) from its middle, and how dark it is there, (T,)."""
    flat, size = patches.reshape(len(patches), -1), patches.shape[-1]
    row, column = np.divmod(flat.argmax(axis=1), size)
    return np.c_[column, row] - size // 2, flat.max(axis=1)


def _follow(
    darkening: np.ndarray, positions: np.ndarray, middle: np.ndarray, start: np.ndarray, radius: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """The usual darkness, the offset and the slope of the shadow that is found from the slope `start`."""
    unshifted = shadow_centres(positions, middle, np.zeros(2), start)
    mean = _patches(darkening, unshifted, max(darkening.shape[1:]) / 2).mean(axis=0)
    offset, slope = _peaks(mean[None])[0][0], start
    basis = np.c_[np.ones(len(positions)), positions - middle]
    prior = np.diag([1e-6, *[(0.3 * radius / SLOPE_SPREAD) ** 2] * 2])
    for reach in radius * np.array([3, 3, 2, 2, 2]):
        centres = shadow_centres(positions, middle, offset, slope)
        # A faint shadow nearby is likelier the object's own than a darker one further off.
        nearness = cv2.getGaussianKernel(2 * int(reach) + 1, reach / 2.5)
        misses, depths = _peaks(_patches(darkening, centres, reach) * (nearness * nearness.T))
        weighted = basis.T * (depths / (depths.max() + 1e-9)) ** 2
        solution = np.linalg.solve(weighted @ basis + prior, weighted @ (centres + misses - unshifted))
        offset, slope = solution[0], start + solution[1:]
    centres = shadow_centres(positions, middle, offset, slope)
    return float(np.quantile(_patches(darkening, centres, 0), 0.6)), offset, slope


def _moments(blob: np.ndarray) -> np.ndarray:
    """The second moments (2, 2) of the patch around a blob's peak that is at least half as dark."""
    labels = ndimage.label(blob >= blob.max() / 2)[0]
    rows, columns = np.nonzero(labels == labels.flat[blob.argmax()])
    return np.cov([columns, rows], bias=True) + 0.25 * np.eye(2)
