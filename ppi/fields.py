"""Fourier-feature fields. Each module holds one field a video, so that videos are fitted side by side."""

import itertools
import math

import torch
from torch import Tensor, nn

from ppi.settings import Settings

LEAK = 0.02


def unit_clamp(values: Tensor) -> Tensor:
    """Clamp to [0, 1]. An anti-aliased edge is a clamped ramp, which a sigmoid can only approach.

    A little gradient leaks through, so that a saturated value can come back.
    """
    return values.clamp(0, 1) + LEAK * (values - values.detach())


class ObjectField(nn.Module):
    """Colour and opacity at points of the object's own frame: Gaussian Fourier features into an MLP.

    The MLP corrects a start of one `colour` (N, 3) inside an ellipse with moments `spread` (N, 2, 2).
    `suppleness` (N,) scales how readily it bends that outline.
    """

    frequencies: Tensor
    colour: Tensor
    precision: Tensor
    radius: Tensor
    suppleness: Tensor

    def __init__(self, colour: Tensor, spread: Tensor, suppleness: Tensor, settings: Settings, seed: int) -> None:
        super().__init__()
        random, count = torch.Generator().manual_seed(seed), len(colour)
        self.register_buffer("colour", colour)
        self.register_buffer("suppleness", suppleness.reshape(-1, 1, 1))
        self.register_buffer("precision", torch.linalg.inv(4 * spread))
        self.register_buffer("radius", 2 * torch.linalg.det(spread)[:, None] ** 0.25)
        frequencies = 2 * math.pi * settings.feature_scale * torch.randn(2, settings.features, generator=random)
        self.register_buffer("frequencies", frequencies / self.radius[..., None])
        self.sharpness = nn.Parameter(torch.zeros(count, 1, 1))
        self.weights, self.biases = nn.ParameterList(), nn.ParameterList()
        sizes = [2 * settings.features, *[settings.width] * settings.layers, 4]
        for inputs, outputs in itertools.pairwise(sizes):
            weight = torch.randn(inputs, outputs, generator=random) / math.sqrt(inputs)
            self.weights.append(weight.repeat(count, 1, 1))
            self.biases.append(torch.zeros(count, 1, outputs))
        nn.init.zeros_(self.weights[-1])

    def inside(self, points: Tensor) -> Tensor:
        """Pixels by which points (N, M, 2) lie inside the starting ellipse, along the ray from its centre."""
        x, y = points.unbind(-1)
        xx, xy, _, yy = self.precision.reshape(-1, 4, 1).unbind(1)
        reach = (x * x + y * y + 1e-4).sqrt()
        return reach * (xx * (x * x + 5e-5) + 2 * xy * x * y + yy * (y * y + 5e-5)).rsqrt() - reach

    def reaches(self, points: Tensor) -> Tensor:
        """Which points (N, M, 2) the object may cover. The field is never evaluated farther out."""
        return self.inside(points) > -(1.5 + 0.25 * self.radius)

    def forward(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """Colour (N, M, 3) and opacity (N, M, 1) at points (N, M, 2), in pixels."""
        phase = points @ self.frequencies
        hidden = torch.cat([phase.sin(), phase.cos()], dim=-1)
        for index, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            hidden = torch.baddbmm(bias, nn.functional.silu(hidden) if index else hidden, weight)
        colour, edge = hidden.split([3, 1], dim=-1)
        opacity = unit_clamp(0.5 + (self.inside(points)[..., None] + self.suppleness * edge) * self.sharpness.exp())
        return self.colour[:, None] + 0.1 * colour, opacity


def _cosines(size: int) -> Tensor:
    """Orthonormal cosine features, (pixel, frequency)."""
    index = torch.arange(size, dtype=torch.float64)
    basis = torch.cos(math.pi * (index[:, None] + 0.5) * index / size)
    return (basis / basis.norm(dim=0)).float()


class BackgroundField(nn.Module):
    """Colour at every pixel: a linear read-out of all the picture's cosine features.

    It starts at `plate` (N, H, W, 3). Low frequencies learn fastest, so what is never seen stays smooth.
    """

    rows: Tensor
    columns: Tensor
    pace: Tensor

    def __init__(self, plate: Tensor) -> None:
        super().__init__()
        height, width = plate.shape[1:3]
        self.register_buffer("rows", _cosines(height), persistent=False)
        self.register_buffer("columns", _cosines(width), persistent=False)
        cycles = torch.hypot(torch.arange(height)[:, None] / height, torch.arange(width) / width) / 2
        self.register_buffer("pace", 1 / (1 + (cycles / 0.15) ** 2), persistent=False)
        self.coefficients = nn.Parameter(self.rows.T @ plate.permute(0, 3, 1, 2) @ self.columns / self.pace)

    def forward(self) -> Tensor:
        """(N, H · W, 3)."""
        return (self.rows @ (self.coefficients * self.pace) @ self.columns.T).flatten(2).transpose(1, 2)
