"""Tell the moving objects from their background, in a few frames and with no other help."""

import cv2
import numpy as np

from harness.physics.system import System
from harness.video.mosaic import spread
from harness.vision.background import MOST_SAMPLES, estimate_background
from harness.vision.exposure import correct_exposure
from harness.vision.ghosts import moving_things
from harness.vision.images import distance, grow, strongest_part
from harness.vision.locate import centre_of_mass
from harness.vision.segment import object_masks

SEARCHED_PIXELS = 160 * 120  # larger pictures are shrunk to this while a lingering object is looked for
LINGERING = 0.35  # of the frames: an object that covers a pixel for longer spoils its median
COMPARED_FRAMES = 8  # enough to tell which of two backgrounds is right
LARGEST_OBJECT = 0.3  # of the picture


def _slide(picture: np.ndarray, shift: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(picture, np.c_[np.eye(2), shift], picture.shape[1::-1])


def _unexplained(frames: np.ndarray, background: np.ndarray, objects: int) -> float:
    """The squared error of drawing every frame as the background, with one picture of each object slid over it."""
    numbered, drawn = object_masks(frames, background, objects), np.repeat(background[None], len(frames), axis=0)
    for masks in (numbered == number for number in range(1, objects + 1)):
        seen = np.flatnonzero(masks.any(axis=(1, 2)))
        shifts = centre_of_mass(masks[seen]) - np.array(background.shape[1::-1]) / 2
        cut_outs = np.concatenate([frames * masks[..., None], masks[..., None]], axis=-1, dtype=np.float32)[seen]
        sprite = np.sum(list(map(_slide, cut_outs, -shifts, strict=True)), axis=0) / max(len(seen), 1)
        for row, shift in zip(seen, shifts, strict=True):
            placed = _slide(sprite, shift)
            drawn[row] = placed[..., :3] + (1 - placed[..., 3:]) * drawn[row]
    return float((distance(drawn, frames) ** 2).sum())


def _resized(pictures: np.ndarray, size: tuple[int, ...], interpolation: int) -> np.ndarray:
    return np.array([cv2.resize(picture, size, interpolation=interpolation) for picture in pictures])


def _seen_behind(frames: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The background from masks of any size that leave each pixel clear in some frame, so that none is inpainted."""
    if masks.mean(axis=0).max() < LINGERING:
        return estimate_background(frames)
    wide = grow(masks, 1)
    covered = np.where(wide.all(axis=0), masks, wide).view(np.uint8)
    return estimate_background(frames, _resized(covered, frames.shape[2:0:-1], cv2.INTER_NEAREST), margin=0)


def background_without_masks(frames: np.ndarray, objects: int = 1, margin: float = 1.0) -> np.ndarray:
    """The background (H, W, 3) of frames (T, H, W, 3): their median, mended where an object lingers in it.

    What an object seems never to uncover is inpainted only if that explains the frames `margin` times better.
    """
    size = frames.shape[2:0:-1]
    factor = min(1.0, np.sqrt(SEARCHED_PIXELS / np.prod(size)))
    small = _resized(frames, tuple(round(side * factor) for side in size), cv2.INTER_AREA)
    by_outline, by_colour = moving_things(small, estimate_background(small))
    if by_colour.all(axis=0).any() and by_colour.mean() < LARGEST_OBJECT:
        some = small[spread(len(small), COMPARED_FRAMES)]
        inpainted = _unexplained(some, estimate_background(small, by_colour), objects)
        if margin * inpainted < _unexplained(some, _seen_behind(small, by_outline), objects):
            masks = grow(by_colour, int(factor < 1)).view(np.uint8)
            return estimate_background(frames, _resized(masks, size, cv2.INTER_NEAREST))
    return _seen_behind(frames, by_outline)


def _pulsing_region(frames: np.ndarray) -> np.ndarray:
    """The pixels (H, W) of an object that changes in place."""
    swing = distance(frames, frames[0]).max(axis=0)
    return strongest_part(swing > max(0.1 * swing.max(), 3 * np.quantile(swing, 0.25)), swing)


def find_background(frames: np.ndarray, system: System) -> np.ndarray:
    """The background (H, W, 3) behind the system's objects in frames (T, H, W, 3), found without masks."""
    frames = frames[spread(len(frames), MOST_SAMPLES)]
    if system.cue:
        return estimate_background(frames, np.broadcast_to(_pulsing_region(frames), frames.shape[:-1]))
    return background_without_masks(frames, system.objects)


def find_masks(frames: np.ndarray, system: System, background: np.ndarray | None = None) -> np.ndarray:
    """Masks (T, H, W) of the system's objects without their shadows, from these frames alone.

    A known `background` (H, W, 3), at the frames' exposure, saves the search for it.
    """
    if background is None:
        frames = correct_exposure(frames)
        background = find_background(frames, system)
    if system.cue:
        return np.concatenate([object_masks(frame[None], background) for frame in frames])
    return object_masks(frames, background, system.objects)
