"""What makes an object look like a body in a room: its outline changes with its place, and its paint turns."""

from functools import cached_property

import torch
from torch import Tensor, nn

from harness.physics.camera import Camera
from harness.vision.spin import line_of_sight, rotation, seen_from_near, sphere_points
from ppi.motion import Motion, stacked
from ppi.network import Network
from ppi.settings import Settings
from ppi.sketch import ObjectSketch

# Adam moves every parameter at one rate, so each counts in a unit that suits it.
SIZE_UNIT = 0.5
"""A change of size over a focal length of travel. It is the tangent of the plane's slant."""
SIDES_SPREAD = 0.1
"""How far the stretch and the slide of a body are expected from 0. A short path would bend them to fit its noise."""
LIGHT_UNIT = 1.0
"""A change of brightness over a focal length of travel."""
SPIN_UNIT = 0.1
"""Radians a frame."""
AXIS_UNIT = 0.5
"""Radians."""
RIM = 0.9
"""Beyond this share of its radius, a ball keeps the colour from there. Colours of its own could pass for a shift."""
LARGEST_LEAN = 0.05
"""Radii, as a root mean square along the path."""
LEAN_RIDGE = 0.005
"""Keeps the noise across a straight path from passing for a direction."""
PAINT_UNIT = 0.3
PAINT_CYCLES = 0.5
"""The scale of the paint's features, in cycles a radius."""
FOOTPRINT = 0.5
"""Pixels: about how far to each side a pixel sees."""


def _within_rim(disc: Tensor) -> Tensor:
    return disc * (RIM / disc.norm(dim=-1, keepdim=True).clamp(RIM))


def _covered_part(offsets: Tensor, radius: Tensor) -> Tensor:
    """The middle (B, T, S, 2), in radii, of what a ball covers of each pixel that has these `offsets` from it."""
    reach = offsets.norm(dim=-1, keepdim=True).clamp(1e-3)
    depth = nn.functional.softplus(radius - reach, beta=1 / FOOTPRINT)
    return offsets / reach * (1 - depth / radius)


