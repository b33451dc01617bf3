"""What PPI has learned of some videos, and its form as plain arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from harness.physics.strays import system_with_strays
from harness.physics.system import System
from ppi import format_1
from ppi.appearance import Appearance
from ppi.motion import Motion
from ppi.settings import Settings
from ppi.sketch import Sketch

STDERR = "stderr."


@dataclass(frozen=True)
class Fitted:
    """N videos: the `appearances` of their batches, and their `scenes` (N, P) of the quantities `names`.

    `stderr` holds the standard errors (N,) of the parameters, if the fit gives any.
    """

    appearances: list[Appearance]
    scenes: np.ndarray
    names: list[str]
    stderr: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.scenes)

    @property
    def values(self) -> dict[str, np.ndarray]:
        return dict(zip(self.names, self.scenes.T, strict=True))

    def system(self, plain: System) -> System:
        """The form of a `plain` system that the scenes belong to."""
        if self.names:
            return system_with_strays(plain, self.values)
        return format_1.system_of(plain, self.scenes, self.appearances[0].width, self.appearances[0].height)

    def followed_by(self, other: Fitted, plain: System) -> Fitted:
        """These videos and the `other` ones. What only some have, such as a camera, is neutral in the rest."""
        system = system_with_strays(plain, self.values | other.values)
        scenes = np.vstack([system.pack(self.values), system.pack(other.values)])
        stderr = {name: np.concatenate([errors, other.stderr[name]]) for name, errors in self.stderr.items()}
        return Fitted(self.appearances + other.appearances, scenes, system.names, stderr)

    def draw(self, motion: Motion) -> np.ndarray:
        """uint8 frames (N, T, H, W, 3)."""
        frames, first = [], 0
        for appearance in self.appearances:
            last = first + appearance.count * appearance.objects
            frames.append(appearance.draw(motion.part(slice(first, last)).to(appearance.grid.device)).cpu().numpy())
            first = last
        return np.concatenate(frames)

    def arrays(self, video: int | None = None) -> dict[str, Any]:
        """The arrays of all the videos, or of one."""
        first, states = self.appearances[0], [appearance.state_dict() for appearance in self.appearances]
        each = {name: torch.cat([state[name] for state in states]).cpu().numpy() for name in states[0]}
        each |= {"scenes": self.scenes} | {STDERR + name: errors for name, errors in self.stderr.items()}
        if video is not None:
            each = {name: np.split(array, len(self))[video] for name, array in each.items()}
        shape = (first.objects, first.height, first.width)
        return each | {"names": self.names, "rotates": first.rotates, "cue": first.cue or "", "shape": shape}

    @classmethod
    def of_arrays(cls, arrays: dict[str, Any], settings: Settings, device: str) -> Fitted:
        sketches = [Sketch.blank(*arrays["shape"])] * len(arrays["scenes"])
        appearance = Appearance(sketches, bool(arrays["rotates"]), str(arrays["cue"]) or None, settings, seed=0)
        blank = {name: tensor.numpy() for name, tensor in appearance.state_dict().items()}
        arrays = format_1.upgraded_arrays(arrays, blank)
        for name, array in blank.items():
            if arrays[name].shape != array.shape:
                raise ValueError(f"{name} has the shape {arrays[name].shape}, not {array.shape}")
        appearance.load_state_dict({name: torch.from_numpy(arrays[name]) for name in blank})
        stderr = {name.removeprefix(STDERR): array for name, array in arrays.items() if name.startswith(STDERR)}
        return cls(
            [appearance.to(device).eval()], arrays["scenes"], [str(name) for name in arrays.get("names", [])], stderr
        )
