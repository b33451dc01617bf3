"""The equation of motion, as the pixel fit moves it."""

import numpy as np
import torch
from torch import Tensor, nn

from harness.physics.least_squares import Tracks, eliminate, linearise, refine
from harness.physics.system import System


class Dynamics(nn.Module):
    """The poses of packed `scenes` (N, P) at `times` (N, T), differentiable in their `free` values (N, P).

    The optimiser nudges the path, in pixels, and the trajectory's Jacobian turns that into the nearest
    change of the scene. So gravity, elasticity and a pivot all learn at one rate, whatever their units,
    and the equation is solved once between calls of `relinearise`, not at every step.
    """

    base: Tensor
    response: Tensor

    def __init__(self, system: System, scenes: np.ndarray, free: np.ndarray, times: np.ndarray) -> None:
        super().__init__()
        self.system, self.scenes, self.free, self.times = system, scenes, free, times
        count, length = times.shape
        self.nudge = nn.Parameter(torch.zeros(count, 2 * length, 1))
        self.register_buffer("base", torch.zeros(count, length, 3))
        self.register_buffer("response", torch.zeros(count, 3 * length, 2 * length))
        self._linearise()

    def forward(self) -> Tensor:
        """Poses (N, T, 3)."""
        return self.base + (self.response @ self.nudge).view_as(self.base)

    @torch.no_grad()
    def relinearise(self) -> None:
        """Move the scenes to the nudged path, and solve the equation there."""
        moved = (self.response @ self.nudge).view_as(self.base)[..., None, :2].cpu().numpy()
        target = Tracks(self.times, self._poses[..., :2] + moved)
        self.scenes = refine(self.system, self.scenes, self.free, target, iterations=4)[0]
        self.nudge.zero_()
        self._linearise()

    def _linearise(self) -> None:
        self._poses, jacobian = linearise(self.system, self.scenes, self.times)
        count, size = self.scenes.shape
        gain = eliminate(jacobian[..., :2, :].reshape(count, -1, size), self.free, np.zeros(size, bool), 1e-8)[0]
        self.base.copy_(torch.from_numpy(self._poses[:, :, 0]))
        self.response.copy_(torch.from_numpy(jacobian.reshape(count, -1, size) @ gain))
