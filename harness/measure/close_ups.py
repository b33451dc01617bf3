"""masks.png: close-ups of each object in a few frames, with its mask outlined."""

from pathlib import Path

import numpy as np
from PIL import Image

from harness.motion.tracked import TrackedMotion
from harness.video.mosaic import enlarge, mosaic, outline, spread
from harness.vision.patches import Patches, window
from harness.vision.segment import object_masks, outlines

VIEWS = 8
TILE = 128  # pixels
SEARCH_MARGIN = 1.15  # times the object's size: how far from its known place it may lie


def _masks(motion: TrackedMotion, rows: np.ndarray, poses: np.ndarray, patches: Patches) -> np.ndarray:
    """One object's masks (T, h, w) in the patches around its poses (T, 3): the user's, or else those found there."""
    if motion.masks is not None:
        given = zip(motion.masks.read(motion.clip, rows), patches.corners, strict=True)
        return np.array([window(mask, corner, patches.size, patches.step) > 0.5 for (_, mask), corner in given])
    places = np.c_[patches.from_picture(poses[:, :2]), poses[:, 2]]
    near = outlines(places, SEARCH_MARGIN * motion.size / patches.step + 3, patches.visible.shape[1:])
    return object_masks(patches.pictures, patches.backgrounds, within=near) > 0


def _tiles(motion: TrackedMotion, rows: np.ndarray, poses: np.ndarray) -> list[np.ndarray]:
    """The close-ups of one object at its poses (T, 3)."""
    clip, box = motion.clip, np.full(2, 2 * motion.size.max())
    patches = Patches.cut(clip.read(rows), clip.background, poses[:, :2], np.ones(len(rows), bool), box)
    pictures, masks = patches.pictures.round().astype(np.uint8), _masks(motion, rows, poses, patches).view(np.uint8)
    return [outline(enlarge(picture, TILE), enlarge(mask, TILE)) for picture, mask in zip(pictures, masks, strict=True)]


def write_close_ups(path: Path, motion: TrackedMotion) -> None:
    rows = motion.rows[spread(len(motion.rows), VIEWS)]
    tiles = [_tiles(motion, rows, poses) for poses in motion.poses(rows).swapaxes(0, 1)]
    Image.fromarray(mosaic(np.array(tiles))).save(path)
