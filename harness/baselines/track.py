"""Classical tracking: no network, and no fit to pixels."""

import cv2
import numpy as np

from harness.baselines.background import plates
from harness.model import Model, Observations, Prediction, Problem, needs_a_track, read_track
from harness.physics.drawing import zoom_and_gain
from harness.physics.fit import fit_tracks
from harness.physics.least_squares import Tracks
from harness.video.background import grow

CENTROID_NOISE = 0.05


class Track(Model):
    """Fits the equation to the masks' centroids, and pastes each object where it leads."""

    uses_masks = True

    def supports(self, problem: Problem) -> bool | str:
        return needs_a_track(problem)

    def predict(self, observations: Observations, times: np.ndarray) -> Prediction:
        assert observations.masks is not None
        system, empty = observations.system, plates(observations)
        videos = list(zip(observations.frames, observations.masks, empty, strict=True))
        numbers = np.arange(1, system.objects + 1)[:, None, None]
        tracks = np.array([read_track(system, masks[:, None] == numbers, seen, plate) for seen, masks, plate in videos])
        scenes = fit_tracks(system, Tracks(observations.times, tracks), CENTROID_NOISE).scenes
        poses = system.simulate(scenes, times)
        frames = np.empty((*times.shape, *observations.frames.shape[2:]), np.uint8)
        for index, (seen, masks, plate) in enumerate(videos):
            pictures = np.repeat(plate[None], times.shape[1], axis=0)
            for k in range(system.objects):
                fullest = (masks == k + 1).sum(axis=(1, 2)).argmax()
                cut = (grow(masks[fullest, None] == k + 1, 1)[0] & np.isin(masks[fullest], (0, k + 1)))[..., None]
                sprite, there = np.dstack([cut * seen[fullest], cut]).astype(np.float32), tracks[index, fullest, k]
                _paste(pictures, sprite, there, poses[index, :, k], system.cue)
            frames[index] = np.rint(pictures).clip(0, 255)
        return Prediction.of_scenes(system, scenes, poses, frames)


def _paste(pictures: np.ndarray, sprite: np.ndarray, there: np.ndarray, poses: np.ndarray, cue: str | None) -> None:
    """Draw a sprite (H, W, 4), whose object was read `there`, into each of the pictures at its pose."""
    for picture, pose, zoom, gain in zip(pictures, poses, *zoom_and_gain(np, cue, poses, there[-1]), strict=True):
        motion = np.c_[zoom * np.eye(2), pose[:2] - 0.5 - zoom * (there[:2] - 0.5)]
        if np.isfinite(motion).all():
            moved = gain * cv2.warpAffine(sprite, motion, picture.shape[1::-1])
            picture[:] = moved[..., :3] + (1 - moved[..., 3:]) * picture
