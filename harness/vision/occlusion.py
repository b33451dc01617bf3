"""An object that passes behind something that stands still: where it is then, and which pixels hide it."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from harness.vision.images import distance

FINE = 6
# Shares of the object's fullest area.
WHOLE, DEEP_CUT, GLIMPSE = 0.95, 0.55, 0.25
WORKING_REACH = 8
MISMATCH = 0.03
STILL_FACTOR, STILL_LEVELS = 1.5, 8.0
"""A still thing changes by less than this many times the picture's usual change, and these grey levels more."""


def _views(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """Weights (T, H, W) scaled to their peaks, the share (T,) of the object that each frame shows, and a full view."""
    scaled = (weights / np.maximum(weights.max(axis=(1, 2), keepdims=True), 1e-6)).astype(np.float32)
    areas = (1.3 * scaled).clip(0, 1).sum(axis=(1, 2))
    full = int(areas.argmax())
    at_edge = np.maximum(scaled[:, [0, -1]].max(axis=(1, 2)), scaled[:, :, [0, -1]].max(axis=(1, 2))) > 0.5
    return scaled, np.where(at_edge | (areas == 0), 1.0, areas / max(areas[full], 1e-6)), full


def _fitted(scaled: np.ndarray, centres: np.ndarray, full: int, frames: np.ndarray) -> np.ndarray:
    """Centres (F, 2) at which the full view holds all that each frame shows, and agrees with most of its outline."""
    reach = np.abs(np.argwhere(scaled[full] > 0.5)[:, ::-1] + 0.5 - centres[full]).max() + 2
    step = max(1.0, reach / WORKING_REACH)
    count = int(reach / step)

    def sampled(frame: int, middle: np.ndarray, spacing: float, half: int) -> np.ndarray:
        motion, flags = (
            np.c_[spacing * np.eye(2), middle - 0.5 - spacing * half],
            cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        )
        return cv2.warpAffine(scaled[frame], motion, (2 * half + 1,) * 2, flags=flags).clip(0, 1)

    fine = sampled(full, centres[full], step / FINE, FINE * (2 * count - 1))
    shifted = sliding_window_view(fine, (2 * count * FINE + 1,) * 2)[..., ::FINE, ::FINE]
    found = []
    for frame in frames:
        middle = np.floor(centres[frame]) + 0.5
        error = sampled(frame, middle, step, count) - shifted
        # Any pixel may be hidden, so one that shows too little costs the same however much is missing.
        cost = np.where(error > 0, error**2, MISMATCH * error**2 / (error**2 + MISMATCH)).sum(axis=(2, 3))
        found.append(middle + step * (count - 1 - np.array(cv2.minMaxLoc(cost)[2]) / FINE))
    return np.array(found)


def behind_occluders(weights: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centres (T, 2), mended where the object is partly hidden, and the pixels (H, W) that hide it.

    Blur and poor masks change an object's area too. So nothing is mended unless the object is deeply cut, by
    pixels that never show it.
    """
    scaled, shown, full = _views(weights)
    hiding = np.zeros(scaled.shape[1:], bool)
    partial = np.flatnonzero((shown >= GLIMPSE) & (shown < WHOLE) & np.isfinite(centres[:, 0] + centres[full, 0]))
    if shown.min() > DEEP_CUT or not len(partial):
        return centres, hiding
    mended = np.where((shown < GLIMPSE)[:, None], np.nan, centres)
    mended[partial] = _fitted(scaled, centres, full, partial)
    expected = np.array(
        [ndimage.shift(scaled[full], shift[::-1], order=1) for shift in mended[partial] - centres[full]]
    )
    missed, covered = (expected - scaled[partial] > 0.5), (scaled[shown >= GLIMPSE] > 0.7).any(axis=0)
    if (missed & covered).sum() >= 0.1 * missed.sum():
        return centres, hiding
    return mended, missed.any(axis=0) & ~covered


def stays_as_it_is(region: np.ndarray, frames: np.ndarray, background: np.ndarray) -> bool:
    """Whether a region (H, W) shows the background in all frames. A faint part that the masks miss still changes it."""
    changes = distance(frames, background).max(axis=0)
    return bool(np.median(changes[region]) < STILL_FACTOR * np.median(changes) + STILL_LEVELS)
