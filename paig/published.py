"""The published encoder and decoder. Both work on whole pictures, and start from random weights."""

import numpy as np
from keras import initializers, layers, ops

from harness.physics.system import System
from harness.vision.drawing import zoom_and_gain
from paig.devices import Batch, Tensor, evaluate
from paig.sighting import Sighting
from paig.transformer import place
from paig.unet import PublishedUNet

HIDDEN_UNITS = 200
OUTSIDE_LOGIT = -5.0
"""An object's logit beyond its template. The background's is 1."""
LARGEST_LOGIT = 30.0


class DenseEncoder(layers.Layer):
    """A U-Net gives each object a mask, and two dense layers read the masked picture.

    A reading is an `angle`, or else x, y and, for a system with a cue, the prominence.
    """

    def __init__(self, system: System, size: tuple[int, int], channels: int, precision: str, angle: bool) -> None:
        super().__init__()
        height, width = size
        self.unet = PublishedUNet(channels, system.objects, max(size), precision)
        ranges = [np.pi] if angle else [width / 2, height / 2, *[width / 4] * bool(system.cue)]
        self.half = np.array(ranges, np.float32)
        self.middle = self.half * (not angle)
        self.hidden = [layers.Dense(HIDDEN_UNITS, activation="relu", dtype=precision) for _ in range(2)]
        self.head = layers.Dense(len(self.half), activation="tanh")
        self({"frames": np.zeros((1, *size, 3), np.float32)})

    def inputs(self, sighting: Sighting) -> dict[str, np.ndarray]:
        return {"frames": sighting.frames}

    def features(self, batch: Batch) -> Tensor:
        return self.unet.levels(batch["frames"])[-1]

    def call(self, batch: Batch) -> Tensor:
        """The readings (B, K, R) of the batch's frames (B, H, W, 3)."""
        frames = batch["frames"]
        weights = ops.exp(ops.minimum(self.unet(frames) - 1, LARGEST_LOGIT))
        masks = weights / (1 + ops.sum(weights, axis=1, keepdims=True))
        masked = masks[:, :, None] * ops.transpose(frames, (0, 3, 1, 2))[:, None]
        hidden = ops.reshape(masked, (-1, int(np.prod(frames.shape[1:]))))
        readings = self.head(self.hidden[1](self.hidden[0](hidden)))
        half, middle = map(ops.convert_to_tensor, (self.half, self.middle))
        return middle + half * ops.reshape(readings, (-1, masks.shape[1], len(self.half)))


class Generated(layers.Layer):
    """An array that is the output of a tanh layer on a constant input."""

    def __init__(self, *shape: int) -> None:
        super().__init__()
        self.shape = shape
        self.hidden, self.head = layers.Dense(HIDDEN_UNITS, "tanh"), layers.Dense(int(np.prod(shape)))
        self.value()
        self.built = True

    def value(self) -> Tensor:
        return ops.reshape(self.head(self.hidden(ops.ones((1, 10)))), self.shape)


class GeneratedDecoder(layers.Layer):
    """Generated templates of half the picture's size, at `scale` cells a pixel, and a background, joined by softmax."""

    def __init__(self, system: System, size: tuple[int, int], scale: float, turns: bool) -> None:
        super().__init__()
        self.cue, self.size, self.scale, self.turns = system.cue, size, scale, turns
        self.usual = self.add_weight(shape=(), initializer=initializers.Constant(size[1] / 8), trainable=False)
        """The prominence at which the templates show the objects."""
        side = max(size) // 2
        self.contents, self.masks = (Generated(system.objects, channels, side, side) for channels in (3, 1))
        self.background = Generated(3, *size)
        self.built = True

    def inputs(self, sighting: Sighting, poses: np.ndarray) -> dict[str, np.ndarray]:
        return {"frames": sighting.frames}

    def errors(self, poses: Tensor, batch: Batch) -> Tensor:
        """The squared error (B,) of drawing the batch's frames from poses (B, K, ·), summed over the pixels."""
        return ops.sum(ops.square(self(poses) - ops.transpose(batch["frames"], (0, 3, 1, 2))), axis=(1, 2, 3))

    def draw(self, poses: np.ndarray) -> np.ndarray:
        """Frames (T, H, W, 3), from 0 to 1, of poses (T, K, ·). They always show the learned background."""
        frame_values = 3 * self.size[0] * self.size[1]
        frames = evaluate(lambda batch: self(batch["poses"]), {"poses": poses}, frame_values)
        return frames.transpose(0, 2, 3, 1)

    def call(self, poses: Tensor) -> Tensor:
        templates = ops.concatenate([ops.sigmoid(self.contents.value()), self.masks.value() - OUTSIDE_LOGIT], axis=1)
        zoom, gain = zoom_and_gain(ops, self.cue, poses, ops.convert_to_tensor(self.usual))
        cells = self.scale / zoom if self.cue else self.scale
        total, picture = 1.0, ops.sigmoid(self.background.value())
        for k in range(poses.shape[1]):
            turn = poses[:, k, 2] if self.turns else None
            placed = place(templates[k], poses[:, k, 0], poses[:, k, 1], turn, cells, self.size)
            content, logit = ops.split(placed, [3], axis=1)
            weight = ops.exp(ops.minimum(logit + (OUTSIDE_LOGIT - 1), LARGEST_LOGIT))
            total = total + weight
            picture = picture + (weight * gain[..., None, None] if self.cue else weight) * content
        return picture / total
