"""The decoder: a spatial transformer places the object's template over a learned background."""

from typing import Any

import numpy as np
from keras import layers, ops
from scipy import ndimage

from paig.start import Start

Tensor = Any
# How fast each part learns, against the optimiser's one rate.
TEMPLATE_PACE, BACKGROUND_PACE = 5.0, 0.25


def bilinear(template: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Values (..., C) of a square template (S, S, C) at cell coordinates, continued by its rim."""
    size = template.shape[0]
    x, y = ops.clip(x, 0, size - 1.001), ops.clip(y, 0, size - 1.001)
    left, top = ops.stop_gradient(ops.floor(x)), ops.stop_gradient(ops.floor(y))
    # One look-up fetches a cell's four corners.
    corners = ops.concatenate([template[:-1, :-1], template[:-1, 1:], template[1:, :-1], template[1:, 1:]], axis=-1)
    cells = ops.take(ops.reshape(corners, ((size - 1) ** 2, -1)), ops.cast(top * (size - 1) + left, "int32"), axis=0)
    upper, lower = ops.split(cells, 2, axis=-1)
    first, second = ops.split(upper + (y - top)[..., None] * (lower - upper), 2, axis=-1)
    return first + (x - left)[..., None] * (second - first)


class Decoder(layers.Layer):
    """Poses (B, 3), as x, y and a clockwise turn, to frames (B, H, W, 3).

    The template holds content, already multiplied by its mask, and the mask, at `scale` cells a pixel.
    A pendulum's pose turns about the cell's learned pivot, so the template does too.
    """

    def __init__(self, start: Start, scale: int) -> None:
        super().__init__()
        self.start, self.scale = start, scale
        self.middle = (start.reach + 1) * scale
        inner = 2 * self.middle - 1
        self.template = self.add_weight(shape=(inner, inner, 4), initializer="zeros", name="template")
        self.background = self.add_weight(shape=start.plate.shape, initializer="zeros", name="background")
        self.built = True

    def imitate(self, frames: np.ndarray, masks: np.ndarray, positions: np.ndarray) -> None:
        """Start the template at the encoder's usual view of the object, in frames (B, H, W, 3) from 0 to 1."""
        across = np.arange(1 - self.middle, self.middle) / self.scale
        u, v = np.meshgrid(across, across)
        views = []
        for frame, mask, (x, y) in zip(frames, masks, positions, strict=True):
            share = np.clip(mask / max(np.median(mask[mask > 0.5 * mask.max()]), 1e-6), 0, 1)[..., None]
            view = np.dstack([(frame - (1 - share) * self.start.plate) * (share > 0), share])
            where = [y - 0.5 + v, x - 0.5 + u]
            views.append([ndimage.map_coordinates(layer, where, order=1) for layer in view.transpose(2, 0, 1)])
        self.template.assign(np.mean(views, axis=0).transpose(1, 2, 0).astype(np.float32) / TEMPLATE_PACE)

    def call(self, poses: Tensor, offset: Tensor = None) -> Tensor:
        height, width = self.start.plate.shape[:2]
        x, y, turn = (poses[:, index, None, None] for index in range(3))
        # Sample only a window around the object; two products with one-hot matrices paste it in place.
        window = ops.arange(-self.start.reach - 1, self.start.reach + 2, dtype="float32")
        columns = ops.stop_gradient(ops.floor(x)) + window
        rows = ops.stop_gradient(ops.floor(y)) + window[:, None]
        dx, dy = (columns + 0.5 - x) * self.scale, (rows + 0.5 - y) * self.scale
        cos, sin = ops.cos(turn), ops.sin(turn)
        template = ops.pad(self.template * TEMPLATE_PACE, ((1, 1), (1, 1), (0, 0)))
        patch = bilinear(template, dx * cos + dy * sin + self.middle, dy * cos - dx * sin + self.middle)
        to_columns = ops.cast(ops.equal(columns, ops.arange(width, dtype="float32")[:, None]), "float32")
        to_rows = ops.cast(ops.equal(rows, ops.arange(height, dtype="float32")), "float32")
        placed = ops.einsum("bih,biwc->bhwc", to_rows, ops.einsum("bwj,bijc->biwc", to_columns, patch))
        content, mask = ops.split(placed, [3], axis=-1)
        background = ops.convert_to_tensor(self.start.plate, "float32") + self.background * BACKGROUND_PACE
        return content + (1 - mask) * (background if offset is None else background + offset)
