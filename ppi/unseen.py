"""What to draw on the sides of a ball that the observed frames did not show. A network would invent colours there."""

from collections.abc import Callable

import torch
from torch import Tensor

from harness.vision.spin import even_directions
from ppi.motion import stacked

FACING = 0.7
"""Paint is known if it was seen at this cosine to the line of sight. At the rim, it takes up the outline's errors."""
FADING = 0.25
"""Any other paint fades out as it turns to face the camera, over this gain in the cosine."""
PAINT_SAMPLES = 128
"""The directions over which the known paint is averaged."""


def faded_paint(paint: Callable[[Tensor], Tensor], points: Tensor, facing: Tensor, faced: Tensor) -> Tensor:
    """The `paint` at points (B, T, S, 3) of B balls, or the mean of its known part where it was never seen well.

    The points `facing` (B, T, 3) the camera now, and those that `faced` (B, 3, V) it before, are unit vectors too.
    An object for which the latter are all 0 keeps its paint.
    """
    samples = stacked([[even_directions(PAINT_SAMPLES)]] * len(points)).to(points.device)
    known = (samples @ faced[:, None]).amax(dim=-1, keepdim=True) > FACING
    usual = (known * paint(samples)).sum(dim=2, keepdim=True) / known.sum(dim=2, keepdim=True).clamp(1)
    best_before = (points @ faced[:, None]).amax(dim=-1, keepdim=True)
    now = (points @ facing[..., None]).clamp(max=FACING)
    fading = ((now - best_before) / FADING).clamp(0, 1) * known.any(dim=2, keepdim=True)
    return torch.lerp(paint(points), usual, fading)
