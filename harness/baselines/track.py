"""Classical tracking: no network, and no fit to pixels."""

import cv2
import numpy as np

from harness.baselines.background import plates
from harness.model import Model, Observations, Prediction, Problem, needs_one_tracked_object
from harness.physics.fit import fit_tracks
from harness.physics.least_squares import Tracks
from harness.video.background import grow
from harness.video.centroids import mask_positions

CENTROID_NOISE = 0.05


class Track(Model):
    """Fits the equation to the masks' centroids, and pastes the object where it leads."""

    uses_masks = True

    def supports(self, problem: Problem) -> bool | str:
        return needs_one_tracked_object(problem)

    def predict(self, observations: Observations, times: np.ndarray) -> Prediction:
        assert observations.masks is not None
        system, centres = observations.system, mask_positions(observations.masks, 1)
        scenes = fit_tracks(system, Tracks(observations.times, centres), CENTROID_NOISE).scenes
        poses = system.simulate(scenes, times)
        frames = np.empty((*times.shape, *observations.frames.shape[2:]), np.uint8)
        for index, plate in enumerate(plates(observations)):
            masks = observations.masks[index]
            fullest = masks.sum(axis=(1, 2)).argmax()
            cut = grow(masks[fullest, None], 1)[0, ..., None].astype(np.float32)
            sprite = np.dstack([cut * observations.frames[index, fullest], cut])
            for step, shift in enumerate(np.nan_to_num(poses[index, :, 0, :2] - centres[index, fullest, 0])):
                moved = cv2.warpAffine(sprite, np.c_[np.eye(2), shift], plate.shape[1::-1])
                frames[index, step] = np.rint(moved[..., :3] + (1 - moved[..., 3:]) * plate).clip(0, 255)
        return Prediction.of_scenes(system, scenes, poses, frames)
