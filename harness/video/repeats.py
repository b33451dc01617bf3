"""Find frames that repeat the one before from the pictures, and undo a conversion to a higher frame rate."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from harness.video.clip import Clip

# Pictures are compared at no more than this many pixels, and at most half their size, which averages noise away.
COMPARED_PIXELS = 320 * 180
# A change is measured by the value that this many samples reach, so that a lone speck does not count.
CHANGED_SAMPLES = 4
# An encoder goes on refining a repeated picture, which changes it by up to this many levels of 255.
CODING_CHANGE = 25
# Beside larger changes, a repeat may change by up to this share of them.
REPEAT_SHARE = 0.4
LONGEST_RUN = 5
# The rates from which files are converted: as shares of the file's own rate, and in frames a second.
SOURCE_SHARES = (1 / 2, 4 / 5, 2 / 5, 1 / 3, 1 / 4, 1 / 5, 1 / 6)
SOURCE_RATES = (25, 24, 30, 50, 60, 20, 15, 12, 10, 24000 / 1001, 30000 / 1001, 60000 / 1001)
# A sparser pattern could be the turning points of a swing, so it is left to the motion.
LARGEST_SHARE = 0.85
PHASES = 24
# A pattern needs this many clear repeats, and this many of them for each frame that contradicts it.
FEWEST_REPEATS, REPEATS_A_CONTRADICTION = 2, 10


@dataclass(frozen=True)
class Changes:
    """What the pictures say of each frame of a clip, as masks (T,).

    A frame is `still` if it looks like the one before, as a repeat or a resting object does. It is `clear_repeat`
    if, besides, something is passing through the picture at the time.
    """

    still: np.ndarray
    clear_repeat: np.ndarray


def _change(first: np.ndarray, second: np.ndarray) -> int:
    """How much the most changed part of the picture has changed, in levels of 255."""
    differences = cv2.absdiff(first, second).reshape(len(first), -1)
    # The largest samples lie in the lines with the largest peaks, and sorting those alone is far quicker.
    lines = differences[np.argsort(differences.max(axis=1))[-CHANGED_SAMPLES:]]
    return int(np.sort(lines, axis=None, kind="stable")[-CHANGED_SAMPLES])


def _thumbnail(frame: np.ndarray) -> np.ndarray:
    """The frame, halved until it has at most `COMPARED_PIXELS`. OpenCV halves far quicker than it shrinks otherwise."""
    height, width = np.maximum(np.array(frame.shape[:2]) // 2, 1)
    half = cv2.resize(frame[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return _thumbnail(half) if width * height > COMPARED_PIXELS else half


def _measure_changes(clip: Clip) -> tuple[np.ndarray, np.ndarray]:
    """For each frame (T,), its change from the one before, and the change from two before it to the one after.

    The second is measured only for a frame that changes much less than one of those before it.
    """
    step, across = np.zeros((2, len(clip)))
    earlier: list[np.ndarray] = []
    for row, picture in enumerate(map(_thumbnail, clip.read(range(len(clip)), clip.searched))):
        if row >= 1:
            step[row] = _change(picture, earlier[-1])
        if row >= 3 and step[row - 1] < REPEAT_SHARE * step[:row][-LONGEST_RUN - 1 :].max():
            across[row - 1] = _change(picture, earlier[-3])
        earlier = [*earlier[-2:], picture]
    return step, across


def find_changes(clip: Clip) -> Changes:
    step, across = _measure_changes(clip)
    largest = sliding_window_view(np.pad(step, LONGEST_RUN), LONGEST_RUN).max(axis=-1)
    around = np.minimum(largest[: len(step)], largest[LONGEST_RUN + 1 :])
    much_less = step < REPEAT_SHARE * around
    # At a turning point, too, two frames are alike, but then so are the frames on either side of the pair.
    passing = (around > CODING_CHANGE) & (across > 0.8 * around)
    still = much_less | (step < CODING_CHANGE)
    still[0] = False
    return Changes(still, still & much_less & passing)


def source_rates(playback_fps: float) -> np.ndarray:
    """The rates from which a file of this rate may have been converted, the likeliest first."""
    return np.r_[playback_fps * np.array(SOURCE_SHARES), SOURCE_RATES]


def regular_repeats(changes: Changes, playback_fps: float) -> tuple[float, np.ndarray] | None:
    """The lower rate from which the clip was converted, and its repeats (T,); None if no such pattern fits.

    The pattern also tells which frames are repeats where the object is too slow for the pictures to show it.
    """
    best, fewest = None, changes.clear_repeat.sum() / REPEATS_A_CONTRADICTION
    if changes.clear_repeat.sum() < FEWEST_REPEATS:
        return None
    phases = (np.arange(PHASES)[:, None] + 0.5) / PHASES
    rates = source_rates(playback_fps)
    for rate in rates[rates <= LARGEST_SHARE * playback_fps]:
        shown = np.floor(np.arange(len(changes.still)) * rate / playback_fps + phases)
        repeats = np.diff(shown, prepend=-1) == 0
        contradictions = np.where(repeats, ~changes.still, changes.clear_repeat).sum(axis=-1)
        if contradictions.min() < fewest:
            best, fewest = (float(rate), repeats[contradictions.argmin()]), contradictions.min()
    return best
