"""Spheres in a room. Their outline is known, so the pixels say where their centre is, whatever the lighting.

A template could be shifted one way and every position the other, and so keeps the bias of the first locations.
"""

import numpy as np
from keras import ops
from scipy import ndimage

from harness.physics.camera import Camera
from harness.physics.system import System
from harness.vision.spin import line_of_sight, sphere_points, unstretched
from paig.bodies import TEMPLATE_PACE, Bodies, Layout
from paig.devices import Tensor
from paig.paint import PAINT_SHAPE
from paig.pixels import PAINT, POINT
from paig.surface import brightness
from paig.transformer import sample_centred, turned_back

# How fast each part learns, against the optimiser's one rate.
RADIUS_PACE, OFFSET_PACE, SOFTNESS_PACE, LENS_PACE = 2.0, 4.0, 5.0, 4.0
GAMMA_PACE, SHINE_PACE, CONTACT_PACE = 8.0, 3.0, 6.0
START_SOFTNESS = 0.5
"""Pixels: the standard deviation of the blur that a lens and a pixel's area give an edge."""
START_GAMMA = 1.6
"""Between a renderer that averages the stored values, which has 1, and a camera, which has about 2.2."""
COLOUR_INSET, LIGHT_INSET = 1.1, 0.4
"""Pixels from its outline, beyond which a ball keeps its colour and its light. A change there could mimic a shift."""
CONTACT_CELLS = 17
CONTACT_LEAK = 0.1
"""A shadow only darkens, but this share of a brightening stays, so that its cell can still learn."""
BLACK = 0.02
"""Keeps a power of a colour smooth near 0."""
SOLID = 0.9
"""The opacity from which a mean view shows the ball's own colour."""


