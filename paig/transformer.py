"""The spatial transformer: a square template (C, S, S) placed in B pictures, (B, C, H, W). It is 0 past its rim."""

from typing import Any

import numpy as np
from keras import ops

Tensor = Any


def place(template: Tensor, x: Tensor, y: Tensor, turn: Tensor | None, cells: Tensor, size: tuple[int, int]) -> Tensor:
    """The template's middle goes to (x, y), turned clockwise, at `cells` of its cells a pixel."""
    return _shifted(template, x, y, cells, size) if turn is None else _turned(template, x, y, turn, cells, size)


def _shifted(template: Tensor, x: Tensor, y: Tensor, cells: Tensor, size: tuple[int, int]) -> Tensor:
    """Without a turn, bilinear sampling is two small matrix products."""
    side = template.shape[-1]

    def weights(centre: Tensor, length: int) -> Tensor:
        where = (ops.arange(length, dtype="float32") + 0.5 - centre[:, None]) * cells + (side - 1) / 2
        return ops.relu(1 - ops.abs(where[..., None] - ops.arange(side, dtype="float32")))

    return ops.einsum("bcht,bwt->bchw", ops.einsum("bhs,cst->bcht", weights(y, size[0]), template), weights(x, size[1]))


def _turned(template: Tensor, x: Tensor, y: Tensor, turn: Tensor, cells: float, size: tuple[int, int]) -> Tensor:
    """Only a window around the object is sampled; two products with one-hot matrices paste it in place."""
    middle = (template.shape[-1] + 1) / 2
    reach = int(np.ceil(middle / cells))
    x, y, turn = (value[:, None, None] for value in (x, y, turn))
    window = ops.arange(-reach, reach + 1, dtype="float32")
    columns, rows = ops.stop_gradient(ops.floor(x)) + window, ops.stop_gradient(ops.floor(y)) + window[:, None]
    dx, dy = (columns + 0.5 - x) * cells, (rows + 0.5 - y) * cells
    cos, sin = ops.cos(turn), ops.sin(turn)
    padded = ops.pad(ops.transpose(template, (1, 2, 0)), ((1, 1), (1, 1), (0, 0)))
    patch = _bilinear(padded, dx * cos + dy * sin + middle, dy * cos - dx * sin + middle)
    to_columns = ops.cast(ops.equal(columns, ops.arange(size[1], dtype="float32")[:, None]), "float32")
    to_rows = ops.cast(ops.equal(rows, ops.arange(size[0], dtype="float32")), "float32")
    return ops.einsum("bcjh,bwj->bchw", ops.einsum("bijc,bih->bcjh", patch, to_rows), to_columns)


def _bilinear(template: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Values (..., C) of a square template (S, S, C) at cell coordinates, continued by its rim."""
    size = template.shape[0]
    x, y = ops.clip(x, 0, size - 1.001), ops.clip(y, 0, size - 1.001)
    left, top = ops.stop_gradient(ops.floor(x)), ops.stop_gradient(ops.floor(y))
    cells, index = ops.reshape(template, (size**2, -1)), ops.cast(top * size + left, "int32")
    a, b, c, d = (ops.take(cells, index + step, axis=0) for step in (0, 1, size, size + 1))
    across, down = (ops.stack([share] * template.shape[-1], axis=-1) for share in (x - left, y - top))
    upper, lower = a + across * (b - a), c + across * (d - c)
    return upper + down * (lower - upper)
