"""PAIG behind the harness's model interface."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import keras
import numpy as np

from harness.model import (
    Model,
    Observations,
    Prediction,
    Problem,
    Refusal,
    checked_settings,
    locate,
    needs_one_tracked_object,
)
from harness.physics.population import Population, fit_states
from paig.autoencoder import Autoencoder
from paig.backdrops import strangers, transplant
from paig.devices import choose_device
from paig.settings import Settings
from paig.start import find_start
from paig.training import train_autoencoder, train_jointly

# A template finer than the picture needs many views, at many sub-pixel offsets.
VIEWS_FOR_FINE_TEMPLATE = 200


class PAIG(Model):
    """Learns one setup's looks and constants from many videos, without masks or labels."""

    network: Autoencoder
    population: Population
    rotates: bool

    def __init__(self, seed: int = 0, device: str = "auto", **settings: Any) -> None:
        super().__init__(seed)
        self.settings = checked_settings(Settings, settings)
        self.training_videos = self.settings.training_videos
        self.device = choose_device(device)
        self.offsets = np.empty(0)

    def supports(self, problem: Problem) -> bool | str:
        return needs_one_tracked_object(problem)

    def fit(self, observations: Observations) -> None:
        keras.utils.set_random_seed(self.seed)
        random = np.random.default_rng(self.seed)
        start = find_start(observations.frames)
        if start is not None and strangers(observations.frames, start.plate).mean() > 0.25:
            # No scene is common to the videos, so learn that of the first one.
            start = find_start(observations.frames[:1])
        if start is None:
            raise Refusal("PAIG has nothing to learn: nothing moves in the observed frames.")
        observations = transplant(observations, start)[0]
        scale = self.settings.template_scale if observations.times.size >= VIEWS_FOR_FINE_TEMPLATE else 1
        self.rotates = observations.system.rotates
        with self._placed():
            self.network = Autoencoder(start, self.settings.channels, scale)
            train_autoencoder(self.network, observations, self.settings, random)
            self.population = train_jointly(self.network, observations, self.settings, random)

    def predict(self, observations: Observations, times: np.ndarray) -> Prediction:
        height, width = self.network.start.plate.shape[:2]
        if observations.frames.shape[2:4] != (height, width):
            raise Refusal(f"checkpoint: this PAIG was trained on pictures of {width}×{height}; the dataset's differ.")
        observations, self.offsets = transplant(observations, self.network.start)
        with self._placed():
            tracks = self.network.track(observations)[0]
        scenes = fit_states(observations.system, self.population, tracks)[0]
        poses = observations.system.simulate(scenes, times)
        return Prediction.of_scenes(observations.system, scenes, poses, self.render(poses))

    def render(self, states: np.ndarray) -> np.ndarray:
        with self._placed():
            offsets = self.offsets if len(self.offsets) == len(states) else np.zeros(len(states), np.float32)
            poses = states[:, :, 0] * [1, 1, self.rotates]
            return np.array([self.network.draw(poses[video], offsets[video, ...]) for video in range(len(poses))])

    def encode(self, frames: np.ndarray) -> np.ndarray:
        with self._placed():
            return np.array([locate(masks) for masks in self.network.encode(frames)[1]])

    def save(self, folder: Path) -> None:
        arrays: dict[str, Any] = self.network.arrays() | asdict(self.population)
        np.savez(folder / "paig.npz", rotates=self.rotates, **arrays)

    def load(self, folder: Path) -> None:
        with np.load(folder / "paig.npz") as saved, self._placed():
            self.network = Autoencoder.of_arrays(dict(saved), self.settings.channels)
            self.population = Population(saved["constants"], saved["shared"], saved["own"])
            self.rotates = bool(saved["rotates"])

    def _placed(self) -> Any:
        return keras.device("gpu" if self.device == "cuda" else "cpu")
