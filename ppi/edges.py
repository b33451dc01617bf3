"""What the drawing gets wrong behind a ball's edge. Left in the pixels, it would pass for a shift of that edge.

Pixels are given as a list for each frame, by their flat `indices` (N, T, S) in pictures of a `size` (H, W).
"""

import torch
from torch import Tensor, nn

SPREAD = 1.5
"""Pixels: the standard deviation of the neighbourhood over which the light is taken to be even."""
REACH = 3
"""Pixels to each side at which that neighbourhood ends."""
CLEARNESS = 8
"""The power of a pixel's uncovered share by which it counts. At a tenth covered, it counts less than half."""
DOUBT = 0.3
"""The squared colour that counts for no change of light. It keeps a few dark pixels from deciding."""


def missing_light(errors: Tensor, behind: Tensor, uncovered: Tensor, indices: Tensor, size: tuple[int, int]) -> Tensor:
    """The share (N, T, S, 1) by which colours `behind` (N, T, S, 3) must brighten to explain the `errors` near them.

    A shadow jumps and bends as it crosses furniture, which its soft ellipse cannot follow. The pixels beside the ball
    show that error. They are `uncovered` (N, T, S, 1) by nearly 1.
    """
    weights = uncovered**CLEARNESS
    pull = _summed_nearby((weights * errors * behind).sum(dim=-1), indices, size)
    weight = _summed_nearby((weights * behind * behind).sum(dim=-1), indices, size)
    return (pull / (weight + DOUBT))[..., None]


def _pictures(values: Tensor, indices: Tensor, size: tuple[int, int]) -> Tensor:
    """Pictures (N, T, H, W) that hold the `values` (N, T, S), and 0 elsewhere."""
    blank = values.new_zeros(*values.shape[:2], size[0] * size[1])
    return blank.scatter_add_(2, indices, values).unflatten(2, size)


def _summed_nearby(values: Tensor, indices: Tensor, size: tuple[int, int]) -> Tensor:
    """Each pixel's sum (N, T, S) of the `values` around it, weighted by a Gaussian."""
    frames, offsets = values.shape[1], torch.arange(-REACH, REACH + 1, device=values.device)
    bell = torch.exp(-((offsets / SPREAD) ** 2) / 2)
    kernels = torch.outer(bell, bell).expand(frames, 1, -1, -1)
    summed = nn.functional.conv2d(_pictures(values, indices, size), kernels, padding=REACH, groups=frames)
    return summed.flatten(2).gather(2, indices)
