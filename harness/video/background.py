"""The empty scene behind a moving object, with or without masks of it."""

import cv2
import numpy as np
from scipy import ndimage

from harness.video.inpaint import fill
from harness.video.mosaic import spread

MOST_SAMPLES = 48


def grow(masks: np.ndarray, radius: int) -> np.ndarray:
    """Masks (T, H, W) as booleans, widened by `radius` pixels, or narrowed if that is negative."""
    kernel = np.ones((2 * abs(radius) + 1,) * 2, np.uint8)
    operation = cv2.dilate if radius >= 0 else cv2.erode
    return np.array([operation((mask > 0).view(np.uint8), kernel) for mask in masks], bool)


def distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The length of the difference between colours (..., 3)."""
    difference = np.subtract(first, second, dtype=np.float32)
    return np.sqrt(np.einsum("...c,...c->...", difference, difference))


def background_behind(frames: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The scene (H, W, 3), as floats from 0 to 255, from the pixels of frames (T, H, W, 3) outside masks."""
    rows = spread(len(frames), MOST_SAMPLES)
    frames, masks = frames[rows], masks[rows]
    clear = ~grow(masks, 1)
    count = clear.sum(axis=0)
    ranked = np.sort(np.where(clear[..., None], frames, np.uint8(255)), axis=0)
    plate = np.take_along_axis(ranked, (count // 2)[None, ..., None], axis=0)[0].astype(np.float32)
    rim = (count == 0) & ~(masks > 0).all(axis=0)
    if rim.any():
        plate[rim] = _clean_rim(frames, masks, plate, count == 0, rim)
        count = count + (rim & np.isfinite(plate[..., 0]))
    return fill(np.nan_to_num(plate), count == 0)


def _clean_rim(
    frames: np.ndarray, masks: np.ndarray, plate: np.ndarray, unseen: np.ndarray, rim: np.ndarray
) -> np.ndarray:
    """Colours of the pixels that always lie beside the mask, or NaN for those that the object tints.

    Such a pixel may show a line that the object slides on, which no inpainting would find.
    """
    colour, samples = np.median(frames[masks > 0], axis=0), frames[:, rim].astype(np.float32)
    farthest = samples[distance(samples, colour).argmax(axis=0), np.arange(samples.shape[1])]
    expected = fill(plate, unseen)[rim]
    towards = colour - expected
    tint = ((farthest - expected) * towards).sum(-1) / np.maximum((towards**2).sum(-1), 1.0)
    unexplained = distance(farthest, expected + tint[:, None] * towards)
    clean = (tint < 0.02) | (unexplained > 0.25 * distance(colour, expected))
    return np.where(clean[:, None], farthest, np.nan)


def largest_blobs(masks: np.ndarray) -> np.ndarray:
    """Each mask's largest connected part, with its holes filled."""
    kept = np.zeros(masks.shape, np.uint8)
    for mask, out in zip(masks, kept, strict=True):
        count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
        if count > 1:
            out[:] = ndimage.binary_fill_holes(labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax())
    return kept


def changed_masks(frames: np.ndarray, plate: np.ndarray) -> np.ndarray:
    """Masks (T, H, W) of the largest thing that differs from the plate by half its usual contrast."""
    change = distance(frames, plate)
    peaks = change.max(axis=(1, 2))
    floor = max(8.0, 4 * float(np.median(change)))
    strong = largest_blobs(change > max(0.4 * np.quantile(peaks, 0.75), floor)) > 0
    if not strong.any():
        return strong.astype(np.uint8)
    # Contrast varies over a textured scene, so compare each pixel with what the object would give there.
    local = np.minimum(distance(np.median(frames[strong], axis=0), plate), 1.5 * np.median(change[strong]))
    return largest_blobs(change > np.maximum(local / 2, floor))


def _without_ghost(frames: np.ndarray, median: np.ndarray) -> np.ndarray:
    """The scene, supposing that the median holds an object of one colour that lingered."""
    swing = distance(frames, median).max(axis=0)
    moved = swing > 0.4 * swing.max()
    # Of the two colours that a changed pixel takes, the object's is the rarer among the still pixels.
    samples = frames[:, moved].reshape(-1, 3)
    samples = samples[spread(len(samples), 400)]
    still = median[~moved][spread(int((~moved).sum()), 1000)]
    reach = 0.2 * swing.max()
    common = (distance(samples[:, None], samples) < reach).mean(axis=1)
    usual = (distance(samples[:, None], still) < reach).mean(axis=1)
    colour = samples[np.argmax(common / (usual + 0.02))]
    alike = distance(frames, colour) < 0.4 * swing.max()
    return background_behind(
        frames, np.array([ndimage.binary_propagation(moved & one, mask=one) for one in alike])
    )


def empty_scene(frames: np.ndarray) -> np.ndarray:
    """The scene (H, W, 3) behind the one object that moves in frames (T, H, W, 3), found without masks.

    A median keeps an object that lingers. So a second plate is made by finding the object by its colour,
    and the plate that leaves less of the frames unexplained by one steady blob is taken.
    """
    frames = frames[spread(len(frames), MOST_SAMPLES)]
    median = np.median(frames, axis=0).astype(np.float32)
    swing = distance(frames, median).max(axis=0)
    if swing.max() < 8 or swing.min() > 0.4 * swing.max():
        return median

    def unsteadiness(plate: np.ndarray) -> float:
        masks = changed_masks(frames, plate)
        change = distance(frames, plate)
        areas = masks.sum(axis=(1, 2))
        stray = (change * (change > 0.3 * swing.max()) * ~grow(masks, 1)).sum() / max(
            change[masks > 0].sum(), 1
        )
        return float(areas.std() / max(areas.mean(), 1e-9) + stray) if areas.any() else np.inf

    mended = _without_ghost(frames, median)
    return mended if unsteadiness(mended) < unsteadiness(median) else median


def find_masks(frames: np.ndarray) -> np.ndarray:
    """Masks (T, H, W) of the moving object, from these frames alone."""
    return changed_masks(frames, empty_scene(frames))
