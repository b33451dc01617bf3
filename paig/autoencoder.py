"""The encoder and decoder together, applied to NumPy videos of any length."""

from dataclasses import asdict

import numpy as np
from keras import ops

from harness.model import Observations, locate
from harness.physics.lattice import snap
from harness.physics.least_squares import Tracks
from paig.decoder import Decoder
from paig.encoder import Encoder
from paig.start import Start

PIXELS_AT_ONCE = 2**18


class Autoencoder:
    """`phase` (2,) is the lattice that the videos' object is drawn on, or NaN if it moves smoothly."""

    def __init__(self, start: Start, channels: int, template_scale: int) -> None:
        self.start, self.phase = start, np.full(2, np.nan)
        self.encoder, self.decoder = Encoder(start, channels), Decoder(start, template_scale)
        self.encoder(start.plate[None].astype(np.float32))
        self.weights = self.encoder.weights + self.decoder.weights

    def track(self, observations: Observations) -> tuple[Tracks, np.ndarray, np.ndarray]:
        """The encoded tracks, `clipping` (N, T, 2) and the masks (N, T, H, W).

        Where the picture's edge cuts the object, `clipping` is the way from the mask's centre to the object's.
        """
        centres, masks = self.encode(observations.frames)
        positions = np.array([locate(video) for video in masks])
        tracks = Tracks(observations.times, positions[:, :, None], outlier=max(1.0, self.start.radius / 3))
        return tracks, np.nan_to_num(positions - centres), masks

    def encode(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Centres of mass (N, T, 2) and masks (N, T, H, W) of uint8 videos. A faint mask is emptied."""
        flat = frames.reshape(-1, *frames.shape[2:])
        outputs = [map(ops.convert_to_numpy, self.encoder(part / np.float32(255))) for part in self._parts(flat)]
        centres, masks = map(np.concatenate, zip(*outputs, strict=True))
        peaks = masks.max(axis=(1, 2), keepdims=True)
        masks *= peaks > 0.15 * np.median(peaks)
        return centres.reshape(*frames.shape[:2], 2), masks.reshape(frames.shape[:-1])

    def draw(self, poses: np.ndarray, offset: np.ndarray) -> np.ndarray:
        """uint8 frames (T, H, W, 3) of poses (T, 3), with `offset` added to the scene. NaN draws no object."""
        flat = np.nan_to_num(np.c_[snap(poses[:, :2], self.phase), poses[:, 2]], nan=-1e4).astype(np.float32)
        parts = (
            ops.convert_to_numpy(self.decoder(part, ops.convert_to_tensor(offset))).clip(0, 1)
            for part in self._parts(flat)
        )
        return np.concatenate([np.rint(part * 255).astype(np.uint8) for part in parts])

    def arrays(self) -> dict[str, np.ndarray]:
        weights = {f"weight_{index}": ops.convert_to_numpy(weight) for index, weight in enumerate(self.weights)}
        return {
            "phase": self.phase,
            "template_scale": np.array(self.decoder.scale),
            **asdict(self.start),
            **weights,
        }

    @classmethod
    def of_arrays(cls, arrays: dict[str, np.ndarray], channels: int) -> "Autoencoder":
        sizes = (arrays[name].item() for name in ("noise", "contrast", "radius", "reach"))
        network = cls(Start(arrays["plate"], *sizes), channels, int(arrays["template_scale"]))
        network.phase = arrays["phase"]
        for index, weight in enumerate(network.weights):
            weight.assign(arrays[f"weight_{index}"])
        return network

    def _parts(self, items: np.ndarray) -> list[np.ndarray]:
        pixels = len(items) * self.start.plate[..., 0].size
        return np.array_split(items, min(len(items), 1 + pixels // PIXELS_AT_ONCE))
