"""overlay.mp4: the clip as it was filmed, with each object's path drawn on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from harness.motion.clip import StabilisedClip
from harness.video.encode import write_video

OVERLAY = "overlay.mp4"
OVERLAY_PIXELS, FASTEST_PLAYBACK = 640 * 480, 60
PATH_COLOURS = ((255, 40, 40), (255, 200, 0), (60, 220, 60), (255, 80, 255), (90, 130, 255), (255, 255, 255))
MEASURED_COLOUR = (0, 230, 255)
TAIL = 60
"""The frames of its path that an object trails."""
FRACTION_BITS = 4
"""OpenCV draws at sixteenths of a pixel."""
STYLE = {"lineType": cv2.LINE_AA, "shift": FRACTION_BITS}


@dataclass(frozen=True)
class Marks:
    """One object's smooth `path` and `measured` positions, (T, 2) each and NaN where unknown, and its `width`."""

    path: np.ndarray
    measured: np.ndarray
    width: float


def _fixed_point(points: np.ndarray) -> np.ndarray:
    """The known ones of points (N, 2), as OpenCV takes them."""
    return np.round((points[np.isfinite(points[:, 0])] - 0.5) * 2**FRACTION_BITS).astype(np.int32)


def _draw(frame: np.ndarray, points: np.ndarray, radius: float, colour: tuple[int, ...], label: str) -> None:
    """`points` (N, 2) are an object's recent path, and then its measured position."""
    cv2.polylines(frame, [_fixed_point(points[:-1])], False, colour, **STYLE)
    for centre in _fixed_point(points[-2:-1]):
        cv2.circle(frame, centre.tolist(), round(radius * 2**FRACTION_BITS), colour, 2, **STYLE)
        corner = (centre >> FRACTION_BITS) + np.array([1, -1]) * round(0.8 * radius)
        cv2.putText(frame, label, corner.tolist(), cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour, 2, cv2.LINE_AA)
    for centre in _fixed_point(points[-1:]):
        cv2.circle(frame, centre.tolist(), round(1.5 * 2**FRACTION_BITS), MEASURED_COLOUR, cv2.FILLED, **STYLE)


def _frames(
    clip: StabilisedClip, rows: np.ndarray, objects: list[Marks], size: tuple[int, int]
) -> Iterator[np.ndarray]:
    factor = np.divide(size, clip.size)
    for index, (row, frame) in enumerate(zip(rows, clip.source.read(rows), strict=True)):
        frame = cv2.resize(frame, size)
        for number, (marks, colour) in enumerate(zip(objects, PATH_COLOURS, strict=False), 1):
            points = np.vstack([marks.path[max(0, index - TAIL) : index + 1], marks.measured[index]])
            filmed = np.where(np.isnan(points), np.nan, clip.as_filmed(row, np.nan_to_num(points)))
            label = str(number) if len(objects) > 1 else ""
            _draw(frame, filmed * factor, 0.6 * marks.width * factor.mean() + 3, colour, label)
        yield frame


def write_overlay(folder: Path, clip: StabilisedClip, rows: np.ndarray, objects: list[Marks]) -> None:
    """Draw the objects' marks, which are given at `rows` (T,) of the clip, in its stabilised pixels."""
    size = min(clip.size, clip.recording.size_within(OVERLAY_PIXELS))
    fps = clip.recording.playback_fps / np.median(np.diff(rows))
    write_video(folder / OVERLAY, _frames(clip, rows, objects, size), size, min(fps, FASTEST_PLAYBACK))
