"""Why no object can be followed in a clip."""

import numpy as np

from harness.errors import Refusal
from harness.motion.clip import StabilisedClip
from harness.vision.blobs import THICK, BlobDetector
from harness.vision.location import Location

SMALLEST_MOVER = 9
"""Pixels of area. Anything smaller may be noise."""
MOSTLY = 0.6
"""The share of the frames in which something must hold for it to be the cause."""
OUT_OF_VIEW = "what moves is mostly out of view, or cut by the edge of the picture. Film it from farther away"


def _at_edge(clip: StabilisedClip, centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Which objects (N,) of `sizes` touch the edge of the clip's panorama, in which they have `centres` (N, 2)."""
    reach = sizes / 2 + 1
    return ((centres < reach) | (centres > clip.panorama.shape[1::-1] - reach)).any(axis=1)


def is_cut(clip: StabilisedClip, location: Location) -> bool:
    """Whether the picture's edge cuts an object in most of the frames that show it, and so shifts its centre."""
    seen = location.positions[np.isfinite(location.positions[:, 0])]
    return bool(_at_edge(clip, seen + clip.origin, location.extent).mean() > MOSTLY)


def why_lost(clip: StabilisedClip) -> str:
    """The cause, as a clause, by what changes most in a few of the frames. It is empty if those show no cause."""
    detector = BlobDetector(clip.panorama, clip.samples)
    blobs = (detector.blobs(detector.compare(sample))[THICK] for sample in clip.samples)
    largest = [max(found, key=lambda blob: blob.area) for found in blobs if found]
    boxes = np.array([(blob.x, blob.y, blob.width, blob.height) for blob in largest if blob.area >= SMALLEST_MOVER])
    if not len(boxes):
        return "nothing moves, or what moves is too small or too like its background to be seen"
    return OUT_OF_VIEW if _at_edge(clip, boxes[:, :2], boxes[:, 2:]).mean() > MOSTLY else ""


def lost(clip: StabilisedClip) -> Refusal:
    """The refusal of a clip in which nothing can be followed."""
    return Refusal(f"{clip.recording.path}: {why_lost(clip) or 'nothing moves steadily enough to be followed'}.")
