"""What an object does to the picture around it: its shadow, and the string or rod that holds it."""

from functools import cached_property

import torch
from torch import Tensor, nn

from harness.vision.cast_shadow import shadow_centres
from harness.vision.rods import rod_coordinates
from ppi.fields import unit_clamp
from ppi.motion import Motion, by_object, by_video, stacked
from ppi.sketch import ObjectSketch

PENUMBRA = 5.0
"""The steepness that a shadow's edge starts with, for each of its radii."""
SHADOW_REACH = 2.1
"""Radii of a shadow beyond which it is not drawn."""
NEARBY_REACH, NEARBY_CELLS = 4.0, 33
"""The grid that travels with an object: how many of its radii it extends to each side, and its cells across."""
CONTACT_REACH = 2.2
"""Radii of an object within which it darkens what it touches."""
NEARBY_SPREAD = 0.25
"""The standard deviation that is expected of that grid's values."""
CONTACT_UNIT = 0.4
"""A share of the light."""
ROLLING_CONTACT = 2.0
"""A rolling ball surely touches something, so its shadow of contact learns this much faster, and more freely."""
SLOPE_UNIT = 0.1
ANCHOR_UNIT = 4.0
"""Pixels."""
ROD_REACH = 3.0
"""Pixels from a rod's edge beyond which it is not drawn."""


class Shadows(nn.Module):
    """A soft ellipse for each of B objects, which takes away a share of the light.

    A coarse grid travels with the object. One of its channels adds the shadow of contact. The other weakens the ellipse
    where something that looks the same along the whole path, such as a ramp, stands in front of it.
    """

    found: Tensor
    touches: Tensor
    middle: Tensor
    radius: Tensor
    start_slope: Tensor
    start_shape: Tensor

    def __init__(self, objects: list[ObjectSketch], enabled: bool) -> None:
        super().__init__()
        shadows, count = [each.shadow for each in objects], len(objects)
        self.register_buffer("found", stacked(shadow.darkness > 0 for shadow in shadows).view(-1, 1, 1))
        touches = stacked(each.in_depth * (ROLLING_CONTACT if each.rolling.any() else 1) for each in objects)
        self.register_buffer("touches", enabled * touches.view(-1, 1, 1))
        self.register_buffer("middle", stacked(shadow.middle for shadow in shadows))
        self.register_buffer("radius", stacked(each.radius for each in objects)[:, None])
        self.register_buffer("start_slope", stacked(shadow.slope for shadow in shadows))
        precision = torch.linalg.inv(4 * stacked(shadow.spread for shadow in shadows))
        self.register_buffer("start_shape", torch.linalg.cholesky(precision).contiguous())
        self.offset = nn.Parameter(stacked(each.shadow.offset / each.radius for each in objects))
        self.slope = nn.Parameter(torch.zeros(count, 2, 2))
        self.shape = nn.Parameter(torch.eye(2).repeat(count, 1, 1))
        self.steepness = nn.Parameter(torch.zeros(count, 1, 1))
        self.darkness = nn.Parameter(stacked([shadow.darkness] * 3 for shadow in shadows).view(-1, 1, 1, 3))
        self.nearby = nn.Parameter(torch.zeros(count, 2, NEARBY_CELLS, NEARBY_CELLS))

    @cached_property
    def used(self) -> bool:
        return bool((self.found + self.touches).any())

    def _distances(self, centres: Tensor, motion: Motion) -> tuple[Tensor, Tensor, Tensor]:
        """Distances (B, T, S) from the shadow and from the object, in their radii, and the latter as vectors."""
        slope = self.start_slope + SLOPE_UNIT * self.slope
        places = shadow_centres(motion.positions.detach(), self.middle, self.offset * self.radius, slope)
        from_shadow = (centres - places[:, :, None]) @ (self.start_shape @ self.shape)[:, None]
        from_object = (centres - motion.positions.detach()[:, :, None]) / self.radius[..., None, None]
        return from_shadow.norm(dim=-1), from_object.norm(dim=-1), from_object

    def reaches(self, centres: Tensor, motion: Motion) -> Tensor:
        from_shadow, from_object, _ = self._distances(centres, motion)
        return self.found * (from_shadow < SHADOW_REACH) + self.touches * (from_object < CONTACT_REACH) > 0

    def forward(self, centres: Tensor, motion: Motion) -> Tensor:
        """The share of the light (B, T, S, 3) that is left at the pixels' `centres` (B, T, S, 2)."""
        from_shadow, from_object, offsets = self._distances(centres, motion)
        contact, gain = nn.functional.grid_sample(self.nearby, offsets / NEARBY_REACH, align_corners=True).unbind(1)
        blob = torch.sigmoid((1 - from_shadow) * (PENUMBRA * self.steepness.exp()))
        cast = self.found * (from_shadow < SHADOW_REACH) * blob * (1 + gain)
        touched = self.touches * (from_object < CONTACT_REACH) * CONTACT_UNIT * unit_clamp(contact)
        return 1 - self.darkness * cast[..., None] - touched[..., None]

    def surprise(self) -> Tensor:
        spreads = NEARBY_SPREAD * self.touches.clamp(1)[..., None] ** 2
        return self.slope.square().sum() + (self.nearby / spreads).square().sum()


