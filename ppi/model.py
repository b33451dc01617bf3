"""PPI behind the harness's model interface."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from harness.fitting.search import FEWEST_POINTS
from harness.fitting.standard_errors import standard_errors
from harness.model import Model, Observations, Painter, Prediction
from harness.physics.recipes import as_recipe
from harness.physics.system import System
from harness.support.devices import chosen_device
from harness.support.settings import checked_settings
from harness.vision.stabilise import steady
from ppi.appearance import Appearance
from ppi.fitted import Fitted
from ppi.motion import Motion
from ppi.physics_step import covariances
from ppi.settings import Settings
from ppi.start import find_start
from ppi.training import Training

BATCH_PIXELS = {"cpu": 2**22, "cuda": 2**24}
"""Observed pixels that are fitted side by side. A step costs much the same for one small video as for several."""
FREE_FIELD_PIXELS = {"cpu": 2**13, "cuda": 2**20}
"""The same for the published object, which is evaluated everywhere. On a CPU, more would fall out of the cache."""


def _fingerprint(observations: Observations) -> str:
    digest = hashlib.sha256(observations.system.name.encode())
    for array in (observations.frames, observations.times, observations.masks):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


class PPI(Model):
    """Fits each video alone. Asked about videos other than those it holds, it fits them without keeping the result."""

    uses_masks = True
    fewest_frames = FEWEST_POINTS
    fitted: Fitted

    def __init__(self, seed: int = 0, device: str = "auto", **settings: Any) -> None:
        super().__init__(seed)
        self.settings = checked_settings(Settings, settings)
        self.device = chosen_device(device, torch.cuda.is_available, "PyTorch")
        self.fingerprint = ""
        """Names the videos of `fitted`."""

    def fit(self, observations: Observations) -> None:
        self.fitted, self.fingerprint = self._fit_videos(observations), _fingerprint(observations)

    def refine(self, observations: Observations, scenes: np.ndarray) -> np.ndarray:
        return self._trained(observations, scenes).fit.scenes

    def predict(self, observations: Observations, times: np.ndarray) -> Prediction:
        fitted = self._fitted_to(observations)
        system = fitted.system(self._recipe(observations))
        motion = Motion.of_scenes(system, fitted.scenes, np.hstack([observations.times, times]), observations.times)
        frames = fitted.draw(motion.part(frames=slice(observations.times.shape[1], None)))
        prediction = Prediction.of_scenes(system, fitted.scenes, observations, times)
        return replace(prediction, frames=frames, stderr=fitted.stderr)

    def render(self, states: np.ndarray) -> np.ndarray:
        return self.fitted.draw(Motion.still(states))

    def painter(self, observations: Observations, times: np.ndarray, video: int) -> Painter:
        alone = Fitted.of_arrays(self._fitted_to(observations).arrays(video), self.settings, self.device)
        return lambda poses: alone.draw(Motion.still(poses[None]))[0]

    def save(self, folder: Path) -> None:
        np.savez(folder / "ppi.npz", fitted=self.fingerprint, **self.fitted.arrays())

    def load(self, folder: Path) -> None:
        with np.load(folder / "ppi.npz") as saved:
            self.fitted = Fitted.of_arrays(dict(saved), self.settings, self.device)
            self.fingerprint = str(saved["fitted"])

    def _recipe(self, observations: Observations) -> System:
        return as_recipe(observations.system, None, self.settings.impacts_as_force)

    def _fitted_to(self, observations: Observations) -> Fitted:
        return self.fitted if self.fingerprint == _fingerprint(observations) else self._fit_videos(observations)

    def _fit_videos(self, observations: Observations) -> Fitted:
        """Fit a batch of videos at a time, starting after those that an interrupted run had finished."""
        settings, snapshot = self.settings, f"ppi-{_fingerprint(observations)}"
        if settings.steady:
            frames, masks = steady(observations.frames, observations.masks, may_shake=observations.may_shake)
            observations = replace(observations, frames=frames, masks=masks)
        observations = replace(observations, system=self._recipe(observations))
        batch_pixels = (BATCH_PIXELS if settings.guided_object else FREE_FIELD_PIXELS)[self.device]
        batches = -(-len(observations) // max(1, batch_pixels // observations.frames[0, ..., 0].size))
        saved = self.snapshots.load(snapshot)
        fitted = Fitted.of_arrays(saved, settings, self.device) if saved else None
        for rows in np.array_split(np.arange(len(observations)), batches):
            if fitted is None or rows[0] >= len(fitted):
                batch = self._fit_batch(observations[rows])
                fitted = batch if fitted is None else fitted.followed_by(batch, observations.system)
                self.snapshots.offer(snapshot, fitted.arrays)
        assert fitted is not None
        return fitted

    def _trained(self, observations: Observations, scenes: np.ndarray | None = None) -> Training:
        system, settings = observations.system, self.settings
        start = find_start(observations, settings, scenes)
        appearance = Appearance(start.sketches, system.rotates, system.cue, settings, self.seed).to(self.device)
        training = Training(appearance, observations, start, settings)
        training.run(settings.steps or 0)
        return training

    def _fit_batch(self, observations: Observations) -> Fitted:
        training, stderr = self._trained(observations), {}
        fit, evidence = training.fit, training.evidence
        # Gradient descent may stop short of the best fit, where standard errors mean nothing.
        if self.settings.path_steps:
            stderr = standard_errors(fit, evidence.tracks, observations.rulers, covariances(fit, evidence))
        return Fitted([training.appearance], fit.scenes, fit.system.names, stderr)
