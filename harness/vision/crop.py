"""A part of the picture, at a smaller size."""

from dataclasses import dataclass

import cv2
import numpy as np

SMALLEST_SIDE = 16


@dataclass(frozen=True)
class Crop:
    """The box at `corner` of `extent` source pixels, resized to `size`; each is (x, y)."""

    corner: np.ndarray
    extent: np.ndarray
    size: np.ndarray

    @classmethod
    def around(cls, points: np.ndarray, margin: float, picture: tuple[int, int], factor: float = 1.0) -> Crop:
        """The box around points (T, 2), within a picture, shrunk by about `factor` with its aspect ratio kept."""
        factor = min(1.0, max(factor, SMALLEST_SIDE / min(picture)))
        low, high = (
            np.maximum(points.min(axis=0) - margin, 0),
            np.minimum(points.max(axis=0) + margin, picture),
        )
        size = np.minimum(
            np.maximum(np.ceil((high - low) * factor), SMALLEST_SIDE),
            np.floor(np.multiply(picture, factor) + 1e-9),
        )
        extent = np.round(size / factor).astype(int)
        corner = np.clip(np.round((low + high - extent) / 2).astype(int), 0, picture - extent)
        return cls(corner, extent, size.astype(int))

    @property
    def factor(self) -> np.ndarray:
        """New pixels for each source pixel, along x and y."""
        return self.size / self.extent

    def picture(self, frame: np.ndarray) -> np.ndarray:
        (left, top), (right, bottom) = self.corner, self.corner + self.extent
        return cv2.resize(frame[top:bottom, left:right], tuple(self.size), interpolation=cv2.INTER_AREA)

    def mask(self, mask: np.ndarray) -> np.ndarray:
        return (self.picture(mask * np.uint8(255)) >= 100).view(np.uint8)

    def poses(self, poses: np.ndarray) -> np.ndarray:
        """Poses (..., 3) of the source, in the crop."""
        return np.concatenate([(poses[..., :2] - self.corner) * self.factor, poses[..., 2:]], axis=-1)
