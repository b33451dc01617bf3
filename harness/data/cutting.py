"""Cut a take into a dataset's videos.

Whatever a model gets of a video is made without any frame after its last observed one: its steadying, its background
and its masks. Only the truth, which is the positions and the later masks, comes from following the whole recording.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from harness.data.layout import Videos
from harness.data.takes import Framing, Source, Take
from harness.errors import Refusal
from harness.motion.clip import StabilisedClip
from harness.motion.follow import follow
from harness.motion.found_masks import completed_masks, followed_masks, likeliest_path
from harness.motion.tracked import TrackedMotion
from harness.physics.flight import rotated
from harness.physics.system import System
from harness.video.clip import Clip
from harness.vision.crop import Crop
from harness.vision.locate import mask_positions
from harness.vision.rigid import segment


def _poses(motion: TrackedMotion, video: StabilisedClip, count: int) -> np.ndarray:
    """The objects' poses (count, K, 3) in the first frames of a video that has been read."""
    tracked = motion.clip
    rows = np.searchsorted(tracked.frames, video.frames[:count]).clip(max=len(tracked) - 1)
    poses = motion.poses(rows)
    for number, (row, pose) in enumerate(zip(rows, poses, strict=True)):
        filmed = tracked.as_filmed(row, pose[:, :2]) * tracked.zoom / video.zoom
        pose[:, :2] = video.from_filmed(number, filmed)
    return poses


def _masks_along(motion: TrackedMotion, video: StabilisedClip, frames: np.ndarray, crop: Crop) -> np.ndarray:
    """The masks (T, H, W) of a motion's objects in the first cropped `frames` (T, H, W, 3) of a video."""
    size = motion.size * motion.clip.zoom / video.zoom * crop.factor
    return segment(frames, crop.poses(_poses(motion, video, len(frames))), size)


def _searched_masks(
    source: Source, video: StabilisedClip, frames: np.ndarray, crop: Crop, system: System
) -> np.ndarray:
    """The masks of a video's first `frames`, from following the recording afresh up to the last of them.

    The equation tells the object from a hand or a shadow. The masks are empty if so few frames show no such motion.
    """
    observed = f"{video.frames[0]}:{video.frames[len(frames) - 1] + 1}"
    try:
        motion = follow(video.recording, system, replace(source.options, frames=observed, start=None, end=None))
    except Refusal:
        return np.zeros(frames.shape[:3], np.uint8)
    return _masks_along(motion, video, frames, crop)


def _observed_masks(frames: np.ndarray, times: np.ndarray, system: System, searched: np.ndarray) -> np.ndarray:
    """The masks of a video's observed `frames`.

    The crop holds the objects throughout, so `searched` masks that lose one may be of something else. They then
    compete with those that the cropped frames give on their own.
    """
    if np.isfinite(mask_positions(searched[None], system.objects)).all():
        return searched
    rivals = np.array([completed_masks(frames, times, system, followed_masks(frames, times, system)), searched])
    return rivals[likeliest_path(system, times, mask_positions(rivals, system.objects))]


def _numbered_like(masks: np.ndarray, others: np.ndarray, objects: int) -> np.ndarray:
    """Masks (T, H, W) whose objects have the numbers of those in `others` that they overlap most."""
    numbers = range(1, objects + 1)
    overlaps = [[np.sum((masks == mine) & (others == theirs)) for theirs in numbers] for mine in numbers]
    return np.r_[0, 1 + linear_sum_assignment(overlaps, maximize=True)[1]].astype(np.uint8)[masks]


def _centres(poses: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The centres (T, K, 2) of the objects in masks (T, H, W), of which any one point has the poses (T, K, 3)."""
    offsets = mask_positions(masks[None], poses.shape[1])[0] - poses[..., :2]
    own = np.ma.masked_invalid(rotated(np, np.moveaxis(offsets, -1, 0), -poses[..., 2]))
    usual = np.ma.median(own, axis=1, keepdims=True).filled(0)
    return poses[..., :2] + np.moveaxis(rotated(np, usual, poses[..., 2]), 0, -1)


def _cut_video(take: Take, places: np.ndarray, source: Clip, framing: Framing, system: System) -> list[np.ndarray]:
    """The frames (T, H, W, 3), masks (T, H, W) and positions (T, K, 2) of the video whose frames `source` holds."""
    video, crop, observed = StabilisedClip(source, known_rows=framing.observed), framing.crop, framing.observed
    rows = range(len(video))
    frames = np.array([crop.picture(frame) for frame in video.read(rows)])
    if mask_source := take.source.options.mask_source(take.source.path):
        masks = np.array([crop.mask(mask) for _, mask in mask_source.read(video, rows)])
    else:
        masks = _masks_along(take.motion, video, frames, crop)
        searched = _searched_masks(take.source, video, frames[:observed], crop, system)
        found = _observed_masks(frames[:observed], video.times[:observed] - video.times[0], system, searched)
        masks[:observed] = _numbered_like(found, masks[:observed], system.objects)
    poses = crop.poses(_poses(take.motion, video, len(video)))
    positions = poses[..., :2] if take.motion.is_round else _centres(poses, masks)
    return [frames, masks, np.where(np.isfinite(take.motion.positions[places]), positions, np.nan)]


def cut_videos(take: Take, places: np.ndarray, framing: Framing, system: System) -> Videos:
    """The videos at `places` (N, T) of a take's track. Their labels say where in the recording they lie."""
    whole, rows = take.motion.clip, take.motion.rows[places]
    wanted = np.unique(rows)
    clip = Clip(whole.recording, whole.frames[wanted], framing.decoded_pixels)
    # One pass decodes the frames of all the videos, which would otherwise each start from the file's beginning.
    clip.prefetch(range(1), range(len(clip)))
    sources = [clip.retimed(np.searchsorted(wanted, each), whole.times[each], []) for each in rows]
    cuts = [_cut_video(take, *video, framing, system) for video in zip(places, sources, strict=True)]
    frames, masks, positions = map(np.array, zip(*cuts, strict=True))
    crop, count = framing.crop, len(rows)
    labels = {
        "source/frames": whole.frames[rows],
        "source/crop": np.tile(np.r_[crop.corner * clip.zoom, crop.extent * clip.zoom], (count, 1)),
        "source/resize": np.tile(crop.factor / clip.zoom, (count, 1)),
    }
    return Videos(frames, whole.times[rows] - whole.times[rows[:, :1]], masks, positions, labels=labels)
