"""What all kinds of drawn objects share: they are sized, lit and blurred by where they are and how they move."""

from typing import NamedTuple

import numpy as np
from keras import initializers, layers, ops

from harness.physics.camera import Camera
from harness.physics.system import System
from harness.vision.drawing import stack_layers, zoom_and_gain
from paig.devices import Tensor
from paig.transformer import sample_centred

# How fast each part learns, against the optimiser's one rate.
TEMPLATE_PACE, DEPTH_PACE, SHUTTER_PACE = 5.0, 10.0, 2.0
GROWTH_PACE, LIGHT_PACE = 8.0, 2.0
MOST_GROWTH = 4.0
UNTOUCHED = 0.02
"""The opacity below which a pixel counts as showing only the scene."""
LIGHT_CELLS = 9
"""The lighting is smooth, so this many cells span an object's template."""


class Layout(NamedTuple):
    """Which parts a decoder has. Its training videos settle that, before it learns."""

    scale: int = 1
    """The templates' cells a pixel."""
    many_views: bool = False
    """Whether there are enough frames to improve on the plate."""
    moments: int = 1
    """At how many moments of the exposure an object is drawn. With 1 there is no blur."""
    depth: bool = False
    """Whether an object's look changes with its place, as it does in perspective."""
    boxes: bool = False
    """Whether the objects have a far face, which shows beside the near one as a box's side does."""
    balls: bool = False
    """Whether the objects are spheres, whose outline needs no template."""
    contact: bool = False
    """Whether they darken a surface that they rest on."""
    mixes_light: bool = False
    """Whether a template's edge may be brighter than the mean of its two sides, as it is in a camera."""
    shadows: bool = False
    rods: bool = False