class Rods(nn.Module):
    """A straight line of one colour from each of B objects to its anchor, or to another object of its video."""

    found: Tensor
    links: Tensor

    def __init__(self, objects: list[ObjectSketch]) -> None:
        super().__init__()
        rods, count = [each.rod for each in objects], len(objects)
        self.register_buffer("found", stacked(rod.found for rod in rods).view(-1, 1, 1))
        self.register_buffer("links", stacked(rod.links for rod in rods))
        self.anchor = nn.Parameter(stacked(rod.anchor / ANCHOR_UNIT for rod in rods)[:, None])
        self.colour = nn.Parameter(stacked(rod.colour / 255 for rod in rods).view(-1, 1, 1, 3))
        self.log_width = nn.Parameter(torch.full((count, 1, 1), 0.4))
        self.log_softness = nn.Parameter(torch.full((count, 1, 1), -1.5))

    @cached_property
    def used(self) -> bool:
        return bool(self.found.any())

    def anchors(self) -> Tensor:
        """Where (B, 2) the rods are fixed in the picture. It is NaN for one that is not, or was not found."""
        fixed = (self.found[:, 0] > 0) & (self.links.sum(dim=1, keepdim=True) == 0)
        return torch.where(fixed, ANCHOR_UNIT * self.anchor[:, 0], torch.nan)

    def _distances(self, centres: Tensor, motion: Motion, shutter: Tensor) -> tuple[Tensor, Tensor]:
        """The pixels' distances (B, T, S) from the rod's axis, and how far it moves sideways there in an exposure."""
        objects = self.links.shape[1]
        links = self.links.view(-1, 1, objects, objects)
        anchors = ANCHOR_UNIT * self.anchor + by_object(links @ by_video(motion.positions, objects))
        along, distance = rod_coordinates(torch, centres, anchors[:, :, None], motion.positions[:, :, None])
        heading = nn.functional.normalize(motion.positions - anchors, dim=-1).detach()
        (x, y), (run, rise) = (motion.sweep[:, :, -1] - motion.sweep[:, :, 0]).unbind(-1), heading.unbind(-1)
        streak = (x * rise - y * run).abs()[..., None]
        return distance, along * streak * shutter.abs()

    def reaches(self, centres: Tensor, motion: Motion, shutter: Tensor) -> Tensor:
        distance, streak = self._distances(centres, motion, shutter)
        return (distance < (self.log_width.exp() + streak) / 2 + ROD_REACH) & (self.found > 0)

    def forward(self, centres: Tensor, motion: Motion, shutter: Tensor) -> Tensor:
        """The share (B, T, S, 1) of each pixel that the rod covers."""
        distance, streak = self._distances(centres, motion, shutter)
        # A logistic edge with a fifth of the streak as its scale has the variance of that blur.
        softness, half = torch.hypot(self.log_softness.exp(), streak / 5), self.log_width.exp() / 2
        cover = torch.sigmoid((distance + half) / softness) - torch.sigmoid((distance - half) / softness)
        return (self.found * cover)[..., None]
