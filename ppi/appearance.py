"""How N videos look: a background, darkened by shadows and crossed by rods, with the objects blended over it."""

import math

import torch
from torch import Tensor, nn

from harness.vision.drawing import stack_layers, zoom_and_gain
from ppi.depth import Depth
from ppi.fields import FreeBackground, FreeObject, GuidedObject, PixelBackground
from ppi.motion import Motion, stacked
from ppi.settings import Settings
from ppi.sketch import Sketch
from ppi.surroundings import Rods, Shadows

START_SHUTTER = 0.25
"""The share of a frame's interval for which the shutter is first taken to be open."""
USUAL_LINEAR_LIGHT, LINEAR_LIGHT_SPREAD = 1.2, 0.3
"""A camera has its gamma less 1. Whatever averages the stored values, as resizing does, has 0."""
DARK = 0.1
"""Keeps a ratio of two colours finite near black."""
DRAWN_FRAMES = 8
"""Frames that are drawn at a time, which bounds the memory."""


def true_indices(marks: Tensor) -> tuple[Tensor, Tensor]:
    """Indices of the true values along the last axis, padded with others to one length, and which are real."""
    indices = marks.byte().argsort(dim=-1, descending=True, stable=True)[..., : max(1, int(marks.sum(-1).max()))]
    return indices, marks.gather(-1, indices)


class Nearest:
    """The `share` of the pixels, with `centres` (B, T, S, 2), that lies nearest to each object."""

    def __init__(self, centres: Tensor, motion: Motion, share: float) -> None:
        self.pixels, self.indices = centres.shape[2], None
        if (count := math.ceil(share * self.pixels)) < self.pixels:
            distances = (centres - motion.positions.detach()[:, :, None]).square().sum(dim=-1, keepdim=True)
            self.indices = distances.topk(count, dim=2, largest=False, sorted=False).indices

    def take(self, values: Tensor) -> Tensor:
        """Their values (B, T, ·, C), from those of all the pixels."""
        return values if self.indices is None else values.gather(2, self.indices.expand(-1, -1, -1, values.shape[3]))

    def put_back(self, values: Tensor) -> Tensor:
        """The inverse of `take`, with zeros in the other pixels."""
        if self.indices is None:
            return values
        zeros = values.new_zeros(*values.shape[:2], self.pixels, values.shape[3])
        return zeros.scatter(2, self.indices.expand_as(values), values)


