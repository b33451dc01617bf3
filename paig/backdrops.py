"""Videos that were filmed against another scene than the one that PAIG learns, as repeats of a setup often are."""

from dataclasses import replace

import numpy as np

from harness.model import Observations, distance, empty_scene
from paig.start import Start

NOTICEABLE = 12
MOST_DIFFERENT = 0.05


def strangers(frames: np.ndarray, plate: np.ndarray) -> np.ndarray:
    """Which videos (N, T, H, W, 3) never show the plate in more of the picture than a slow object could hide."""
    return np.array(
        [(distance(video, 255 * plate).min(axis=0) > NOTICEABLE).mean() > MOST_DIFFERENT for video in frames]
    )


def transplant(observations: Observations, start: Start) -> tuple[Observations, np.ndarray]:
    """The videos with their objects put in front of the learned scene, and each one's own scene less that one."""
    frames, offsets = observations.frames.copy(), np.zeros((len(observations), *start.plate.shape), np.float32)
    for index in np.flatnonzero(strangers(frames, start.plate)):
        own = empty_scene(frames[index])
        offsets[index] = own / 255 - start.plate
        behind = 1 - np.clip(distance(frames[index], own) / (0.6 * 255 * start.contrast), 0, 1)
        frames[index] = np.rint(frames[index] - 255 * behind[..., None] * offsets[index]).clip(0, 255)
    return replace(observations, frames=frames), offsets
