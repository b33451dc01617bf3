"""The observed pixels against their drawing: the loss, and the background that explains them best."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from ppi.appearance import Appearance, true_indices
from ppi.edges import missing_light
from ppi.motion import Motion, by_video

UNMASKED_COST = 0.002
"""The squared colour error that it costs to cover a pixel outside the masks. Without it, an object in front of a plain
wall could grow parts of the wall's colour, which would show wherever the wall ends."""
UNTOUCHED = 0.01
"""An object leaves a pixel alone if it covers less than this share of it."""
START_WEIGHT = 0.1
"""How many frames the sketch's background counts as."""


class Sample(NamedTuple):
    """Flat `indices` (N, T, S) of pixels, their `centres`, and their observed `colours`.

    `weights` (N, T, S, 1) is 0 for padding, and `unmasked` is 1 for a pixel that no mask claims.
    """

    indices: Tensor
    centres: Tensor
    colours: Tensor
    weights: Tensor
    unmasked: Tensor

    def part(self, frames: int, pixels: slice) -> Sample:
        return Sample(*(array[:, :frames, pixels] for array in self))

    def of(self, picture: Tensor) -> Tensor:
        """The colours (N, T, S, 3) of a picture (N, H · W, 3) at these pixels."""
        return picture.gather(1, self.indices.flatten(1)[..., None].expand(-1, -1, 3)).view_as(self.colours)

    def total(self, values: Tensor, picture: Tensor) -> Tensor:
        """The `picture` (N, H · W, 3) with weighted values (N, T, S, 3) added at these pixels."""
        indices = self.indices.flatten(1)[..., None].expand(-1, -1, 3)
        return picture.scatter_add(1, indices, (self.weights * values).flatten(1, 2))


class Videos(NamedTuple):
    """What is observed: uint8 `frames` (N, T, H · W, 3), and which of their pixels are `masked` (N, T, H · W).

    `unoccluded` (N, T, 1, 1) marks the frames that show the whole object. `plate` (N, H · W, 3) is the sketches'
    background.
    """

    frames: Tensor
    masked: Tensor
    unoccluded: Tensor
    plate: Tensor


class Pixels:
    """The pixels of videos that lie `near` the objects, or only `around` them.

    Every other pixel shows the background, so its median over time is compared with the background once. Only the
    unoccluded frames teach the appearance, but all of them teach the motion.
    """

    def __init__(self, appearance: Appearance, motion: Motion, videos: Videos) -> None:
        self.appearance, self.videos = appearance, videos
        near, around = appearance.reached(motion)
        self.near, self.around = self._sample(near), self._sample(around & ~near)
        self.observed = self.near.colours
        self.own_share = appearance.own_share(self.near.centres, motion)
        clear = ~(near | around)[..., None]
        self.clear_frames = clear.sum(dim=1)
        medians = torch.where(clear, videos.frames.half(), torch.nan).nanmedian(dim=1).values
        self.clear_colours = medians.float().nan_to_num() / 255

    def _sample(self, marks: Tensor) -> Sample:
        indices, real = true_indices(marks)
        colours = self.videos.frames.gather(2, indices[..., None].expand(-1, -1, -1, 3)) / 255
        unmasked = real & ~self.videos.masked.gather(2, indices)
        return Sample(
            indices, self.appearance.grid[indices], colours, real[..., None].float(), unmasked[..., None].float()
        )

    def loss(self, motion: Motion, step: int, points: int, opacity_weight: float) -> Tensor:
        """The squared error over the frames of `motion`. Of more than `points` pixels a video, each step takes some."""
        appearance, length = self.appearance, motion.poses.shape[1]
        strides = [math.ceil(sample.indices[0].numel() / points) for sample in (self.near, self.around)]
        near, around = (
            sample.part(length, slice(step % stride, None, stride))
            for sample, stride in zip((self.near, self.around), strides, strict=True)
        )
        both = Sample(*(torch.cat(pair, dim=2) for pair in zip(near, around, strict=True)))
        background, split = appearance.background(), near.indices.shape[2]
        behind = appearance.behind(both.of(background), both.centres, motion)
        drawn, opacity = appearance.blend(behind[:, :, :split], near.centres, motion, self.own_share)
        loss = (self.videos.unoccluded[:, :length] * near.weights * (drawn - near.colours).square()).sum()
        if opacity_weight:
            loss = loss + 3 * opacity_weight * (opacity * (1 - opacity)).sum()
        if appearance.depth.used:
            shaped = appearance.depth.in_depth - appearance.depth.ball
            cover = by_video(opacity * shaped[..., None], appearance.objects).sum(dim=2)
            loss = loss + UNMASKED_COST * (cover * near.unmasked).sum()
        loss = (
            strides[0] * loss + strides[1] * (around.weights * (behind[:, :, split:] - around.colours).square()).sum()
        )
        if background.requires_grad:
            loss = loss + (self.clear_frames * (background - self.clear_colours).square()).sum()
        return loss

    @torch.no_grad()
    def correct_edges(self, motion: Motion) -> None:
        """Take out of the colours along each ball's edge the light that the drawing misses behind it."""
        if not self._balls().any():
            return
        appearance, near = self.appearance, self.near
        behind = appearance.behind(near.of(appearance.background()), near.centres, motion)
        drawn, opacity = appearance.blend(behind, near.centres, motion, self.own_share)
        opacity = by_video(opacity, appearance.objects).amax(dim=2).clamp(0, 1) * near.weights
        size, uncovered = (appearance.height, appearance.width), near.weights * (1 - opacity)
        light = missing_light(self.observed - drawn, behind, uncovered, near.indices, size)
        at_edge = self._balls() * (opacity >= UNTOUCHED)
        self.near = near._replace(colours=self.observed - at_edge * uncovered * behind * light)

    def _balls(self) -> Tensor:
        """1 for the videos (N, 1, 1, 1) whose objects are all balls, and 0 for the others."""
        return self.appearance.depth.ball.view(self.appearance.count, -1, 1, 1).amin(dim=1, keepdim=True)

    def best_background(self, motion: Motion) -> Tensor:
        """The background (N, H · W, 3) that explains the pixels best, behind the shadows and rods as they are now.

        Pixels that an object touches are left out, because there the background could hide an error of its outline.
        So are those in the mask of an object that is no ball, whose outline may not have reached them yet.
        """
        appearance, background = self.appearance, self.appearance.background().detach()
        weight = (START_WEIGHT + self.clear_frames).expand_as(background)
        pull = START_WEIGHT * (self.videos.plate - background) + self.clear_frames * (self.clear_colours - background)
        with torch.no_grad():
            opacity = appearance.opacity(self.near.centres, motion, self.own_share)
            untouched = by_video(opacity, appearance.objects).amax(dim=2) < UNTOUCHED
            balls = self._balls()
            near, around = (torch.lerp(each.unmasked, each.weights, balls) for each in (self.near, self.around))
            for sample in (self.near._replace(weights=near * untouched), self.around._replace(weights=around)):
                drawn = appearance.behind(sample.of(background), sample.centres, motion)
                slope = appearance.behind(sample.of(background) + 1, sample.centres, motion) - drawn
                weight, pull = sample.total(slope**2, weight), sample.total(slope * (sample.colours - drawn), pull)
        return background + pull / weight
