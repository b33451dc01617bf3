"""The video of an answer: the original beside the what-if, under a clock."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from harness.video.encode import write_video
from harness.video.mosaic import enlarge

FPS, SHORTEST, LONGEST = 30, 3.0, 12.0
PANEL, BAR, GAP = 420, 32, 4
PIXELS_AT_ONCE = 2**23
Draw = Callable[[np.ndarray], np.ndarray | list[np.ndarray]]
"""From times (T,) to uint8 frames."""


def _panel(frame: np.ndarray, label: str) -> np.ndarray:
    factor = PANEL / np.sqrt(frame[..., 0].size)
    sized = enlarge(frame, PANEL) if factor > 0.75 else cv2.resize(frame, None, None, factor, factor, cv2.INTER_AREA)
    panel = cv2.copyMakeBorder(sized, BAR, 0, 0, GAP, cv2.BORDER_CONSTANT, value=(235, 235, 235))
    return cv2.putText(panel, label, (8, BAR - 10), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (20, 20, 20), 1, cv2.LINE_AA)


def write_comparison(path: Path, original: Draw, changed: Draw, seconds: float, fps: int = FPS) -> None:
    """It plays in real time, unless that would be shorter than `SHORTEST` seconds or longer than `LONGEST`."""
    times = np.linspace(0, seconds, round(fps * np.clip(seconds, SHORTEST, LONGEST)) + 1)
    first = original(times[:1])[0]

    def frames() -> Iterator[np.ndarray]:
        for part in np.array_split(times, min(len(times), 1 + len(times) * first[..., 0].size // PIXELS_AT_ONCE)):
            for time, left, right in zip(part, original(part), changed(part), strict=True):
                yield cv2.hconcat([_panel(left, f"Original  {time:.2f} s"), _panel(right, "What if")])

    height, width = _panel(first, "").shape[:2]
    write_video(path, frames(), (2 * width - GAP, height), fps)
