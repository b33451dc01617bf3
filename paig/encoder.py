"""The encoder: a U-Net marks the object, and its position is the mask's centre of mass."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from paig.start import Start

Tensor = Any
SHADOW_SALIENCE = 0.1


class UNet(layers.Layer):
    """One logit a pixel. Two poolings; each level has twice the channels of the one above."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        sizes = (channels, 2 * channels, 4 * channels)
        self.down = [layers.Conv2D(size, 3, padding="same", activation="relu") for size in sizes]
        self.up = [layers.Conv2D(size, 3, padding="same", activation="relu") for size in sizes[1::-1]]
        self.narrow = [layers.Conv2D(size, 1) for size in sizes[1::-1]]
        self.head = layers.Conv2D(1, 1, kernel_initializer="zeros")

    def call(self, pictures: Tensor) -> Tensor:
        height, width = pictures.shape[1:3]
        hidden, skips = ops.pad(pictures, ((0, 0), (0, -height % 4), (0, -width % 4), (0, 0))), []
        for level, convolution in enumerate(self.down):
            hidden = convolution(ops.max_pool(hidden, 2, 2) if level else hidden)
            skips.append(hidden)
        for narrow, convolution, skip in zip(self.narrow, self.up, skips[1::-1], strict=True):
            hidden = convolution(ops.image.resize(narrow(hidden), skip.shape[1:3], "nearest") + skip)
        return self.head(hidden)[:, :height, :width, 0]


def _band(size: int, radius: float) -> np.ndarray:
    """A Gaussian blur along one axis, as a matrix."""
    index = np.arange(size)
    return np.exp(-(((index[:, None] - index) / radius) ** 2) / 2).astype(np.float32)


def _solidity(frames: Tensor, plate: Tensor) -> Tensor:
    """The share (B, H, W) of each pixel's change that a shadow, which only dims the scene, cannot explain."""
    dimming = ops.minimum(ops.sum(frames * plate, axis=-1) / (ops.sum(plate * plate, axis=-1) + 1e-6), 1.0)
    left, whole = (ops.sum(ops.square(frames - part), axis=-1) for part in (dimming[..., None] * plate, plate))
    return ops.sqrt(left / (whole + 1e-6))


class Encoder(layers.Layer):
    """Frames (B, H, W, 3), from 0 to 1, to positions (B, 2) and the masks (B, H, W) behind them.

    The U-Net reweights each pixel's change from the empty scene, so training starts on the moving thing
    and not at a random place. Only the surroundings of the strongest spot count, so that far noise has
    no leverage on the centre.
    """

    def __init__(self, start: Start, channels: int) -> None:
        super().__init__()
        self.unet, self.start = UNet(channels), start

    def call(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        start, (height, width) = self.start, frames.shape[1:3]
        plate = ops.convert_to_tensor(start.plate, "float32")
        difference = (frames - plate) / start.contrast
        change = ops.sqrt(ops.sum(ops.square(difference), axis=-1))
        logits = self.unet(ops.concatenate([difference, change[..., None], plate + 0 * frames], axis=-1))
        masks = ops.relu(change - start.noise / start.contrast) * 2 * keras.activations.sigmoid(logits)

        down, across = (ops.convert_to_tensor(_band(size, start.radius)) for size in (height, width))
        salience = ops.stop_gradient(masks) * (SHADOW_SALIENCE + _solidity(frames, plate))
        blurred = ops.matmul(ops.matmul(down, salience), across)
        peak = ops.argmax(ops.reshape(blurred, (-1, height * width)), axis=-1)
        rows, columns = ops.arange(height, dtype="float32"), ops.arange(width, dtype="float32")
        near_row = ops.abs(rows - ops.cast(peak // width, "float32")[:, None]) <= start.reach + 1
        near_column = ops.abs(columns - ops.cast(peak % width, "float32")[:, None]) <= start.reach + 1
        masks = masks * ops.cast(near_row, "float32")[:, :, None] * ops.cast(near_column, "float32")[:, None, :]

        x = ops.sum(ops.sum(masks, axis=1) * (columns + 0.5), axis=-1)
        y = ops.sum(ops.sum(masks, axis=2) * (rows + 0.5), axis=-1)
        return ops.stack([x, y], axis=-1) / (ops.sum(masks, axis=(1, 2))[:, None] + 1e-6), masks
