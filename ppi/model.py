"""PPI behind the harness's model interface."""

import hashlib
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
from harness.support.devices import chosen_device, thread_count
from harness.support.progress import shared_progress
from harness.support.settings import checked_settings
from harness.support.threads import THREADS, in_threads
from ppi.appearance import Appearance
from ppi.fitted import Fitted
from ppi.motion import Motion
from ppi.physics_step import covariances
from ppi.settings import Settings
from ppi.start import Start, find_start, start_at
from ppi.training import Training

BATCH_PIXELS = {"cpu": 2**22, "cuda": 2**25}
"""Observed pixels that are fitted side by side. A step costs much the same for one small video as for several."""
FREE_FIELD_PIXELS = {"cpu": 2**13, "cuda": 2**20}
"""The same for the published object, which is evaluated everywhere. On a CPU, more would fall out of the cache."""
MOST_THREADS = {"cpu": THREADS, "cuda": 1}
"""Each thread fits a batch of its own."""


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
        with self._fitting(batches=1) as after_step:
            return self._trained(observations, start_at(scenes, observations, self.settings), after_step).fit.scenes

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
        observations = replace(observations, system=self._recipe(observations))
        batches, saved = self._batches(observations), self.snapshots.load(snapshot)
        fitted = Fitted.of_arrays(saved, settings, self.device) if saved else None
        left = [rows for rows in batches if fitted is None or rows[0] >= len(fitted)]
        threads = min(thread_count(), MOST_THREADS[self.device])
        with self._fitting(len(left)) as after_step:
            for batch in in_threads(lambda rows: self._fit_batch(observations[rows], after_step), left, threads):
                fitted = batch if fitted is None else fitted.followed_by(batch, observations.system)
                self.snapshots.offer(snapshot, fitted.arrays)
        assert fitted is not None
        return fitted

    def _batches(self, observations: Observations) -> list[np.ndarray]:
        """The rows of the videos that are fitted together."""
        pixels = (BATCH_PIXELS if self.settings.guided_object else FREE_FIELD_PIXELS)[self.device]
        size = max(1, pixels // observations.frames[0, ..., 0].size)
        return np.array_split(np.arange(len(observations)), math.ceil(len(observations) / size))

    @contextmanager
    def _fitting(self, batches: int) -> Iterator[Callable[[], None]]:
        """Yields what to call after each step. Meanwhile torch keeps each operation in one thread.

        The operations are so small that waking a second thread would take longer than its share of the work.
        """
        before = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            with shared_progress("Fitting PPI", batches * (self.settings.steps or 0)) as advance:
                yield advance
        finally:
            torch.set_num_threads(before)

    def _trained(self, observations: Observations, start: Start, after_step: Callable[[], None]) -> Training:
        system, settings = observations.system, self.settings
        appearance = Appearance(start.sketches, system.rotates, system.cue, settings, self.seed).to(self.device)
        training = Training(appearance, observations, start, settings)
        training.run(settings.steps or 0, after_step)
        return training

    def _fit_batch(self, observations: Observations, after_step: Callable[[], None]) -> Fitted:
        # A GPU would wait longer for the start than it trains. On a CPU, the other cores have batches of their own.
        start = find_start(observations, self.settings, thread_count() if self.device == "cuda" else 1)
        training, stderr = self._trained(observations, start, after_step), {}
        fit, evidence = training.fit, training.evidence
        # Gradient descent may stop short of the best fit, where standard errors mean nothing.
        if self.settings.path_steps:
            stderr = standard_errors(fit, evidence.tracks, observations.rulers, covariances(fit, evidence))
        return Fitted([training.appearance], fit.scenes, fit.system.names, stderr)
