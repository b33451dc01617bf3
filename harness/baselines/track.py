"""The best that we can do without learning: locate the objects, fit the equation, and move sprites along it."""

from dataclasses import replace

import numpy as np

from harness.baselines.looks import Looks, fit_looks
from harness.fitting.least_squares import Tracks
from harness.fitting.perspective import SceneFit, fit_scenes
from harness.fitting.search import FEWEST_POINTS
from harness.fitting.standard_errors import standard_errors
from harness.fitting.strays import with_strays
from harness.model import Model, Observations, Painter, Prediction
from harness.physics.system import System
from harness.vision.background import estimate_background
from harness.vision.locate import read_track
from harness.vision.matte import mattes
from harness.vision.stabilise import steady
from harness.vision.subpixel import locate_precisely

LEAST_NOISE = 0.003
"""Pixels. A smaller gain in a track's fit is no evidence for a further value, such as damping or a tilted camera."""


def locate(system: System, frames: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The track (T, K, 2 or 3) of one video's frames (T, H, W, 3) and masks (T, H, W)."""
    if not system.cue:
        return locate_precisely(frames, masks, system.objects).positions
    background = estimate_background(frames, masks)
    return read_track(system, mattes(frames, masks, background, system.objects), frames, background)


def fit_videos(observations: Observations) -> tuple[Tracks, SceneFit, list[Looks]]:
    """Each video's track, scene and looks. No video's result depends on another's."""
    frames, masks = steady(observations.frames, observations.masks, may_shake=observations.may_shake)
    assert masks is not None
    system, times = observations.system, observations.times
    positions = np.array([locate(system, *video) for video in zip(frames, masks, strict=True)])
    tracks = Tracks(times, positions, lasting_error=observations.lasting_error)
    fit = fit_scenes(system, tracks, observations.camera, LEAST_NOISE, observations.real_camera)
    if observations.filmed_with:
        fit = with_strays(fit, tracks)
    return tracks, fit, [fit_looks(fit.system, *video) for video in zip(fit.scenes, frames, masks, times, strict=True)]


class Track(Model):
    """It has no network, and no pixel moves its path once the objects are located."""

    uses_masks = True
    fewest_frames = FEWEST_POINTS

    def predict(self, observations: Observations, times: np.ndarray) -> Prediction:
        tracks, fit, looks = fit_videos(observations)

        def render(poses: np.ndarray) -> np.ndarray:
            return np.array([video.draw(path) for video, path in zip(looks, poses, strict=True)])

        prediction = Prediction.of_scenes(fit.system, fit.scenes, observations, times, render)
        return replace(prediction, stderr=standard_errors(fit, tracks, observations.rulers))

    def painter(self, observations: Observations, times: np.ndarray, video: int) -> Painter:
        (looks,) = fit_videos(observations[video : video + 1])[2]
        return looks.draw
