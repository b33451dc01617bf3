"""What PAIG knows before it learns, from the training frames alone: the empty scene, and roughly what moves in it."""

from dataclasses import dataclass

import numpy as np

from harness.motion.found_masks import followed_masks
from harness.physics.system import System
from harness.video.mosaic import spread
from harness.vision.background import estimate_background
from harness.vision.foreground import LINGERING, find_background, find_masks
from harness.vision.images import distance, grow
from harness.vision.locate import centre_of_mass

SAMPLED_FRAMES = 48
SAMPLED_VIDEOS = 8
COMPARED_FRAMES = 8
LEAST_CONTRAST = 0.03
"""Of the range of a colour channel. If no pixel changes by more, nothing moves."""
LEAST_NOISE = 0.005
"""Of the range of a colour channel: about one step of its 255."""
NOTICEABLE = 12
"""Grey levels by which a pixel must differ from the empty scene to show another one."""
MOST_DIFFERENT = 0.05
"""The share of the picture that may differ from the empty scene, besides the objects, in a video of that scene."""
MOST_OTHER_SCENES = 0.25
"""If a larger share of the videos has another background, they have none in common."""
MARGIN = 2
"""Pixels beyond an object's mask, which hold the rest of its soft outline."""


@dataclass(frozen=True)
class Start:
    """The empty scene, and how frames differ from it. Colours run from 0 to 1 and sizes are in pixels."""

    plate: np.ndarray
    """The empty scene, (H, W, 3)."""
    noise: float
    """The change of colour that means nothing."""
    contrast: float
    """The change of colour that an object usually makes."""
    radius: float
    """The radius of a disc with the area of the largest object."""
    reach: int
    """How far from an object's centre the encoder and the decoder look."""
    palette: np.ndarray
    """The objects' mean colours (K, 3), from 0 to 255. They set the objects' order."""
    cover: float
    """The share of the picture that the objects take up."""


def has_other_background(video: np.ndarray, plate: np.ndarray, cover: float) -> bool:
    """Whether a video (T, H, W, 3) never shows the plate in more of the picture than slow objects could hide."""
    nearest = distance(video[:: 1 + len(video) // COMPARED_FRAMES], 255 * plate).min(axis=0)
    return bool((nearest > NOTICEABLE).mean() > MOST_DIFFERENT + cover)


def masks_over(video: np.ndarray, system: System, plate: np.ndarray) -> np.ndarray:
    """The objects' masks (T, H, W) over a plate from 0 to 255. Even steps of time suffice to tell what they are."""
    return followed_masks(video, np.arange(len(video), dtype=float), system, plate)


def mean_colours(video: np.ndarray, masks: np.ndarray, objects: int) -> np.ndarray:
    """The mean colour (K, 3) of each object in masks (T, H, W), or 0 for one that never shows."""
    shown = [video[masks == number] for number in range(1, objects + 1)]
    return np.array([pixels.sum(axis=0) / max(len(pixels), 1) for pixels in shown])


def find_start(videos: np.ndarray, system: System, own_scenes: bool) -> Start | None:
    """The start from videos (N, T, H, W, 3), or None if nothing in them moves.

    With `own_scenes`, videos that have no background in common take the start from the first one that shows a motion.
    """
    start = _common_start(videos, system)
    if len(videos) == 1 or not own_scenes:
        return start
    if start is not None:
        others = [has_other_background(video, start.plate, min(start.cover, MOST_DIFFERENT)) for video in videos]
        if np.mean(others) <= MOST_OTHER_SCENES:
            return start
    return next(filter(None, (_common_start(video[None], system) for video in videos[:SAMPLED_VIDEOS])), None)


def _sampled(videos: np.ndarray) -> np.ndarray:
    """Some frames (F, H, W, 3) of videos, from which to take the empty scene."""
    # Objects often start slowly from one place. By the second half of several videos they have spread out.
    first = videos.shape[1] // 2 if len(videos) >= SAMPLED_VIDEOS else 0
    frames = videos[:, first:].reshape(-1, *videos.shape[2:])
    return frames[np.sort(np.random.default_rng(0).permutation(len(frames))[:SAMPLED_FRAMES])]


def _without_ghosts(plate: np.ndarray, videos: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The plate, taken again from beside the masks (N, T, H, W) where an object lingers, and may have stayed in it."""
    frames, masks = videos.reshape(-1, *videos.shape[2:]), masks.reshape(-1, *masks.shape[2:])
    rows = spread(len(frames), SAMPLED_FRAMES)
    covered = grow(masks[rows], 1).mean(axis=0)
    lingering = (covered > LINGERING) & (covered < 1)
    return np.where(lingering[..., None], estimate_background(frames[rows], masks[rows]), plate)


def _common_start(videos: np.ndarray, system: System) -> Start | None:
    frames, some = _sampled(videos), videos[:SAMPLED_VIDEOS]
    plate = find_background(frames, system)
    if len(videos) >= SAMPLED_VIDEOS and not system.cue:
        # By chance, half of the frames may have the object in one place, where it then stays in their median.
        plate = estimate_background(frames, find_masks(frames, system, plate))
    change = distance(frames, plate) / 255
    contrast = float(np.quantile(change.max(axis=(1, 2)), 0.75))
    if contrast < LEAST_CONTRAST:
        return None
    noise = min(max(3 * float(np.median(change)), LEAST_NOISE), contrast / 3)
    masks = np.array([masks_over(video, system, plate) for video in some])
    if len(videos) < SAMPLED_VIDEOS and not system.cue:
        plate = _without_ghosts(plate, some, masks)
    each = [_sizes(masks == number) for number in range(1, system.objects + 1)]
    if not all(map(len, each)):
        return None
    # An object that comes closer must fit at its largest.
    radius, extent = np.max([np.quantile(sizes, 1.0 if system.cue else 0.6, axis=0) for sizes in each], axis=0)
    fullest = np.argmax([len(np.unique(video)) for video in masks])
    palette = mean_colours(videos[fullest], masks[fullest], system.objects)
    return Start(
        plate / 255, noise, contrast, float(radius), int(np.ceil(extent)) + MARGIN, palette, (masks > 0).mean()
    )


def _sizes(masks: np.ndarray) -> np.ndarray:
    """The radius of a disc of its area, and its reach from its centre, for each filled mask of (N, T, H, W)."""
    sizes = []
    for mask in masks[masks.any(axis=(2, 3))]:
        points = np.argwhere(mask)[:, ::-1] + 0.5
        sizes.append([np.sqrt(len(points) / np.pi), np.linalg.norm(points - centre_of_mass(mask), axis=1).max()])
    return np.array(sizes)
