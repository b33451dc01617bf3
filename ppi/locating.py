"""Where the pixels put each object in each frame, by a Gauss-Newton step against the drawing."""

import torch
from torch import Tensor

from harness.physics.system import READ
from ppi.motion import Motion, by_video
from ppi.pixels import Pixels

PROBE = 0.2
"""Pixels to each side over which the drawing's slope against a pose is taken."""
OUTLIER = 3.0
"""A pixel or a frame whose error passes this many times the usual one counts less and less."""
DAMPING = 0.05
"""A share of the usual information of a frame. A frame that holds less than this moves its pose by little."""
LEAST_INFORMATION = 0.05
"""A frame with less than this share of the usual information does not show the object."""
LEAST_STRAY = 0.05
"""Pixels. A frame that asks for a shorter step is never a stray."""
LEAST_ERROR = 0.5 / 255
"""The error of a colour that is rounded to 8 bits is about this."""


@torch.no_grad()
def best_track(pixels: Pixels, motion: Motion) -> tuple[Tensor, Tensor]:
    """The track (N, T, K, 2 or 3), and the root mean square error (N,) of the colours inside the objects.

    An object that a frame does not show is NaN. Shadows and rods are held still, so they do not pull on it.
    """
    appearance, near, objects = pixels.appearance, pixels.near, pixels.appearance.objects
    behind = appearance.behind(near.of(appearance.background()), near.centres, motion)
    columns = READ[: motion.poses.shape[-1] - 1]

    def blended(column: int, shift: float) -> tuple[Tensor, Tensor]:
        poses = motion.poses.clone()
        poses[..., column] += shift
        return appearance.blend(behind, near.centres, motion._replace(poses=poses), pixels.own_share)

    # All objects are moved at once, and a pixel's slope counts for the one that covers it most.
    ahead, back = ([blended(column, shift) for column in columns] for shift in (PROBE, -PROBE))
    slopes = torch.stack([one[0] - other[0] for one, other in zip(ahead, back, strict=True)], dim=-1) / (2 * PROBE)
    covers = torch.stack([opacity for _, opacity in ahead + back]).sum(dim=0)
    owners = by_video(covers, objects).argmax(dim=2)
    jacobian = torch.cat([slopes * (owners == k)[..., None] for k in range(objects)], dim=-1)
    drawn, opacity = blended(0, 0.0)
    errors = near.colours - drawn
    whitening, mismatch = _whitening(errors, by_video(opacity, objects).amax(dim=2), near.weights)
    errors, jacobian = (whitening * errors[..., None, :]).sum(dim=-1), _times(whitening, jacobian)

    steps, information = _solve(errors, jacobian * near.weights[..., None])
    track = by_video(motion.poses[..., columns], objects)
    shown = information.view_as(track).mean(dim=-1, keepdim=True) > LEAST_INFORMATION
    return torch.where(shown, track + _without_strays(steps.view_as(track)), torch.nan), mismatch


def _without_strays(steps: Tensor) -> Tensor:
    """Steps (N, T, K, C), of which those far longer than their video's usual one are cut back by Cauchy weights."""
    lengths = steps.norm(dim=-1, keepdim=True)
    usual = lengths.flatten(1).median(dim=1).values.view(-1, 1, 1, 1)
    return steps / (1 + (lengths / (OUTLIER * usual + LEAST_STRAY)) ** 2)


def _times(left: Tensor, right: Tensor) -> Tensor:
    """The matrix product, in a form that is quicker for many tiny matrices."""
    return (left[..., None] * right[..., None, :, :]).sum(dim=-2)


def _whitening(errors: Tensor, opacity: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """Matrices (N, T, S, 3, 3) that make the colours' errors (N, T, S, 3) alike in size, and the objects' error (N,).

    Paint that the drawing misses errs along a few colours, and only as far as the object covers a pixel. Weighing
    those down leaves the outline to say where the object is.
    """
    inside, outside = (_covariance(errors, weights * part) for part in (opacity > 0.9, opacity < 0.5))
    variances, axes = torch.linalg.eigh(inside.nan_to_num(posinf=0, neginf=0))
    noise = outside.diagonal(dim1=1, dim2=2).mean(dim=1, keepdim=True) + LEAST_ERROR**2
    spreads = (noise[:, None, None] + opacity**2 * variances.clamp(0)[:, None, None]).sqrt()
    return axes.mT[:, None, None] / spreads[..., None], variances.clamp(0).mean(dim=1).sqrt()


def _covariance(errors: Tensor, weights: Tensor) -> Tensor:
    errors, weights = errors.flatten(1, 2), weights.flatten(1, 2)
    return (weights * errors).mT @ errors / weights.sum(dim=1, keepdim=True).clamp(1)


def _solve(errors: Tensor, jacobian: Tensor) -> tuple[Tensor, Tensor]:
    """Each frame's robust step (N, T, C), and its information on each of the C values as a share of the usual."""
    sizes, telling = errors.norm(dim=-1, keepdim=True), jacobian.square().sum(dim=(-2, -1))[..., None]
    usual_size = (telling * sizes).sum(dim=(1, 2), keepdim=True) / telling.sum(dim=(1, 2), keepdim=True).clamp(1e-9)
    weighted = (jacobian / (1 + (sizes / (OUTLIER * usual_size + 1e-3)) ** 2)[..., None]).flatten(2, 3).mT
    information = weighted @ jacobian.flatten(2, 3)
    amounts = information.diagonal(dim1=-2, dim2=-1)
    usual = amounts.quantile(0.75, dim=1, keepdim=True) + 1e-9
    damped = information + torch.diag_embed(DAMPING * usual)
    return torch.linalg.solve_ex(damped, weighted @ errors.flatten(2)[..., None])[0][..., 0], amounts / usual
