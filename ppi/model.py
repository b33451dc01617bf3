"""PPI behind the harness's model interface."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from harness.model import (
    Model,
    Observations,
    Prediction,
    Problem,
    Refusal,
    checked_settings,
    needs_one_tracked_object,
)
from harness.physics.lattice import snap
from harness.physics.system import System
from harness.physics.views import Slanted
from ppi.fields import BackgroundField, ObjectField
from ppi.scene import Scene
from ppi.settings import Settings
from ppi.start import find_start
from ppi.training import fit_pixels

BATCH_PIXELS = {"cpu": 2**17, "cuda": 2**26}
"""Observed pixels that are fitted side by side. On a CPU, a larger batch falls out of the cache."""


def _fingerprint(observations: Observations) -> str:
    digest = hashlib.sha256(observations.system.name.encode())
    for array in (observations.frames, observations.times, observations.masks):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


class PPI(Model):
    """Fits each video alone. Asked about videos other than those it holds, it fits them first."""

    uses_masks = True

    def __init__(self, seed: int = 0, device: str = "auto", **settings: Any) -> None:
        super().__init__(seed)
        self.settings = checked_settings(Settings, settings)
        if device == "cuda" and not torch.cuda.is_available():
            raise Refusal("device=cuda, but PyTorch sees no GPU. Use device=cpu, or install a CUDA build of torch.")
        self.device = "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
        self.fitted = ""
        self.batches: list[Scene] = []
        self.scenes = self.phase = np.empty((0, 2))

    def supports(self, problem: Problem) -> bool | str:
        return needs_one_tracked_object(problem)

    def fit(self, observations: Observations) -> None:
        self._fit(replace(observations, system=self._system(observations)), None)
        self.fitted = _fingerprint(observations)

    def refine(self, observations: Observations, scenes: np.ndarray) -> np.ndarray:
        self._fit(observations, scenes)
        return self.scenes

    def _system(self, observations: Observations) -> System:
        size = np.array(observations.frames.shape[3:1:-1])
        return Slanted(observations.system, size / 2, size.max()) if self.settings.homography else observations.system

    def _fit(self, observations: Observations, scenes: np.ndarray | None) -> None:
        size = max(1, BATCH_PIXELS[self.device] // observations.frames[0, ..., 0].size)
        self.batches, self.fitted, results = [], "", []
        for rows in np.array_split(np.arange(len(observations)), -(-len(observations) // size)):
            start = find_start(observations[rows], None if scenes is None else scenes[rows])
            scene = self._scene(observations.system.rotates, start.plate, start.colour, start.spread, start.suppleness)
            results.append((fit_pixels(scene, observations[rows], start, self.settings, self.seed), start.phase))
            self.batches.append(scene)
        self.scenes, self.phase = map(np.concatenate, zip(*results, strict=True))

    def predict(self, observations: Observations, times: np.ndarray) -> Prediction:
        if self.fitted != _fingerprint(observations):
            self.fit(observations)
        system = self._system(observations)
        poses = system.simulate(self.scenes, times)
        return Prediction.of_scenes(system, self.scenes, poses, self.render(poses))

    def render(self, states: np.ndarray) -> np.ndarray:
        poses = np.concatenate([snap(states[:, :, 0, :2], self.phase[:, None]), states[:, :, 0, 2:]], axis=-1)
        sizes = [len(scene.object.colour) for scene in self.batches]
        parts = torch.from_numpy(poses).float().to(self.device).split(sizes)
        return np.concatenate([scene.draw(part).cpu().numpy() for scene, part in zip(self.batches, parts, strict=True)])

    def save(self, folder: Path) -> None:
        first = self.batches[0]
        arrays: dict[str, Any] = {
            name: torch.cat([scene.state_dict()[name] for scene in self.batches]).cpu().numpy()
            for name in first.state_dict()
        }
        np.savez(
            folder / "ppi.npz",
            scenes=self.scenes,
            phase=self.phase,
            fitted=self.fitted,
            rotates=first.rotates,
            **arrays,
        )

    def load(self, folder: Path) -> None:
        with np.load(folder / "ppi.npz") as saved:
            self.scenes, self.phase, self.fitted = saved["scenes"], saved["phase"], str(saved["fitted"])
            plate = np.zeros_like(saved["background.coefficients"]).transpose(0, 2, 3, 1)
            spread = np.tile(np.eye(2), (len(plate), 1, 1))
            scene = self._scene(
                bool(saved["rotates"]), plate, saved["object.colour"], spread, saved["object.suppleness"]
            )
            scene.load_state_dict({name: torch.from_numpy(saved[name]) for name in scene.state_dict()})
        self.batches = [scene]

    def _scene(self, rotates: bool, *start: np.ndarray) -> Scene:
        plate, colour, spread, suppleness = (torch.from_numpy(array).float() for array in start)
        thing = ObjectField(colour, spread, suppleness, self.settings, self.seed)
        return Scene(BackgroundField(plate), thing, rotates).to(self.device)