class Balls(Bodies):
    """A soft disc, which perspective stretches away from the camera's `axis`, with a colour for each direction.

    The `colours` turn with the ball, and the `shine` of its highlight does not. A pixel on the outline averages light,
    which is its colour to the power gamma.
    """

    def __init__(self, system: System, size: tuple[int, int], reach: int, layout: Layout, turns: bool) -> None:
        super().__init__(system, size, reach, layout, turns)
        self.colours = self._zeros("colours", self.objects, self.cells, self.cells, 3)
        self.shine = self._zeros("shine", self.cells, self.cells, 1)
        self.contact = self._zeros("contact", CONTACT_CELLS, CONTACT_CELLS, 1, trainable=layout.contact)
        self.radii = self._zeros("radii", self.objects)
        self.offsets = self._zeros("offsets", self.objects, 3, 2)
        """How far each ball lies from the positions that it is trained at, which have the first locations' bias."""
        self.softness, self.gamma, self.wider_lens = map(self._zeros, ("softness", "gamma", "wider_lens"))
        self.paints = self._zeros("paints", self.objects, *PAINT_SHAPE, trainable=False)
        self.plane = self._zeros("plane", 3, 3, trainable=False)
        self.axis = self._zeros("axis", 2, trainable=False)
        self.focal = self._zeros("focal", trainable=False)

    def start_from(self, views: np.ndarray, camera: Camera, plane: np.ndarray) -> None:
        self.plane.assign(plane)
        self.axis.assign(np.array(camera.centre))
        self.focal.assign(camera.focal)
        self.radii.assign(self._radii_of(views) / RADIUS_PACE)
        self.colours.assign(np.array([_own_colours(view) for view in views]) / TEMPLATE_PACE)

    def ball_radii(self) -> np.ndarray:
        return RADIUS_PACE * ops.convert_to_numpy(self.radii)

    def recentre(self) -> None:
        self.offsets.assign(np.zeros(self.offsets.shape))

    def keep_paint(self, k: int, colours: np.ndarray) -> None:
        paints = ops.convert_to_numpy(self.paints).copy()
        paints[k] = colours
        self.paints.assign(paints)

    def known_paint(self, k: int) -> np.ndarray | None:
        paint = ops.convert_to_numpy(self.paints)[k]
        return paint if paint.any() else None

    def _power(self) -> Tensor:
        return START_GAMMA + GAMMA_PACE * self.gamma

    def _to_light(self, colours: Tensor) -> Tensor:
        return ops.exp(ops.log(ops.relu(colours) + BLACK) * self._power())

    def _to_colours(self, light: Tensor) -> Tensor:
        return ops.exp(ops.log(light) / self._power()) - BLACK

    def _shaded(self, behind: Tensor, poses: Tensor, zoom: Tensor, pixels: Tensor) -> Tensor:
        if not self.layout.contact:
            return behind
        offsets = (pixels[:, :, None, POINT] - poses[:, None, :, :2]) / zoom[:, None, :, None]
        x, y = ops.unstack(ops.stop_gradient(offsets) * (CONTACT_CELLS - 1) / (2 * self.reach), axis=-1)
        darkness = ops.leaky_relu(CONTACT_PACE * self.contact, CONTACT_LEAK)
        return behind * (1 - ops.sum(sample_centred(darkness, x, y), axis=2))

    def _body(self, k: int, pose: Tensor, blur: Tensor, zoom: Tensor, pixels: Tensor) -> tuple[Tensor, Tensor]:
        radius = RADIUS_PACE * self.radii[k] * zoom
        offsets, view = self._on_disc(k, pose, radius, pixels[..., POINT])
        softness = START_SOFTNESS * ops.exp(SOFTNESS_PACE * self.softness)
        depths = radius - _lengths(offsets - blur)
        covers = (1 + ops.erf(depths / (2**0.5 * softness))) / 2
        # The colour is read once, where the ball is on average while it covers the pixel.
        shares = ops.stop_gradient(covers) + 1e-3
        passing = ops.sum(shares * blur, axis=0) / ops.sum(shares, axis=0)
        colour = self._mean_look(k, pose, offsets - passing, radius, view)
        painted, opacity = colour + brightness(ops, colour) * pixels[..., PAINT], ops.mean(covers, axis=0)
        return opacity * self._to_light(painted), opacity

    def _on_disc(self, k: int, pose: Tensor, radius: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
        """The offsets (B, M, 2) of points from a round outline's middle, and the ball's direction `view` (B, 1, 2)."""
        inverse_focal = (1 + LENS_PACE * self.wider_lens) / self.focal
        centre = pose[:, :2] + OFFSET_PACE * ops.matmul(self._terms(self._place(pose)), self.offsets[k])
        view = (pose[:, None, :2] - self.axis) * inverse_focal
        # Perspective puts the middle of a sphere's outline slightly outside the picture of its centre.
        middle = centre[:, None] + view * radius**2 * inverse_focal
        return unstretched(ops, points - middle, view), view

    def _mean_look(self, k: int, pose: Tensor, offsets: Tensor, radius: Tensor, view: Tensor) -> Tensor:
        """The colours (B, M, 3) at `offsets` (B, M, 2) from the middle of a ball in the direction `view` (B, 1, 2)."""
        usual_radius = ops.stop_gradient(RADIUS_PACE * self.radii[k])
        inner, outer = (usual_radius * _normals(offsets, radius, inset) for inset in (COLOUR_INSET, LIGHT_INSET))
        to_plane = ops.swapaxes(line_of_sight(ops, view[:, 0]), 1, 2) @ ops.convert_to_tensor(self.plane)
        x, y, _ = ops.unstack(self.layout.scale * inner @ to_plane, axis=-1)
        if self.turns:
            x, y = turned_back(x, y, pose[:, 2, None])
        colour = sample_centred(TEMPLATE_PACE * self.colours[k], x, y)
        # Seen from the side, a ball shows other directions. Its highlight moves half as far.
        lit, mirroring = outer[..., :2] + view * outer[..., 2:], inner[..., :2] + view / 2 * inner[..., 2:]
        shine = sample_centred(SHINE_PACE * self.shine, *ops.unstack(self.layout.scale * mirroring, axis=-1))
        return colour * self._lighting(k, self._place(pose), lit) + shine


def _lengths(vectors: Tensor) -> Tensor:
    return ops.sqrt(ops.sum(vectors * vectors, axis=-1, keepdims=True) + 1e-4)


def _normals(offsets: Tensor, radius: Tensor, inset: float) -> Tensor:
    """The normals (B, M, 3) at `offsets` (B, M, 2), which stay as they are from `inset` pixels inside the outline."""
    return sphere_points(ops, offsets / radius * ops.minimum(1.0, ops.relu(radius - inset) / _lengths(offsets)))


def _own_colours(view: np.ndarray) -> np.ndarray:
    """The colours (S, S, 3) of a mean view (S, S, 4), in which each cell outside the ball takes the nearest one's."""
    opacity = view[..., 3:]
    outside = opacity[..., 0] < SOLID * opacity.max()
    nearest = ndimage.distance_transform_edt(outside, return_distances=False, return_indices=True)
    return (view[..., :3] / opacity.clip(1e-3))[*nearest]
