"""The fields of an object and of a background: ours, which start from the masks, and the published ones."""

from functools import cached_property

import torch
from torch import Tensor, nn

from ppi.motion import stacked
from ppi.network import Network
from ppi.settings import Settings
from ppi.sketch import ObjectSketch

LEAK = 0.02
COLOUR_UNIT = 0.1
ROUNDING_UNIT = 3.0


def unit_clamp(values: Tensor) -> Tensor:
    """Clamp to [0, 1]. An anti-aliased edge is a clamped ramp, which a sigmoid can only approach.

    A little gradient leaks through, so that a saturated value can come back.
    """
    return values.clamp(0, 1) + LEAK * (values - values.detach())


class GuidedObject(nn.Module):
    """Colour and opacity at points (B, T, S, 2) of each object's own frame.

    A network corrects the sketch's ellipse of one colour. An object that fills little of its ellipse, as a digit does,
    gets finer features and an outline that bends more readily.
    """

    colour: Tensor
    precision: Tensor
    margin: Tensor
    outline_rate: Tensor
    origin: Tensor

    def __init__(self, objects: list[ObjectSketch], settings: Settings, seed: int) -> None:
        super().__init__()
        radius, solidity = stacked(each.radius for each in objects), stacked(each.solidity for each in objects)
        outline_rate = stacked(each.outline_rate for each in objects) / solidity**2
        self.register_buffer("colour", stacked(each.colour for each in objects))
        self.register_buffer("outline_rate", outline_rate.view(-1, 1, 1))
        self.register_buffer("precision", torch.linalg.inv(4 * stacked(each.spread for each in objects)).contiguous())
        self.register_buffer(
            "margin", (1.5 + 0.25 * radius / solidity * stacked(not each.ball for each in objects))[:, None]
        )
        self.register_buffer("origin", torch.zeros(len(objects), 1, 1, 2))
        self.swell = nn.Parameter(torch.zeros(len(objects), 1, 1))
        self.sharpness = nn.Parameter(torch.zeros(len(objects), 1, 1))
        self.rounding = nn.Parameter(torch.zeros(len(objects), 1, 1))
        """How far the edge's ramp bends towards the S that a lens gives it."""
        self.network = Network(settings.feature_scale / radius / solidity, 4, nn.functional.silu, settings, seed)
        nn.init.zeros_(self.network.weights[-1])

    def _inside(self, x: Tensor, y: Tensor) -> Tensor:
        """Pixels by which points (B, ·, ·, ·) lie inside the starting ellipse, along the ray from its centre."""
        xx, xy, _, yy = self.precision.reshape(-1, 4, 1, 1, 1).unbind(1)
        x_squared, y_squared = x * x + 5e-5, y * y + 5e-5
        reach = (x_squared + y_squared).sqrt()
        return reach * ((xx * x_squared + 2 * xy * x * y + yy * y_squared).rsqrt() - 1)

    def reaches(self, points: Tensor, sweep: Tensor) -> Tensor:
        """Which points (B, T, S) the object may cover while it moves over `sweep` (B, T, E, 2)."""
        points, first, last = points + self.origin, sweep[:, :, :1], sweep[:, :, -1:]
        half_chord, bend = (last - first) / 2, (last + first).norm(dim=-1) / 2
        along = (points @ half_chord.mT) / (half_chord @ half_chord.mT + 1e-9)
        from_chord = points - along.clamp(-1, 1) * half_chord
        return self._inside(*from_chord[:, :, None].unbind(-1))[:, :, 0] > -self.margin[..., None] - bend

    def forward(self, points: Tensor, surface: Tensor, sweep: Tensor, zoom: Tensor) -> tuple[Tensor, Tensor]:
        """Colour (B, T, S, 3) and opacity (B, T, S, 1). The edge stays a pixel of the picture wide at any `zoom`.

        The network is read at the points `surface`. Only the ellipse is sampled along the `sweep`, so that blur costs
        no further pass through the network.
        """
        outputs = self._outputs(surface)
        colour = self.colour[:, None, None] + COLOUR_UNIT * outputs[..., :3]
        return colour, self._cover(points, outputs[..., 3], sweep, zoom)

    def opacity(self, points: Tensor, sweep: Tensor, zoom: Tensor) -> Tensor:
        """The opacity alone. That of balls needs no network."""
        return self._cover(points, self._outputs(points)[..., 3] if self.bends else 0.0, sweep, zoom)

    @cached_property
    def bends(self) -> bool:
        return bool(self.outline_rate.any())

    def _outputs(self, surface: Tensor) -> Tensor:
        return self.network((surface + self.origin).flatten(1, 2)).view(*surface.shape[:3], 4)

    def _cover(self, points: Tensor, bend: Tensor | float, sweep: Tensor, zoom: Tensor) -> Tensor:
        """The opacity (B, T, S, 1) of the ellipse, once the network's `bend` (B, T, S) has moved its edge."""
        points = points + self.origin
        x, y = (points[:, :, None, :, axis] - sweep[:, :, :, None, axis] for axis in range(2))
        inside = self._inside(x, y)
        corrected = inside + (self.swell + self.outline_rate * bend)[:, :, None]
        edge_width = (torch.exp(-self.sharpness) / zoom[..., None])[..., None]
        if sweep.shape[2] > 1:
            # Each moment stands for a stretch of the exposure, over which the edge moves on.
            edge_width = (edge_width**2 + torch.gradient(inside.detach(), dim=2)[0] ** 2).sqrt()
        ramp = unit_clamp(0.5 + corrected / edge_width)
        ramp = ramp + ROUNDING_UNIT * self.rounding[..., None] * ramp * (1 - ramp) * (2 * ramp - 1)
        return (ramp * (inside > -self.margin[..., None, None])).mean(dim=2)[..., None]


class FreeObject(nn.Module):
    """The published object: a network with a sigmoid output, anywhere in a picture that is `width` pixels wide."""

    def __init__(self, count: int, width: int, settings: Settings, seed: int) -> None:
        super().__init__()
        self.network = Network(torch.full((count,), settings.feature_scale / width), 4, torch.relu_, settings, seed)

    def reaches(self, points: Tensor, sweep: Tensor) -> Tensor:
        return torch.ones_like(points[..., 0], dtype=torch.bool)

    def forward(self, points: Tensor, surface: Tensor, sweep: Tensor, zoom: Tensor) -> tuple[Tensor, Tensor]:
        return self.network(points.flatten(1, 2)).sigmoid().view(*points.shape[:3], 4).split([3, 1], dim=-1)

    def opacity(self, points: Tensor, sweep: Tensor, zoom: Tensor) -> Tensor:
        return self(points, points, sweep, zoom)[1]


class PixelBackground(nn.Module):
    """A colour for every pixel, which starts at `picture` (N, H, W, 3). It is solved for, not trained."""

    colours: Tensor

    def __init__(self, picture: Tensor) -> None:
        super().__init__()
        self.register_buffer("colours", picture.flatten(1, 2))

    def forward(self) -> Tensor:
        """(N, H · W, 3)."""
        return self.colours


class FreeBackground(nn.Module):
    """The published background: a network with a sigmoid output at the pixels' centres `grid` (H · W, 2)."""

    points: Tensor

    def __init__(self, count: int, grid: Tensor, cycles: float, settings: Settings, seed: int) -> None:
        super().__init__()
        self.register_buffer("points", grid.expand(count, -1, -1), persistent=False)
        self.network = Network(torch.full((count,), cycles), 3, torch.relu_, settings, seed + 1)

    def forward(self) -> Tensor:
        return self.network(self.points).sigmoid()
