"""Masks for a few frames and no other help: those of the moving thing that the system's equation describes."""

import cv2
import numpy as np

from harness.fitting.least_squares import Tracks
from harness.fitting.search import FEWEST_POINTS, fit_tracks
from harness.motion.candidates import MOST_TRIED, changed_trails, ranked, travelling
from harness.motion.tracked import poses_through
from harness.physics.system import System
from harness.vision.candidate import Candidate, rejoined
from harness.vision.exposure import correct_exposure
from harness.vision.foreground import find_background, find_masks
from harness.vision.locate import centre_of_mass, mask_positions
from harness.vision.panorama import warp
from harness.vision.rigid import segment
from harness.vision.stabilise import find_shake

JUMP_STEPS, JUMP_PIXELS = 4.0, 5.0
"""A mask that moves this many times its shorter steps, and these pixels more, has gone over to another thing."""
LEAST_SPREAD = 1.5
"""Pixels. A mask whose centres have a smaller standard deviation may be that of a thing which only flickers."""
LEAST_SEEN = 0.6
"""The share of the frames in which the object is expected to show."""
WELL_SEEN = 0.8
"""Masks that show their object in a smaller share of the frames may have taken its dark side for a shadow."""
STRAY_MISSES = 3.0
"""A mask is of another thing if it misses the fit by this many times the usual distance, and by its own size."""


def _is_one_mover(centres: np.ndarray) -> bool:
    """Whether the centres (T, 2) of masks are those of one thing that moves, and is mostly in view."""
    steps = np.linalg.norm(np.diff(centres, axis=0), axis=-1)
    steps = steps[np.isfinite(steps)]
    if len(steps) <= LEAST_SEEN * (len(centres) - 1):
        return False
    if np.nanstd(centres, axis=0).max() < LEAST_SPREAD:
        return False
    return bool(steps.max() <= JUMP_STEPS * np.quantile(steps, 0.25) + JUMP_PIXELS)


def _runs_along(mover: Candidate, centres: np.ndarray) -> bool:
    """Whether a trail is that of the thing whose masks have these centres (T, 2)."""
    gaps = np.linalg.norm(mover.positions - centres[mover.rows], axis=-1)
    return bool((gaps < mover.size.min() / 2).sum() > np.isfinite(centres[:, 0]).sum() / 2)


def _movers(frames: np.ndarray, times: np.ndarray, background: np.ndarray) -> list[Candidate]:
    """The most promising trails in frames (T, H, W, 3) at times (T,)."""
    trails = changed_trails(frames, background.astype(np.uint8), frames, frames.shape[1:3])
    found = travelling([Candidate(trail.kind, np.array(trail.rows), np.array(trail.blobs)) for trail in trails])
    return [rejoined(one, found) for _, one in ranked(found, times)[:MOST_TRIED]]


def likeliest_path(system: System, times: np.ndarray, paths: np.ndarray) -> int:
    """Which of the paths (C, T, K, 2) the equation misses least, for its spread. A gap counts against a path."""
    costs = fit_tracks(system, Tracks(np.tile(times, (len(paths), 1)), paths), noise=None).cost
    spreads = np.ma.masked_invalid(paths).var(axis=1).sum(axis=(1, 2)).filled(0)
    seen = np.isfinite(paths[..., 0]).mean(axis=(1, 2)).clip(1e-3)
    return int(np.nan_to_num((costs + len(times)) / (spreads + 1) / seen**3, nan=np.inf).argmin())


def followed_masks(
    frames: np.ndarray, times: np.ndarray, system: System, background: np.ndarray | None = None
) -> np.ndarray:
    """Masks (T, H, W) of a still camera's frames, as `find_masks` gives them.

    If those do not keep to one thing, everything that moves is followed, and the equation picks among the trails.
    If they keep to one thing but often lose it, only the trails of that thing compete with them.
    """
    if background is None:
        frames = correct_exposure(frames)
        background = find_background(frames, system)
    masks = find_masks(frames, system, background)
    centres = centre_of_mass(masks)
    is_one, share_seen = _is_one_mover(centres), np.isfinite(centres[:, 0]).mean()
    if system.objects > 1 or system.cue or (is_one and share_seen >= WELL_SEEN):
        return masks
    movers = [one for one in _movers(frames, times, background) if not is_one or _runs_along(one, centres)]
    paths = np.full((len(movers), *centres.shape), np.nan)
    for path, mover in zip(paths, movers, strict=True):
        path[mover.rows] = mover.positions
    best = likeliest_path(system, times, np.array([*paths, centres])[:, :, None])
    if best == len(movers):
        return masks
    mover, masks = movers[best], np.zeros_like(masks)
    masks[mover.rows] = segment(frames[mover.rows], np.c_[mover.positions, 0 * mover.rows][:, None], mover.size)
    return masks


def completed_masks(frames: np.ndarray, times: np.ndarray, system: System, masks: np.ndarray) -> np.ndarray:
    """Masks (T, H, W) of all that moves as one with rough `masks`, which may hold only a part, or stray at times.

    The equation's fit to their centres says where the objects are in the frames in which they stray or are missing.
    """
    centres = mask_positions(masks[None], system.objects)[0]
    shown = np.isfinite(centres).all(axis=(1, 2))
    if shown.sum() < FEWEST_POINTS:
        return masks
    size = np.median([cv2.boundingRect((mask == 1).view(np.uint8))[2:] for mask in masks[shown]], axis=0)
    scene = fit_tracks(system, Tracks(times[None], centres[None], outlier=size.min() / 2), noise=None).scenes[0]
    if not np.isfinite(scene).all():
        return masks
    misses = np.linalg.norm(system.simulate(scene, times)[..., :2] - centres, axis=-1).max(axis=1)
    kept = misses < max(size.max(), STRAY_MISSES * np.nanmedian(misses))
    return segment(frames, poses_through(system, scene, times[kept], centres[kept], times), size)


def found_masks(frames: np.ndarray, times: np.ndarray, system: System, may_shake: bool = True) -> np.ndarray:
    """Masks (T, H, W) from these frames (T, H, W, 3) alone, which may come from a hand-held camera."""
    homographies = find_shake(frames, None) if may_shake else None
    if homographies is None:
        return followed_masks(frames, times, system)
    masks = followed_masks(np.array(list(map(warp, frames, homographies, strict=True))), times, system)
    return np.array([warp(*each, cv2.INTER_NEAREST) for each in zip(masks, np.linalg.inv(homographies), strict=True)])