class Appearance(nn.Module):
    """Pixels are flat indices (N, T, S): S of them in each of T frames. Colours run from 0 to 1."""

    usual_prominence: Tensor
    occluders: Tensor
    grid: Tensor
    background: PixelBackground | FreeBackground
    object: GuidedObject | FreeObject

    def __init__(self, sketches: list[Sketch], rotates: bool, cue: str | None, settings: Settings, seed: int) -> None:
        super().__init__()
        self.rotates, self.cue, self.blurs = rotates, cue, settings.blur
        self.count, self.objects = len(sketches), len(sketches[0].objects)
        self.height, self.width = height, width = sketches[0].occluders.shape
        objects = [each for sketch in sketches for each in sketch.objects]
        grid = torch.cartesian_prod(torch.arange(height), torch.arange(width)).flip(-1) + 0.5
        self.register_buffer("grid", grid, persistent=False)
        self.register_buffer("usual_prominence", stacked(sketch.usual_prominence for sketch in sketches).view(-1, 1, 1))
        self.register_buffer("occluders", stacked(sketch.occluders for sketch in sketches).bool().flatten(1))
        if settings.background_scale is None:
            self.background = PixelBackground(stacked(sketch.background for sketch in sketches))
        else:
            self.background = FreeBackground(self.count, grid, settings.background_scale / width, settings, seed)
        if settings.guided_object:
            self.object = GuidedObject(objects, settings, seed)
        else:
            self.object = FreeObject(len(objects), width, settings, seed)
        self.depth = Depth(objects, sketches[0].camera, settings, seed)
        self.shadows, self.rods = Shadows(objects, settings.shadows), Rods(objects)
        self.order = nn.Parameter(torch.zeros(len(objects), 1, 1, 1))
        """Of two objects that overlap, the one with the lower value is in front."""
        self.shutter = nn.Parameter(torch.full((self.count, 1, 1), START_SHUTTER * settings.blur))
        self.linear_light = nn.Parameter(torch.full((self.count, 1, 1, 1), USUAL_LINEAR_LIGHT))
        """How much the brighter side wins in an edge pixel. A camera mixes light, not the values that it stores."""

    def _each_object(self, values: Tensor) -> Tensor:
        return values if self.objects == 1 else values.repeat_interleave(self.objects, dim=0)

    def _layers(self, values: Tensor) -> list[Tensor]:
        """K tensors (N, ...) from one (B, ...)."""
        return [values] if self.objects == 1 else list(values.unflatten(0, (-1, self.objects)).unbind(1))

    def _own_frames(self, centres: Tensor, motion: Motion) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The `centres` (B, T, S, 2) and the exposure's offsets in each object's own frame, and its zoom and gain."""
        zoom, gain = zoom_and_gain(torch, self.cue, motion.poses, self.usual_prominence[..., 0])
        positions, matrices = motion.positions, torch.eye(2, device=zoom.device)
        if self.depth.used:
            offset, matrices = self.depth.outline(positions)
            positions, zoom = positions + offset, self.depth.zoom(positions)
        if self.rotates:
            # A ball's outline and lighting stay as they are while it turns.
            turn = motion.poses[..., 2] * (1 - self.depth.ball[..., 0])
            cos, sin = turn.cos(), turn.sin()
            matrices = matrices @ torch.stack([cos, -sin, sin, cos], dim=-1).unflatten(-1, (2, 2))
        matrices = matrices / zoom[..., None, None]
        sweep = motion.sweep * self._each_object(self.shutter)[..., None] if self.blurs else 0 * motion.sweep[:, :, :1]
        return (centres - positions[:, :, None]) @ matrices, sweep @ matrices, zoom, gain

    def reached(self, motion: Motion) -> tuple[Tensor, Tensor]:
        """Which pixels (N, T, H · W) an object may cover, and which its shadow or rod may."""
        near, around = zip(*map(self._reached, motion.split(DRAWN_FRAMES)), strict=True)
        return torch.cat(near, dim=1), torch.cat(around, dim=1)

    @torch.no_grad()
    def _reached(self, motion: Motion) -> tuple[Tensor, Tensor]:
        centres = self.grid[None, None]
        near = self.object.reaches(*self._own_frames(centres, motion)[:2])
        around = torch.zeros_like(near)
        if self.shadows.used:
            around |= self.shadows.reaches(centres, motion)
        if self.rods.used:
            around |= self.rods.reaches(centres, motion, self._each_object(self.shutter))
        near, around = (torch.stack(self._layers(marks)).any(dim=0) for marks in (near, around))
        return near & ~self.occluders[:, None], around & ~self.occluders[:, None]

    def behind(self, colours: Tensor, centres: Tensor, motion: Motion) -> Tensor:
        """The background's `colours` (N, T, S, 3) at pixels' `centres` (N, T, S, 2), with the shadows and rods."""
        centres = self._each_object(centres)
        if self.shadows.used:
            for light in self._layers(self.shadows(centres, motion)):
                colours = colours * light
        if self.rods.used:
            covers = self.rods(centres, motion, self._each_object(self.shutter))
            for colour, cover in zip(self._layers(self.rods.colour), self._layers(covers), strict=True):
                colours = torch.lerp(colours, colour, cover)
        return colours

    @torch.no_grad()
    def own_share(self, centres: Tensor, motion: Motion) -> float:
        """The largest share of a frame's pixels, with `centres` (N, T, S, 2), that one object may cover."""
        if self.objects == 1:
            return 1.0
        marks = self.object.reaches(*self._own_frames(self._each_object(centres), motion)[:2])
        return float(marks.float().mean(dim=-1).max())

    def blend(self, behind: Tensor, centres: Tensor, motion: Motion, own_share: float = 1.0) -> tuple[Tensor, Tensor]:
        """The objects over the colours `behind` (N, T, S, 3), and the objects' opacities (B, T, S, 1).

        Each object is evaluated only in the `own_share` of the pixels that lies nearest to it.
        """
        under, centres = self._each_object(behind), self._each_object(centres)
        own = Nearest(centres, motion, own_share)
        content, cover, opacity = map(own.put_back, self._bodies(own.take(under), own.take(centres), motion))
        return stack_layers(torch, behind, *map(self._layers, (content, cover, self.order))), opacity

    def opacity(self, centres: Tensor, motion: Motion, own_share: float) -> Tensor:
        """The opacities of `blend`, without the cost of the colours."""
        centres = self._each_object(centres)
        own = Nearest(centres, motion, own_share)
        return own.put_back(self.object.opacity(*self._own_frames(own.take(centres), motion)[:3]))

    def _bodies(self, under: Tensor, centres: Tensor, motion: Motion) -> tuple[Tensor, Tensor, Tensor]:
        """What each object adds to the colours `under` it (B, T, S, 3), the share that it hides, and its opacity."""
        points, sweep, zoom, gain = self._own_frames(centres, motion)
        lit, painted = self.depth.surface(points, sweep, motion) if self.depth.used else (points, points)
        colour, opacity = self.object(points, lit, sweep, zoom)
        cover = opacity * gain[..., None, None] if self.cue else opacity
        if self.depth.used:
            # The object's own field holds the lighting, which dims its paint as it dims its usual colour.
            usual = self.object.get_buffer("colour").mean(dim=-1).view(-1, 1, 1, 1)
            lighting = (colour.mean(dim=-1, keepdim=True).clamp(0) + DARK) / (usual + DARK)
            colour = (colour + lighting * self.depth.paint(painted)) * self.depth.light(motion.positions)
            brighter = ((colour - under) / (2 * torch.lerp(under, colour, cover).abs() + DARK)).detach()
            bias = self._each_object(self.linear_light) * self.depth.in_depth[..., None]
            cover = cover + bias * brighter * cover * (1 - cover)
        return colour * cover, cover, opacity

    @torch.no_grad()
    def recentre(self, centres: Tensor, weights: Tensor, motion: Motion) -> None:
        """Shift each object's field so that its pose is the centre of its outline, which the loss does not ask for.

        The outline is taken at the pixels' `centres` (N, T, S, 2) that have `weights` (N, T, S, 1), in the frames in
        which it stays clear of the picture's edge.
        """
        if not isinstance(self.object, GuidedObject):
            return
        centres = self._each_object(centres)
        points, sweep, zoom, _ = self._own_frames(centres, motion)
        opacity = self.object.opacity(points, 0 * sweep[:, :, :1], zoom) * self._each_object(weights)
        at_edge = ((centres < 1) | (centres > self.grid[-1] - 0.5)).any(dim=-1, keepdim=True)
        opacity = opacity * ((opacity * at_edge).amax(dim=2, keepdim=True) < 0.01)
        total = opacity.sum(dim=(1, 2), keepdim=True)
        self.object.origin += (opacity * points).sum(dim=(1, 2), keepdim=True) / total.clamp(1e-6)

    def surprise(self) -> Tensor:
        """How far the geometry lies from what is expected of it: a sum of squared standard deviations."""
        mixing = ((self.linear_light - USUAL_LINEAR_LIGHT) / LINEAR_LIGHT_SPREAD).square().sum()
        return self.depth.surprise() + self.shadows.surprise() + mixing

    @torch.no_grad()
    def draw(self, motion: Motion) -> Tensor:
        """uint8 frames (N, T, H, W, 3). A pose of NaN leaves the background."""
        background, frames = self.background(), []
        for part in motion.split(DRAWN_FRAMES):
            near, around = self.reached(part)
            picture = background[:, None].repeat(1, near.shape[1], 1, 1)
            for marks, with_objects in ((around, False), (near, True)):
                pixels, real = true_indices(marks)
                index, centres = pixels[..., None].expand(-1, -1, -1, 3), self.grid[pixels]
                before = picture.gather(2, index)
                drawn = self.blend(before, centres, part)[0] if with_objects else self.behind(before, centres, part)
                picture.scatter_(2, index, torch.where(real[..., None] & drawn.isfinite(), drawn, before))
            frames.append((picture.nan_to_num().clamp(0, 1) * 255).round().byte())
        return torch.cat(frames, dim=1).unflatten(2, (self.height, self.width))