class Bodies(layers.Layer):
    """A subclass draws one object, in `_body`.

    In perspective, an object's size and its lighting change linearly with its place in the picture. The place counts
    from `middle`, in lengths of the picture's long side.
    """

    def __init__(self, system: System, size: tuple[int, int], reach: int, layout: Layout, turns: bool) -> None:
        super().__init__()
        self.cue, self.side, self.reach, self.layout, self.turns = system.cue, max(size), reach, layout, turns
        self.objects, self.cells = system.objects, 2 * (reach + 1) * layout.scale - 1
        self.depths = self._zeros("depths", self.objects, trainable=self.objects > 1)
        self.shutter = self._zeros("shutter", trainable=layout.moments > 1)
        """The share of the time between two frames for which the shutter is open."""
        self.middle = self._zeros("middle", 2, trainable=False)
        self.seen_range = self._zeros("seen_range", 2, 2, trainable=False)
        """The least and the greatest place in training. Beyond them, the lighting stays as it is there."""
        self.growth = self._zeros("growth", 2, trainable=layout.depth)
        self.light = self._zeros("light", self.objects, LIGHT_CELLS, LIGHT_CELLS, 3, trainable=layout.depth)
        self.plane: Tensor = np.eye(3, dtype=np.float32)
        """The axes of the plane of motion, as the camera sees them. A ball turns about the last."""
        self.usual = self.add_weight(name="usual", shape=(), initializer=initializers.Ones(), trainable=False)
        """The prominence at which the templates show an object with a cue."""
        self.built = True

    def _zeros(self, name: str, *shape: int, trainable: bool = True) -> Tensor:
        return self.add_weight(name=name, shape=shape, initializer="zeros", trainable=trainable)

    def _radii_of(self, views: np.ndarray) -> np.ndarray:
        """The radii (K,) in pixels of discs as large as the objects in their mean views (K, S, S, 4)."""
        return np.sqrt(views[..., 3].sum(axis=(1, 2)) / np.pi) / self.layout.scale

    def start_from(self, views: np.ndarray, camera: Camera, plane: np.ndarray) -> None:
        """Start at the objects' mean `views` (K, S, S, 4): a colour that is multiplied by the opacity, and that."""
        raise NotImplementedError

    def ball_radii(self) -> np.ndarray:
        """The objects' radii (K,) in pixels, or NaN for one that is not round."""
        raise NotImplementedError

    def recentre(self) -> None:
        """After a stage of training, make the objects' poses their centres, if they can tell those."""

    def keep_paint(self, k: int, colours: np.ndarray) -> None:
        """Keep the colours (spots, 3) of the paint that object k has in the training videos, if it is a sphere."""

    def known_paint(self, k: int) -> np.ndarray | None:
        """The colours (spots, 3) of the paint that was kept for object k, if any."""
        return None

    def _body(self, k: int, pose: Tensor, blur: Tensor, zoom: Tensor, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The light (B, M, 3) that object k adds in listed `pixels`, and its opacity (B, M, 1).

        `blur` (E, B, 1, 2) holds its offsets in pixels at each moment of the exposure.
        """
        raise NotImplementedError

    def _shaded(self, behind: Tensor, poses: Tensor, zoom: Tensor, pixels: Tensor) -> Tensor:
        """The colours `behind` (B, M, 3), as the objects darken what they touch. A template can hold that itself."""
        return behind

    def _edge_gain(self, content: Tensor, opacity: Tensor, behind: Tensor) -> Tensor | float:
        """What to add (B, M, 3) to a blend of colours, for it to be one of light."""
        return 0.0

    def _to_light(self, colours: Tensor) -> Tensor:
        """The quantity that a pixel averages, for the colours that it stores."""
        return colours

    def _to_colours(self, light: Tensor) -> Tensor:
        return light

    def zoom_and_gain(self, poses: Tensor) -> tuple[Tensor, Tensor]:
        """By how much (B, K) the objects at poses (B, K, ·) are enlarged and strengthened."""
        zoom, gain = zoom_and_gain(ops, self.cue, poses, ops.convert_to_tensor(self.usual))
        nearness = 1 + GROWTH_PACE * ops.sum(self._place(poses) * self.growth, axis=-1)
        return zoom * ops.clip(nearness, 1 / MOST_GROWTH, MOST_GROWTH), gain

    def _place(self, poses: Tensor) -> Tensor:
        return (poses[..., :2] - self.middle) / self.side

    def call(self, poses: Tensor, sweeps: Tensor, pixels: Tensor, behind: Tensor, clear: Tensor) -> Tensor:
        """The colours and the objects' opacity (B, M, 4) in listed `pixels`, where the scene is `behind` (B, M, 3).

        `sweeps` (B, K, 2) are the objects' velocities in pixels a frame. `clear` (B, M) is 0 where an occluder stands.
        """
        zoom, gain = self.zoom_and_gain(poses)
        moments = (np.arange(self.layout.moments, dtype=np.float32) + 0.5) / self.layout.moments - 0.5
        blurs = SHUTTER_PACE * self.shutter * sweeps * ops.convert_to_tensor(moments.reshape(-1, 1, 1, 1))
        contents, opacities = [], []
        for k in range(self.objects):
            content, opacity = self._body(k, poses[:, k], blurs[:, :, k, None], zoom[:, k, None, None], pixels)
            strength = (gain[:, k, None] * clear)[..., None]
            contents.append(content * strength)
            opacities.append(opacity * strength)
        depths = [DEPTH_PACE * self.depths[k] for k in range(self.objects)]
        cover = sum(opacities)
        # The scene learns only from pixels that no object touches. In the others it could hide an error of an outline.
        behind = ops.where(cover < UNTOUCHED, behind, ops.stop_gradient(behind))
        behind = self._shaded(behind, poses, zoom, pixels)
        light = stack_layers(ops, self._to_light(behind), contents, opacities, depths)
        light = light + self._edge_gain(sum(contents), cover, behind)
        return ops.concatenate([self._to_colours(light), cover], axis=-1)

    def _lighting(self, k: int, place: Tensor, offsets: Tensor) -> Tensor:
        """The gain (B, M, 1) at `offsets` (B, M, 2) from the object's centre. It does not turn with it."""
        x, y = ops.unstack(offsets * (LIGHT_CELLS - 1) / (2 * self.reach), axis=-1)
        return 1 + LIGHT_PACE * ops.matmul(sample_centred(self.light[k], x, y), self._terms(place)[..., None])

    def _terms(self, place: Tensor) -> Tensor:
        """The terms (B, 3) of what changes linearly with a place (B, 2), as far as the training videos reach."""
        place = ops.minimum(ops.maximum(place, self.seen_range[0]), self.seen_range[1])
        return ops.concatenate([ops.ones_like(place[:, :1]), 4 * place], axis=-1)
