"""Take changes of light and of white balance out of frames, so that what still differs has moved."""

import cv2
import numpy as np

from harness.video.mosaic import spread
from harness.vision.background import estimate_background
from harness.vision.images import middle

DARKEST, BRIGHTEST = 16, 250  # grey levels: beyond them, noise or clipping hides a change of light
LEAST_USABLE = 0.4  # of the pixels: with fewer in that range, they may be the object's
LEAST_CHANGE = 0.02  # of the brightness: correcting less would add more rounding than it removes
SAMPLED_PIXELS = 1500  # their median ratio is good to about 0.2%


def exposure_gain(values: np.ndarray, reference: np.ndarray) -> float:
    """How many times brighter grey values (N,) are than those of a reference; 1 if too few of them tell."""
    usable = (reference > DARKEST) & (reference < BRIGHTEST)
    if np.count_nonzero(usable) < LEAST_USABLE * len(usable):
        return 1.0
    return max(middle(values[usable] / reference[usable]), 0.1)


def channel_gains(frame: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The exposure gain (3,) of each channel of a frame (H, W, 3) over a reference picture."""
    step = max(1, round(np.sqrt(frame[..., 0].size / SAMPLED_PIXELS)))
    channels = (
        picture[::step, ::step].reshape(-1, 3).T.astype(np.float32, order="C") for picture in (frame, reference)
    )
    return np.array(list(map(exposure_gain, *channels, strict=True)))


def with_gains(picture: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return cv2.transform(picture, np.diag(gains))


def correct_exposure(frames: np.ndarray) -> np.ndarray:
    """uint8 frames (T, H, W, 3) at their usual brightness. If the light is steady, they stay as they are."""
    reference = estimate_background(frames[spread(len(frames), 15)])
    gains = np.array([channel_gains(frame, reference) for frame in frames])
    if np.abs(gains - 1).max() < LEAST_CHANGE:
        return frames
    return np.array(list(map(with_gains, frames, 1 / gains, strict=True)))
