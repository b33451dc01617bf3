"""The velocity estimate and the physics cell, which runs any of the harness's systems in Keras ops."""

from typing import Any

import numpy as np
from keras import layers, ops

from harness.physics.least_squares import Tracks, bounds, eliminate, weighted_problem
from harness.physics.system import System

Tensor = Any
PHYSICS_PACE = 1.0
"""Pixels of path that the constants move for each unit of the learning rate."""


class StateEstimate:
    """Each video's starting position and velocity, as the least-squares fit to its encoded positions.

    The fit is linear near the searched `scenes` (N, P), so gradients pass through it to the encoder and
    to the constants. `whitening` (P, P) turns a step of the cell's weights into one of the constants.
    """

    def __init__(self, system: System, scenes: np.ndarray, own: np.ndarray, shared: np.ndarray, tracks: Tracks) -> None:
        jacobian, _, weights, _ = weighted_problem(system, scenes, tracks)
        gain, response = eliminate(jacobian, own, shared, damping=1e-6)
        reduced = (jacobian @ response).reshape(-1, len(shared))
        # Constants that the tracks cannot tell apart would otherwise take huge steps.
        scale = 1 / np.sqrt(np.maximum((jacobian**2).mean(axis=(0, 1)), 1e-12))
        strengths, directions = np.linalg.eigh((reduced * scale).T @ (reduced * scale) / len(reduced))
        self.whitening = PHYSICS_PACE * (shared * scale)[:, None] * directions / np.sqrt(np.abs(strengths) + 1e-5)
        self.inputs = {
            "scenes": scenes,
            "gain": gain * weights[:, None],
            "response": response @ self.whitening,
            "track": np.nan_to_num(tracks.positions).reshape(len(scenes), -1),
            "times": tracks.times,
        }


class Cell(layers.Layer):
    """Encoded positions (B, T, 2) to the poses (B, T, 3) that the equation gives, with learned constants."""

    def __init__(self, system: System, substeps: int) -> None:
        super().__init__()
        self.system, self.substeps = system, substeps
        self.step = self.add_weight(shape=(len(system.quantities),), initializer="zeros", name="step")
        self.built = True

    def call(self, positions: Tensor, estimate: dict[str, Tensor]) -> Tensor:
        moved = ops.reshape(positions, (-1, estimate["track"].shape[1])) - estimate["track"]
        scenes = estimate["scenes"] + ops.einsum("bpm,bm->bp", estimate["gain"], moved)
        scenes = scenes + ops.einsum("bpq,q->bp", estimate["response"], self.step)
        low, high = (ops.convert_to_tensor(bound, "float32") for bound in bounds(self.system))
        values = self.system.unpack(ops.minimum(ops.maximum(scenes, low), high))
        return self.system.poses(ops, values, estimate["times"], self.substeps)[:, :, 0]
