"""Objects of any shape: a template for each, which is placed and turned."""

import numpy as np
from keras import ops

from harness.physics.camera import Camera
from harness.physics.system import System
from paig.bodies import TEMPLATE_PACE, Bodies, Layout
from paig.devices import Tensor
from paig.pixels import PAINT, POINT
from paig.surface import brightness
from paig.transformer import sample_centred, turned_back

SLIDE_PACE, MIXING_PACE = 2.0, 8.0
START_MIXING = 0.6
"""Between a renderer that averages the stored values, which has 0, and a camera, which has its gamma less 1."""
FAINTEST, DARK = 0.1, 0.1
"""An opacity and a colour that keep ratios finite."""
ROUND_OVERLAP = 0.88
"""The share of a ball that lies within a disc of its area. A brick of 2 by 1 reaches 0.78."""
SIDE_SHADE = 0.8
"""How bright a box's side starts, against its near face."""
BOX_SLIDE = 0.6
"""How many radii a box's near face starts to slide, over the picture's width. A cube in a usual camera has 1.1."""


def round_radii(opacities: np.ndarray) -> np.ndarray:
    """The radius (K,) in cells of the object in the middle of opacities (K, S, S), or NaN if it is not round."""
    solid, index = opacities > 0.5, np.arange(opacities.shape[1]) - (opacities.shape[1] - 1) / 2
    areas = solid.sum(axis=(1, 2))
    radii = np.sqrt(areas / np.pi)
    overlap = (solid & (np.hypot(index, index[:, None]) <= radii[:, None, None])).sum(axis=(1, 2))
    return np.where(overlap > ROUND_OVERLAP * areas, radii, np.nan)


class Templates(Bodies):
    """A template holds an object's colour, already multiplied by its opacity, and that opacity.

    In perspective, the offset of its near face from its centre changes linearly with its place.
    """

    def __init__(self, system: System, size: tuple[int, int], reach: int, layout: Layout, turns: bool) -> None:
        super().__init__(system, size, reach, layout, turns)
        shape = (self.objects, self.cells, self.cells, 4)
        self.templates = self._zeros("templates", *shape)
        self.far_faces = self._zeros("far_faces", *shape, trainable=layout.boxes)
        self.slide = self._zeros("slide", self.objects, 2, 2, trainable=layout.depth)
        if layout.mixes_light:
            self.mixing = self._zeros("mixing")

    def start_from(self, views: np.ndarray, camera: Camera, plane: np.ndarray) -> None:
        self.templates.assign(views / TEMPLATE_PACE)
        if self.layout.boxes:
            self.far_faces.assign(views * [*[SIDE_SHADE] * 3, 1] / TEMPLATE_PACE)
            slide = BOX_SLIDE * self._radii_of(views).max() / (SLIDE_PACE * self.reach)
            self.slide.assign(np.tile(slide * np.eye(2), (self.objects, 1, 1)))

    def ball_radii(self) -> np.ndarray:
        opacities = TEMPLATE_PACE * ops.convert_to_numpy(self.templates)[..., 3]
        return round_radii(opacities) / self.layout.scale

    def _body(self, k: int, pose: Tensor, blur: Tensor, zoom: Tensor, pixels: Tensor) -> tuple[Tensor, Tensor]:
        offsets, place, turn = (pixels[..., POINT] - pose[:, None, :2]) / zoom, self._place(pose), pose[:, 2, None]
        passing = offsets - blur / zoom
        slide = SLIDE_PACE * self.reach * ops.matmul(place, self.slide[k])[:, None]
        content, opacity = self._face(self.templates[k], passing - slide, turn)
        if self.layout.boxes:
            far_content, far_opacity = self._face(self.far_faces[k], passing + slide, turn)
            content, opacity = content + (1 - opacity) * far_content, opacity + (1 - opacity) * far_opacity
        if self.layout.depth:
            content = content * self._lighting(k, place, offsets)
        return content + opacity * brightness(ops, content) * pixels[..., PAINT], opacity

    def _edge_gain(self, content: Tensor, opacity: Tensor, behind: Tensor) -> Tensor | float:
        # A template holds no colour apart from its opacity, so the mean of powers is taken to second order.
        if not self.layout.mixes_light:
            return 0.0
        share, change = ops.clip(opacity, FAINTEST, 1.0), content - opacity * behind
        variance = change * change * (1 - share) / share
        return (START_MIXING + MIXING_PACE * self.mixing) * variance / (2 * ops.abs(behind + change) + DARK)

    def _face(self, template: Tensor, offsets: Tensor, turn: Tensor) -> tuple[Tensor, Tensor]:
        """A template's content and opacity, averaged over `offsets` (E, B, M, 2) from its middle at E moments."""
        x, y = ops.unstack(self.layout.scale * offsets, axis=-1)
        if self.turns:
            x, y = turned_back(x, y, turn)
        content, opacity = ops.split(ops.mean(sample_centred(TEMPLATE_PACE * template, x, y), axis=0), [3], axis=-1)
        return content, opacity
