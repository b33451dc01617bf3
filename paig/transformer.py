"""The spatial transformer: it reads templates at the places where a pose puts the pixels."""

from keras import ops

from paig.devices import Tensor


def turned_back(x: Tensor, y: Tensor, turn: Tensor) -> tuple[Tensor, Tensor]:
    """Points in the axes of an object that has turned clockwise by `turn` radians."""
    cos, sin = ops.cos(turn), ops.sin(turn)
    return x * cos + y * sin, y * cos - x * sin


def _bilinear_terms(grid: Tensor) -> Tensor:
    """A row (4 · C) for each square between four cells of a grid (H, W, C): its value, two slopes and their twist."""
    corner, right, below, across = grid[:-1, :-1], grid[:-1, 1:], grid[1:, :-1], grid[1:, 1:]
    terms = [corner, right - corner, below - corner, across - below - right + corner]
    return ops.reshape(ops.concatenate(terms, axis=-1), (-1, 4 * grid.shape[-1]))


def sample(grid: Tensor, column: Tensor, row: Tensor) -> Tensor:
    """Bilinear values (..., C) of a grid (H, W, C) at fractional columns and rows. Beyond its rim they fade to 0."""
    height, width, channels = grid.shape
    squares = _bilinear_terms(ops.pad(grid, ((1, 2), (1, 2), (0, 0))))
    x, y = ops.clip(ops.ravel(column) + 1, 0, width + 1), ops.clip(ops.ravel(row) + 1, 0, height + 1)
    left, top = ops.stop_gradient(ops.floor(x)), ops.stop_gradient(ops.floor(y))
    # A diverging training brings NaN here. It must reach the loss, and not fail as an index.
    index = ops.clip(ops.cast(top * (width + 2) + left, "int32"), 0, squares.shape[0] - 1)
    # On a CPU, one lookup is quicker than four, and arithmetic is quickest with the points on the last axis.
    terms = ops.transpose(ops.take(squares, index, axis=0))
    value, slope_x, slope_y, twist = ops.unstack(ops.reshape(terms, (4, channels, -1)))
    across, down = x - left, y - top
    values = value + across * slope_x + down * (slope_y + across * twist)
    return ops.reshape(ops.transpose(values), (*ops.shape(column), channels))


def sample_centred(template: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Values (..., C) of a square template (S, S, C) at points that lie `x` and `y` cells from its middle."""
    middle = (template.shape[0] - 1) / 2
    return sample(template, x + middle, y + middle)


def place(template: Tensor, x: Tensor, y: Tensor, turn: Tensor | None, cells: Tensor, size: tuple[int, int]) -> Tensor:
    """Pictures (B, C, H, W) of a template (C, S, S), with its middle at `x` and `y` (B,) and `cells` cells a pixel."""
    down = (ops.arange(size[0], dtype="float32") + 0.5 - y[:, None]) * cells
    right = (ops.arange(size[1], dtype="float32") + 0.5 - x[:, None]) * cells
    if turn is not None:
        points = turned_back(right[:, None, :], down[:, :, None], turn[:, None, None])
        return ops.transpose(sample_centred(ops.transpose(template, (1, 2, 0)), *points), (0, 3, 1, 2))
    # Without a turn, bilinear sampling is two small matrix products.
    side = template.shape[-1]
    centres = ops.arange(side, dtype="float32") - (side - 1) / 2
    rows, columns = (ops.relu(1 - ops.abs(offsets[..., None] - centres)) for offsets in (down, right))
    return ops.einsum("bcht,bwt->bchw", ops.einsum("bhs,cst->bcht", rows, template), columns)
