"""PAIG's losses, as Keras models whose output is the loss."""

from typing import Any

import keras
from keras import ops

from paig.cells import Cell
from paig.decoder import Decoder
from paig.encoder import Encoder

Tensor = Any


def squared_error(drawn: Tensor, frames: Tensor) -> Tensor:
    """Summed over each frame, (B,)."""
    return ops.sum(ops.square(drawn - frames), axis=(1, 2, 3))


def drift(positions: Tensor, before: Tensor, seen: Tensor = 1.0) -> Tensor:
    """How far positions (B, 2) have moved all together, squared.

    Moving the template one way and every position the other draws the same frames; this pins them.
    """
    return ops.sum(ops.square(ops.mean((positions - before) * seen, axis=0)))


class Reconstruction(keras.Model):
    """The loss (B,) of drawing each frame again from its encoded position."""

    def __init__(self, encoder: Encoder, decoder: Decoder) -> None:
        super().__init__()
        self.encoder, self.decoder = encoder, decoder

    def call(self, batch: dict[str, Tensor]) -> Tensor:
        frames = batch["frames"]
        positions = self.encoder(frames)[0] + batch["clipping"]
        return squared_error(self.decoder(ops.pad(positions, ((0, 0), (0, 1)))), frames) + drift(
            positions, batch["track"]
        )


class Joint(keras.Model):
    """The loss (B,) of whole videos: the frames drawn from the cell's rollout, plus their reconstruction."""

    def __init__(self, encoder: Encoder, cell: Cell, decoder: Decoder, weight: float, on_lattice: bool) -> None:
        super().__init__()
        self.encoder, self.cell, self.decoder = encoder, cell, decoder
        self.reconstruction_weight, self.on_lattice = weight, on_lattice

    def call(self, batch: dict[str, Tensor]) -> Tensor:
        length, *shape = batch["frames"].shape[1:]
        frames = ops.reshape(batch["frames"], (-1, *shape))
        encoded = self.encoder(frames)[0] + ops.reshape(batch["clipping"], (-1, 2))
        poses = ops.reshape(self.cell(ops.reshape(encoded, (-1, length, 2)), batch), (-1, 3))
        rolled, turn = poses[:, :2], poses[:, 2:] * float(self.cell.system.rotates)
        if self.on_lattice:
            # Rounding has no gradient. The nearest that the pixels can say is how far the path misses.
            predicted = ops.sum(ops.square(rolled - ops.stop_gradient(encoded)), axis=-1)
        else:
            predicted = squared_error(self.decoder(ops.concatenate([rolled, turn], axis=-1)), frames)
        rebuilt = squared_error(self.decoder(ops.concatenate([encoded, ops.stop_gradient(turn)], axis=-1)), frames)
        seen = ops.reshape(batch["seen"], (-1, 1))
        losses = (predicted + self.reconstruction_weight * rebuilt) * seen[:, 0]
        return ops.mean(ops.reshape(losses, (-1, length)), axis=-1) + drift(
            encoded, ops.reshape(batch["track"], (-1, 2)), seen
        )
