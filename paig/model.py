"""PAIG behind the harness's model interface."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import keras
import numpy as np

from harness.errors import Refusal
from harness.fitting.search import FEWEST_POINTS
from harness.model import Model, Observations, Painter, Prediction
from harness.physics.recipes import as_recipe
from harness.support.devices import chosen_device
from harness.support.settings import checked_settings
from paig.checkpoint import load_trained, save_trained
from paig.curves import save_curves
from paig.descent import Descent
from paig.devices import evaluate, sees_gpu
from paig.looks import Looks
from paig.prediction import Trained
from paig.rollout import INPUT_FRAMES
from paig.settings import Settings
from paig.training import train


class PAIG(Model):
    """Learns one setup's looks, camera and constants from its videos, without masks or labels."""

    trained: Trained

    def __init__(self, seed: int = 0, device: str = "auto", **settings: Any) -> None:
        super().__init__(seed)
        self.settings = checked_settings(Settings, settings)
        self.training_videos = self.settings.training_videos
        self.fewest_frames = INPUT_FRAMES + 1 if self.settings.learned_velocity else FEWEST_POINTS
        self.device = chosen_device(device, sees_gpu, keras.backend.backend())
        self.curves: list[dict[str, Any]] = []

    def fit(self, observations: Observations) -> None:
        keras.utils.set_random_seed(self.seed)
        settings, descent = self.settings, Descent(self.seed, self.snapshots)
        system = as_recipe(observations.system, settings.euler_steps, settings.impacts_as_force)
        with self._placed():
            self.trained = train(replace(observations, system=system), settings, descent)
        self.curves = descent.curves

    def predict(self, observations: Observations, times: np.ndarray) -> Prediction:
        height, width = self.trained.network.size
        if observations.frames.shape[2:4] != (height, width):
            raise Refusal(f"checkpoint: this PAIG was trained on pictures of {width}×{height}; the dataset's differ.")
        with self._placed():
            return self.trained.predict(observations, times)

    def render(self, states: np.ndarray) -> np.ndarray:
        looks = Looks(self.trained.network.decoder)
        with self._placed():
            return np.array([looks.draw(poses) for poses in states])

    def painter(self, observations: Observations, times: np.ndarray, video: int) -> Painter:
        with self._placed():
            looks = self.trained.looks_of(observations[video : video + 1])[0]

        def paint(poses: np.ndarray) -> np.ndarray:
            with self._placed():
                return looks.draw(poses)

        return paint

    def encode(self, frames: np.ndarray) -> np.ndarray:
        with self._placed():
            return self.trained.readings(frames).reshape(*frames.shape[:2], -1)

    def features(self, frames: np.ndarray) -> np.ndarray:
        encoder = self.trained.network.encoder
        with self._placed():
            maps = [evaluate(encoder.features, inputs) for inputs in self.trained.encoder_inputs(frames)]
        return np.moveaxis(np.array(maps), -1, 2)

    def save(self, folder: Path) -> None:
        save_trained(self.trained, folder / "paig.npz")
        save_curves(self.curves, folder)

    def load(self, folder: Path) -> None:
        with self._placed():
            self.trained = load_trained(folder / "paig.npz", self.settings)

    def _placed(self) -> Any:
        return keras.device("gpu" if self.device == "cuda" else "cpu")