class Depth(nn.Module):
    """For B objects, of which only those that their sketches put `in_depth` are changed.

    An object in a plane grows linearly with its place in the picture. A ball is also stretched away from the camera's
    axis. Any other body shows more or less of its sides, which stretches its outline and slides its near face.
    """

    in_depth: Tensor
    ball: Tensor
    radius: Tensor
    middle: Tensor
    rolling: Tensor
    seen_range: Tensor
    lean: Tensor
    axis: Tensor
    focal: Tensor

    def __init__(self, objects: list[ObjectSketch], camera: Camera, settings: Settings, seed: int) -> None:
        super().__init__()
        count = len(objects)
        for name in ("in_depth", "ball", "radius", "middle", "rolling"):
            self.register_buffer(name, stacked(getattr(each, name) for each in objects).view(count, 1, -1))
        self.register_buffer("seen_range", stacked(each.seen_range for each in objects))
        self.register_buffer("axis", stacked([[camera.centre]] * count))
        self.register_buffer("focal", torch.full((count, 1, 1), float(camera.focal)))
        self.register_buffer("lean", torch.zeros(count, 3, 2))
        self.growth = nn.Parameter(torch.zeros(count, 2, 1))
        self.stretch = nn.Parameter(torch.zeros(count, 2, 2))
        self.slide = nn.Parameter(torch.zeros(count, 2, 2))
        self.brightening = nn.Parameter(torch.zeros(count, 2, 3))
        self.wider_lens = nn.Parameter(torch.zeros(count, 1, 1))
        self.turn_axis = nn.Parameter(torch.zeros(count, 1, 3))
        self.spin = nn.Parameter(stacked(each.spin / SPIN_UNIT for each in objects)[:, None])
        # A ball in which the search saw no steady turning would learn a spin from its flicker, and go on with it.
        spinning = stacked(each.spin.any() or each.rolling.any() for each in objects).view(count, 1, 1)
        self.spin.register_hook(lambda gradient: gradient * spinning.to(gradient.device))
        self.network = Network(torch.full((count,), PAINT_CYCLES), 3, nn.functional.silu, settings, seed + 2, inputs=3)
        nn.init.zeros_(self.network.weights[-1])

    @cached_property
    def used(self) -> bool:
        return bool(self.in_depth.any())

    def _along_path(self, positions: Tensor) -> Tensor:
        """How far (B, T, 2) positions lie from the middle of the observed path, in focal lengths."""
        return self.in_depth * (positions - self.middle) / self.focal

    def _inverse_focal(self) -> Tensor:
        return self.ball * (1 + self.wider_lens) / self.focal

    def _view(self, positions: Tensor) -> Tensor:
        """How far (B, T, 2) a ball lies from the camera's axis, in focal lengths."""
        return (positions - self.axis) * self._inverse_focal()

    def _nearest_seen(self, positions: Tensor) -> Tensor:
        return positions.clamp(self.seen_range[:, :1], self.seen_range[:, 1:])

    def zoom(self, positions: Tensor) -> Tensor:
        """The size (B, T) at positions (B, T, 2), over that in the middle of the path."""
        return (1 + SIZE_UNIT * self._along_path(positions) @ self.growth)[..., 0].clamp(0.3, 3)

    def light(self, positions: Tensor) -> Tensor:
        """The light (B, T, 1, 3) at positions (B, T, 2). Beyond the observed path, it stays as it is at the end."""
        return 1 + (LIGHT_UNIT * self._along_path(self._nearest_seen(positions)) @ self.brightening)[:, :, None]

    def outline(self, positions: Tensor) -> tuple[Tensor, Tensor]:
        """The outline's offset (B, T, 2) from `positions`, and the matrices (B, T, 2, 2) that undo its stretch."""
        view = self._view(positions)
        secant = (1 + view.square().sum(dim=-1)).sqrt()[..., None, None]
        radial = view[..., :, None] * view[..., None, :] / (secant * (secant + 1))
        along, skew = (SIZE_UNIT * (1 - self.ball) * self._along_path(positions) @ self.stretch).unbind(-1)
        matrices = torch.stack([1 + along, skew, skew, 1 - along], dim=-1).unflatten(-1, (2, 2))
        offset = view * self.radius**2 * self._inverse_focal() + self._affine_basis(positions) @ self.lean
        return offset, matrices - radial

    def _affine_basis(self, positions: Tensor) -> Tensor:
        return nn.functional.pad(self._along_path(positions), (0, 1), value=1.0)

    @torch.no_grad()
    def learn_lean(self, drawn: Tensor, masked: Tensor) -> Tensor:
        """The centres (B, T, 2) of objects that are `drawn` at some positions, and have their masks' centres at others.

        A box's sides are often dim, so its drawing leans towards its near face, by an amount that changes steadily
        with its place. A small difference of that form is kept as the lean. A large one is a fault of the masks.
        """
        known = (drawn + masked).isfinite().all(dim=-1, keepdim=True)
        basis = self._affine_basis(drawn).nan_to_num() * known * (self.in_depth - self.ball)
        normal = basis.mT @ basis + LEAN_RIDGE * torch.eye(3, device=drawn.device)
        lean = torch.linalg.solve_ex(normal, basis.mT @ (drawn - masked).nan_to_num())[0]
        squares = (basis @ lean).square().sum(dim=(1, 2), keepdim=True) / known.sum(dim=1, keepdim=True).clamp(1)
        self.lean.copy_(lean / (1 + (squares / (LARGEST_LEAN * self.radius) ** 2) ** 2))
        return drawn - self._affine_basis(drawn) @ self.lean

    def surface(self, points: Tensor, sweep: Tensor, motion: Motion) -> tuple[Tensor, Tensor]:
        """Where the colours come from that show at points (B, T, S, 2) of each object's own frame.

        The first result (B, T, S, 2), in pixels, keeps still in the room's light. The second (B, T, S, 3), in radii,
        is fixed to the object's paint.
        """
        radius, ball = self.radius[..., None], self.ball[..., None]
        offsets = points - self._passing(points, sweep)
        sight = line_of_sight(torch, self._view(motion.positions)).mT
        painted = seen_from_near(torch, _covered_part(offsets, radius), self.radius * self._inverse_focal())
        on_ball = painted @ (sight @ self._orientation(motion))
        normals = sphere_points(torch, _within_rim(offsets / radius)) @ sight
        if not self.training:
            # From beyond the observed path, the camera sees a sliver on which the lighting was never learned.
            nearest_sight = line_of_sight(torch, self._view(self._nearest_seen(motion.positions)))
            normals = sphere_points(torch, _within_rim((normals @ nearest_sight)[..., :2])) @ nearest_sight.mT
        slide = self._along_path(motion.positions) @ self.slide
        on_face = nn.functional.pad(points / radius + slide[:, :, None], (0, 1))
        return torch.lerp(points, radius * normals[..., :2], ball), torch.lerp(on_face, on_ball, ball)

    def _orientation(self, motion: Motion) -> Tensor:
        """A ball's rotations (B, T, 3, 3). It spins steadily, and swings or rolls about an axis near the camera's."""
        travelled = (motion.positions - self.middle) / self.zoom(motion.positions).detach()[..., None]
        angle = motion.poses[..., 2:3] + (travelled * self.rolling).sum(dim=-1, keepdim=True)
        turn = nn.functional.pad(angle, (2, 0)) + AXIS_UNIT * angle * self.turn_axis
        turned, spun = rotation(torch, torch.stack([turn, SPIN_UNIT * self.spin * motion.ticks[..., None]]))
        return turned @ spun

    @torch.no_grad()
    def _passing(self, points: Tensor, sweep: Tensor) -> Tensor:
        """A ball's mean offset (B, T, S, 2) over the moments of its `sweep` (B, T, E, 2) at which it covers a point."""
        x, y = (points[:, :, None, :, axis] - sweep[:, :, :, None, axis] for axis in range(2))
        covering = (self.radius[..., None] + 0.5 - (x * x + y * y).sqrt()).clamp(1e-3, 1)
        return (covering / covering.sum(dim=2, keepdim=True)).mT @ sweep

    def paint(self, surface: Tensor) -> Tensor:
        """The change of colour (B, T, S, 3) at points (B, T, S, 3) of the objects' paint."""
        return (PAINT_UNIT * self.in_depth * self.network(surface.flatten(1, 2))).view_as(surface)

    def surprise(self) -> Tensor:
        """The sum of squared distances from a flat look through a usual lens, in about their standard deviations."""
        parts = (self.growth, self.stretch / SIDES_SPREAD, self.slide / SIDES_SPREAD, self.wider_lens, self.turn_axis)
        return torch.cat([part.flatten() for part in parts]).square().sum()
