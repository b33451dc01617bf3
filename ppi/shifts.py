"""How far the pixels put each object from its path, frame by frame."""

import torch
from torch import Tensor, nn

from ppi.motion import Motion

SHIFT_UNIT = 0.5
"""Pixels."""
LONGEST_SHIFT = 0.4
"""Pixels. A path that is further than this from its object in any frame has yet to settle."""


class Shifts(nn.Module):
    """The shifts of B objects in T frames, of which only those that are `free` (B, 1, 1) move.

    They learn along with the looks. Looks that were drawn on a slightly wrong path would take up its error, and would
    then confirm that path.
    """

    def __init__(self, motion: Motion, free: Tensor) -> None:
        super().__init__()
        self.free, self.values = free, nn.Parameter(torch.zeros_like(motion.positions))

    def forward(self, motion: Motion) -> Motion:
        other_columns = motion.poses.shape[-1] - 2
        shifts = nn.functional.pad(SHIFT_UNIT * self.free * self.values, (0, other_columns))
        return motion._replace(poses=motion.poses + shifts)

    @torch.no_grad()
    def keep_places(self, before: Motion, after: Motion) -> None:
        """Leave the objects where they are while their path changes a little. A long step takes them along."""
        shifts = SHIFT_UNIT * self.values + before.positions - after.positions
        is_long = shifts.abs().amax(dim=(1, 2), keepdim=True) > LONGEST_SHIFT
        self.values.copy_(torch.where(is_long, 0.0, shifts / SHIFT_UNIT))
