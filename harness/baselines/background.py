"""The object is gone."""

import numpy as np

from harness.model import Model, Observations, Prediction
from harness.vision.background import estimate_background


class Background(Model):
    """Shows the empty scene. A model that scores below this draws the object in the wrong place."""

    uses_masks = True

    def predict(self, observations: Observations, times: np.ndarray) -> Prediction:
        assert observations.masks is not None
        scenes = np.array(list(map(estimate_background, observations.frames, observations.masks, strict=True)))
        return Prediction(np.rint(scenes).astype(np.uint8)[:, None].repeat(times.shape[1], axis=1))
