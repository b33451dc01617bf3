"""Positions from the pixels: the decoder's drawing is aligned with each observed frame by Gauss-Newton steps."""

import numpy as np

from harness.physics.system import READ
from paig.decoder import Decoder, drawable
from paig.pixels import COLOUR, COUNTS, nearest_objects, stacked
from paig.sighting import Sighting

PROBE = 0.1
"""Pixels to either side, over which the drawing's slope is taken."""
FURTHEST = 0.15
"""In the object's radii. A longer step means that the drawing does not explain the frame."""
LEAST_NOISE = 1 / 255
PATCH_PIXELS = 4.0
"""Errors of paint and shadow come in patches of about this many pixels, so their variance counts that many times."""


def _drawing_and_slopes(decoder: Decoder, lists: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The colours and the opacity (B, M, 4) of B frames' pixel lists, and their slopes (B, M, 4, K · R).

    All objects are nudged at once, and a pixel's slope counts for the nearest of them.
    """
    poses = lists["poses"]
    nudges = PROBE * np.eye(poses.shape[2], dtype=np.float32)[READ[: poses.shape[2] - 1]]
    drawings = decoder.near_colours(lists, [*nudges, *-nudges])
    ahead, behind = np.split(drawings, 2, axis=-1)
    nearest = (nearest_objects(lists["near"], poses)[..., None] == np.arange(poses.shape[1]))[:, :, None, :, None]
    slopes = nearest * (ahead - behind)[..., None, :] / (2 * PROBE)
    return drawings.mean(axis=-1), slopes.reshape(*slopes.shape[:3], -1)


def _steps(decoder: Decoder, lists: dict[str, np.ndarray]) -> np.ndarray:
    """One step (B, K · R) of the readings in the `poses` of B frames' pixel lists."""
    drawing, slopes = _drawing_and_slopes(decoder, lists)
    drawn, opacity, slopes, pixels = drawing[..., :3], drawing[..., 3].clip(0, 1), slopes[:, :, :3], lists["near"]
    errors, counts = pixels[..., COLOUR] - drawn, pixels[..., COUNTS] > 0
    weighted = np.zeros_like(slopes)
    weighted[counts] = np.linalg.solve(_covariances(errors[counts], drawn[counts], opacity[counts]), slopes[counts])
    normal, pull = np.einsum("tmci,tmcj->tij", weighted, slopes), np.einsum("tmci,tmc->ti", weighted, errors)
    return np.matvec(np.linalg.pinv(normal), pull)


def _covariances(errors: np.ndarray, drawn: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    """The covariance (M, 3, 3) to expect of the errors (M, 3) of `drawn` colours.

    Besides noise, they come from paint inside the objects, and from shadows outside, which scale a colour. Each takes
    up only some mixes of the channels, and the other mixes still say where the outline is.
    """
    inside, outside = opacity > 0.9, opacity < 0.1
    if not (inside.any() and outside.any()):
        return np.broadcast_to(np.eye(3), (len(errors), 3, 3))
    hues = drawn / (np.linalg.norm(drawn, axis=-1, keepdims=True) + 1e-6)
    dimming = np.vecdot(errors, hues)[outside] ** 2
    noise = (np.vecdot(errors, errors)[outside] - dimming).mean() / 2 + LEAST_NOISE**2
    shadow = max(dimming.mean() - noise, 0.0) * hues[:, None] * hues[..., None]
    paint, share = errors[inside].T @ errors[inside] / inside.sum(), opacity[:, None, None]
    return noise * np.eye(3) + PATCH_PIXELS * (share**2 * paint + (1 - share) ** 2 * shadow)


def aligned_poses(decoder: Decoder, sightings: list[Sighting], poses: np.ndarray) -> np.ndarray:
    """Poses (N, T, K, ·) after one step. An object that is not seen, or not explained, stays where it was."""
    each = [decoder.inputs(*video) for video in zip(sightings, poses, strict=True)]
    lists = {name: stacked([video[name] for video in each]) for name in ("near", "sweeps", "positions")}
    lists = {name: np.concatenate(array) for name, array in (lists | {"poses": drawable(poses)}).items()}
    steps, aligned = _steps(decoder, lists).reshape(*poses.shape[:3], -1), poses.copy()
    explained = np.abs(steps).max(axis=-1, keepdims=True) < FURTHEST * decoder.start.radius
    aligned[..., READ[: steps.shape[-1]]] += np.where(explained, steps, 0.0)
    return aligned
