"""Where each object is in each frame, to a small fraction of a pixel."""

import numpy as np
from scipy import ndimage

from harness.physics.system import System
from harness.vision.images import distance, grow
from harness.vision.occlusion import behind_occluders, stays_as_it_is

FEWEST_WHOLE_FRAMES = 6


def centre_of_mass(weights: np.ndarray) -> np.ndarray:
    """The centres (..., 2) of weights (..., H, W); NaN where they are empty."""
    columns, rows = weights.sum(axis=-2, dtype=float), weights.sum(axis=-1, dtype=float)
    moments = np.stack([sums @ (np.arange(sums.shape[-1]) + 0.5) for sums in (columns, rows)], axis=-1)
    total = rows.sum(axis=-1, keepdims=True)
    return moments / np.where(total > 0, total, np.nan)


def locate(weights: np.ndarray) -> np.ndarray:
    """The object's centre (T, 2) in weights (T, H, W), also when part of it is outside the picture.

    There, the fullest view of it is slid until what stays inside has the same centre of mass.
    """
    weights = weights.astype(np.float32)
    centres, mass = centre_of_mass(weights), weights.sum(axis=(1, 2))
    edge = np.maximum(weights[:, [0, -1]].max(axis=(1, 2)), weights[:, :, [0, -1]].max(axis=(1, 2)))
    at_edge = edge > 0.5 * weights.max()
    whole = np.flatnonzero(~at_edge & (mass > 0.8 * mass.max()))
    fullest = whole[mass[whole].argmax()] if len(whole) else int(mass.argmax())
    located, usual = centres.copy(), np.median(mass[whole]) if len(whole) else mass[fullest]
    for index in np.flatnonzero(at_edge & (mass < 0.995 * mass[fullest])):
        shift = centres[index] - centres[fullest]
        for _ in range(20):
            moved = ndimage.shift(weights[fullest], shift[::-1], order=1, mode="grid-constant")
            miss = centres[index] - centre_of_mass(moved)
            if not np.abs(miss).max() > 1e-4:
                break
            shift += 1.3 * miss
        # Sliding blurs the view, so more of it falls outside than of an object that only grazes the edge.
        borne_out = np.clip((usual - mass[index]) / max(mass[fullest] - moved.sum(), 1e-9), 0, 1)
        located[index] += borne_out * (centres[fullest] + shift - centres[index])
        located[index] *= 1 if mass[index] > 0.2 * mass[fullest] else np.nan
    return located


def locate_objects(weights: np.ndarray, rigid: bool = True) -> np.ndarray:
    """Centres (T, K, 2) of objects in weights (T, K, H, W); NaN where another hides part of one, and so shifts it.

    A lone object that is `rigid`, and so keeps its size, is also placed where the scene hides part of it.
    """
    centres = np.stack([locate(one) for one in weights.swapaxes(0, 1)], axis=1)
    if weights.shape[1] == 1 and rigid:
        return behind_occluders(weights[:, 0], centres[:, 0])[0][:, None]
    if weights.shape[1] > 1:
        solid = weights > 0.3 * weights.max(axis=(0, 2, 3), keepdims=True)
        grown = grow(solid.reshape(-1, *solid.shape[2:]), 1).reshape(solid.shape)
        touching = (grown & (solid.sum(axis=1, keepdims=True) > solid)).any(axis=(2, 3))
        mass = weights.sum(axis=(2, 3))
        lost = touching * (1 - mass / np.maximum(np.quantile(mass, 0.75, axis=0), 1e-6))
        worst = np.argsort(np.argsort(lost.max(axis=1))) >= FEWEST_WHOLE_FRAMES
        centres[(lost > 0.005) & worst[:, None]] = np.nan
    return centres


def hiding_pixels(weights: np.ndarray, frames: np.ndarray, background: np.ndarray) -> np.ndarray:
    """The pixels (H, W) of whatever stands in front of a lone object, given its weights (T, H, W) in the frames."""
    hiding = behind_occluders(weights, locate(weights))[1]
    return hiding if hiding.any() and stays_as_it_is(hiding, frames, background) else np.zeros_like(hiding)


def with_prominence(centres: np.ndarray, change: np.ndarray) -> np.ndarray:
    """Centres (..., 2) with a third column: the radius of a full disc that equals the `change` (..., H, W)."""
    return np.concatenate([centres, np.sqrt(change.sum(axis=(-1, -2)) / np.pi)[..., None]], axis=-1)


def read_track(system: System, weights: np.ndarray, frames: np.ndarray, plate: np.ndarray) -> np.ndarray:
    """What a fit of `system` needs from one video, (T, K, 2 or 3), given its objects' weights (T, K, H, W)."""
    centres = locate_objects(weights, rigid=not system.cue)
    if system.cue is None:
        return centres
    return with_prominence(centres, (grow(weights[:, 0], 1) * distance(frames, plate) / 255)[:, None])


def mask_positions(masks: np.ndarray, objects: int) -> np.ndarray:
    """Centres (N, T, K, 2) of the objects in masks (N, T, H, W)."""
    return np.array([np.stack([locate(video == k + 1) for k in range(objects)], axis=1) for video in masks])
