"""What lies behind the objects: the background, the shadows that they cast, and the strings or rods that hold them."""

import cv2
import numpy as np
from keras import layers, ops

from harness.vision.cast_shadow import Shadow, shadow_centres
from harness.vision.rods import Rod, rod_coordinates
from paig.bodies import Layout
from paig.devices import Tensor
from paig.transformer import sample, sample_centred

# How fast each part learns, against the optimiser's one rate.
SHADOW_PACE, RELIEF_PACE, ROD_PACE, ANCHOR_PACE = 2.0, 3.0, 5.0, 1.0
CLEAN_PLATE_PACE, MARKED_PLATE_PACE = 0.25, 2.0
"""A shadow or a rod that lingers leaves a mark in the plate, so the plate then needs a larger correction."""
SHADOW_CELLS = 13
SHADOW_REACH = 4.0
"""How far a shadow's template reaches, in standard deviations of its dark core: twice that core's radius."""
RELIEF_CELLS = 17
"""The cells along each side of the picture, in the map of how the room's surfaces displace and weaken a shadow."""
ROD_LENGTH_CELLS, ROD_WIDTH_CELLS = 48, 7
ROD_REACH = 0.6
"""How far from its axis a rod's template reaches, in the object's radii."""


class Surroundings(layers.Layer):
    """A shadow is a template that dims the scene. Its place is an affine function of its object's, and the `relief`
    moves it from there, since a wall, a floor and furniture catch it at different depths.

    A rod is a template that is stretched from its object to an anchor, or to another object.
    """

    def __init__(self, objects: int, size: tuple[int, int], radius: float, layout: Layout) -> None:
        super().__init__()
        self.objects, self.size, self.radius, self.layout = objects, size, radius, layout
        self.plate_pace = MARKED_PLATE_PACE if layout.shadows or layout.rods else CLEAN_PLATE_PACE

        def zeros(name: str, *shape: int, trainable: bool = False) -> Tensor:
            return self.add_weight(name=name, shape=shape, initializer="zeros", trainable=trainable)

        self.correction = zeros("correction", *size, 3, trainable=layout.many_views)
        self.shadows = zeros("shadows", objects, SHADOW_CELLS, SHADOW_CELLS, 1, trainable=layout.shadows)
        self.shadow_reach = zeros("shadow_reach", objects)
        self.shadow_middle = zeros("shadow_middle", objects, 2)
        self.shadow_offset = zeros("shadow_offset", objects, 2)
        self.shadow_slope = zeros("shadow_slope", objects, 2, 2, trainable=layout.shadows)
        self.relief = zeros("relief", RELIEF_CELLS, RELIEF_CELLS, 3, trainable=layout.shadows)
        self.rods = zeros("rods", objects, ROD_WIDTH_CELLS, ROD_LENGTH_CELLS, 4, trainable=layout.rods)
        self.anchors = zeros("anchors", objects, 2, trainable=layout.rods)
        self.links = zeros("links", objects, objects)
        self.built = True

    def start_from(self, shadows: list[Shadow], rods: list[Rod]) -> None:
        """Start at the shadow and the rod that were found for each object."""
        reaches = [SHADOW_REACH * np.sqrt(np.linalg.eigvalsh(shadow.spread).max()) for shadow in shadows]
        self.shadow_reach.assign(np.array(reaches))
        self.shadows.assign(np.array(list(map(_soft_blob, shadows, reaches, strict=True)))[..., None] / SHADOW_PACE)
        self.shadow_middle.assign(np.array([shadow.middle for shadow in shadows]))
        self.shadow_offset.assign(np.array([shadow.offset for shadow in shadows]))
        self.shadow_slope.assign(np.array([shadow.slope for shadow in shadows]))
        pixels_out = np.linspace(0, ROD_REACH * self.radius, ROD_WIDTH_CELLS)
        thin_line = 0.6 * np.clip(1.2 - pixels_out, 0, 1)[:, None, None] * np.ones((ROD_LENGTH_CELLS, 1))
        self.rods.assign(np.array([rod.found * thin_line * np.r_[rod.colour / 255, 1] for rod in rods]) / ROD_PACE)
        self.anchors.assign(np.array([rod.anchor for rod in rods]) / (ANCHOR_PACE * self.radius))
        self.links.assign(np.array([rod.links for rod in rods]))

    def _shadow_centres(self, positions: Tensor) -> Tensor:
        """Where (B, K, 2) the objects at positions (B, K, 2) cast their shadows."""
        parts = map(ops.convert_to_tensor, (self.shadow_middle, self.shadow_offset, self.shadow_slope))
        return ops.swapaxes(shadow_centres(ops.swapaxes(positions, 0, 1), *parts), 0, 1)

    def _rod_ends(self, positions: Tensor) -> Tensor:
        """The far ends (B, K, 2) of the rods of objects at positions (B, K, 2)."""
        return ANCHOR_PACE * self.radius * self.anchors + ops.einsum("kj,bjd->bkd", self.links, positions)

    def mark(self, chosen: np.ndarray, positions: np.ndarray) -> None:
        """Set the pixels of `chosen` (T, H, W) that shadows and rods may touch, with objects at (T, K, 2)."""
        tensor = ops.convert_to_tensor(positions, "float32")
        centres, ends = (ops.convert_to_numpy(find(tensor)) for find in (self._shadow_centres, self._rod_ends))
        reaches = ops.convert_to_numpy(self.shadow_reach)
        has_shadow, has_rod = (ops.convert_to_numpy(part).any(axis=(1, 2, 3)) for part in (self.shadows, self.rods))
        for frame, k in np.ndindex(positions.shape[:2]):
            if has_shadow[k]:
                cv2.circle(chosen[frame], centres[frame, k].astype(int), int(1.2 * reaches[k]) + 1, 1, cv2.FILLED)
            if has_rod[k]:
                width = int(2 * ROD_REACH * self.radius) + 1
                cv2.line(chosen[frame], positions[frame, k].astype(int), ends[frame, k].astype(int), 1, width)

    def corrected(self, background: np.ndarray) -> np.ndarray:
        """A background (H, W, 3) with the learned correction."""
        return background + self.plate_pace * ops.convert_to_numpy(self.correction)

    def call(self, positions: Tensor, points: Tensor, background: Tensor) -> Tensor:
        """The colours at `points` (B, M, 2) of the `background` (B, M, 3), with objects at positions (B, K, 2)."""
        colours = background + self.plate_pace * at_pixels(self.correction, points)
        if self.layout.shadows:
            colours = colours * self._light_left(positions, points)
        if self.layout.rods:
            ends, cells = self._rod_ends(positions), (ROD_WIDTH_CELLS - 1) / (ROD_REACH * self.radius)
            for k in range(self.objects):
                along, across = rod_coordinates(ops, points, ends[:, k, None], positions[:, k, None])
                rod = sample(ROD_PACE * self.rods[k], along * (ROD_LENGTH_CELLS - 1), across * cells)
                content, opacity = ops.split(rod, [3], axis=-1)
                colours = content + (1 - opacity) * colours
        return colours

    def _light_left(self, positions: Tensor, points: Tensor) -> Tensor:
        """The share (B, M, 1) of the light that the shadows leave."""
        height, width = self.size
        column, row = points[..., 0] * (RELIEF_CELLS - 1) / width, points[..., 1] * (RELIEF_CELLS - 1) / height
        relief = RELIEF_PACE * sample(self.relief, column, row)
        centres, light = self._shadow_centres(positions), 1.0
        for k in range(self.objects):
            offsets = (points - centres[:, k, None]) / self.shadow_reach[k] + relief[..., :2]
            x, y = ops.unstack(offsets * (SHADOW_CELLS - 1) / 2, axis=-1)
            light = light * (1 - (1 + relief[..., 2:]) * sample_centred(SHADOW_PACE * self.shadows[k], x, y))
        return light


def at_pixels(picture: Tensor, points: Tensor) -> Tensor:
    """The values (B, M, ...) of a picture (H, W, ...) at the centres (B, M, 2) of some of its pixels."""
    column, row = ops.unstack(ops.cast(points, "int32"), axis=-1)
    return ops.take(ops.reshape(picture, (-1, *picture.shape[2:])), row * picture.shape[1] + column, axis=0)


def _soft_blob(shadow: Shadow, reach: float) -> np.ndarray:
    """A template that is half as dark as the shadow at the rim of its core, two standard deviations out."""
    offsets = np.stack(np.meshgrid(*[np.linspace(-reach, reach, SHADOW_CELLS)] * 2), axis=-1)
    squared = np.einsum("hwi,ij,hwj->hw", offsets, np.linalg.inv(shadow.spread), offsets)
    return shadow.darkness * 0.5 ** ((squared / 4) ** 1.5)
