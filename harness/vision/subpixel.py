"""The locator: an object's centre and apparent size in each frame, to a small fraction of a pixel.

A round object is located by its outline. Any other is followed by its own picture, and its matte says where in that
picture its centre lies.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from harness.vision.background import estimate_background
from harness.vision.disc import centre_discs
from harness.vision.images import distance, grow
from harness.vision.locate import centre_of_mass, locate_objects
from harness.vision.location import Location, scatter, trend
from harness.vision.matte import matte, mattes
from harness.vision.outline import fit_outline
from harness.vision.patches import Patches, window
from harness.vision.segment import object_masks, outlines
from harness.vision.template import FINE, Match, match_template, place

LONGEST_BALL = 1.6  # length over width: blur stretches a ball's silhouette by no more in most frames
FULLEST_BALL = 0.88  # of its bounding box: a disc fills 0.79, more if blurred, and a square all
ROUND_WITHIN = 0.04  # of its radius: half of a ball's edge lies this close to the outline, and a square's does not
OUTLINE_MARGIN = 8  # pixels of a patch around a blurred ball, for the error of its start and the background beside it
SPIN_ERROR = 0.025  # of a ball's width: its spinning paint pulls a template by this much, which no scatter shows
LEAST_FOUND = 0.8  # of the frames: a way of locating that loses more is not used
WHOLE_AREA = 0.2  # of its usual area: a matte that differs by more is cut, or holds something else
FLAT_PAINT = 1.0  # grey levels: the matte of an object with less shading and noise is exact, and nothing improves on it
MASK_ERROR = 0.4  # of the object's length: a mask that takes in a shadow or a hand is off by up to this
SPILL = 1.1  # pixels of a patch: a silhouette is cut below half contrast, and so is this much too wide
CLEAN_MATTE = 0.02  # of the object's width: a matte whose centre wanders more is not believed


def _share_found(positions: np.ndarray) -> float:
    return float(np.isfinite(positions[:, 0]).mean())


def _by_outline(patches: Patches, positions: np.ndarray, radius: float) -> Location | None:
    """The location of a ball near positions (T, 2) of the picture, or None if the object is not round."""
    velocities = np.gradient(positions, axis=0) / patches.step
    patches = patches.around(positions, radius + np.abs(velocities).max(axis=0) / 2 + OUTLINE_MARGIN)
    outline = fit_outline(patches, patches.from_picture(positions), velocities, radius)
    if outline.deviation > ROUND_WITHIN * radius or _share_found(outline.positions[patches.clear]) < LEAST_FOUND:
        return None
    sizes = 2 * patches.step * outline.radii
    return Location(
        patches.to_picture(outline.positions), sizes, np.full(2, np.nanmedian(sizes[patches.clear])), is_round=True
    )


def _matte_centres(patches: Patches, masks: np.ndarray) -> np.ndarray:
    """The centres (T, 2) of the mattes in the picture, NaN where the object is not seen whole."""
    shares = matte(patches.pictures, masks > 0, patches.backgrounds)
    areas = shares.sum(axis=(1, 2))
    usual = np.median(areas[patches.clear])
    whole = np.abs(areas - usual) < WHOLE_AREA * usual
    whole &= ~(grow(masks, 1) & ~patches.visible).any(axis=(1, 2))
    return np.where(whole[:, None], patches.to_picture(centre_of_mass(shares)), np.nan)


def _by_template(matched: np.ndarray, centres: np.ndarray, clear: np.ndarray, width: float) -> np.ndarray:
    """Positions (T, 2) from the template's and the matte's centres, for an object `width` pixels wide.

    A template follows a solid's near face, which perspective slides steadily away from its centre.
    """
    slide, wander = trend(matched, np.where(clear[:, None], centres - matched, np.nan))
    if _share_found(centres[clear]) >= LEAST_FOUND and scatter(centres[clear]) < scatter(matched[clear]):
        return np.where(np.isfinite(centres), centres, matched + slide)
    return matched + slide if wander < CLEAN_MATTE * width else matched


def _locate(patches: Patches, match: Match, poses: np.ndarray, masks: np.ndarray | None) -> Location:
    """The location of an object whose template has been matched near poses (T, 3)."""
    silhouette, cell = match.template.silhouette, patches.step / FINE
    outline = cv2.findNonZero(silhouette.view(np.uint8))
    extent = cell * np.array(cv2.boundingRect(outline)[2:])
    short, long = cell * (np.sort(cv2.minAreaRect(outline)[1]) + 0.7)
    ball_like = long < LONGEST_BALL * short and silhouette.sum() * cell**2 < FULLEST_BALL * short * long
    matched = patches.to_picture(match.positions)
    # Poses that come from masks are a better start than a template, which a spinning ball misleads.
    starts = np.where(np.isfinite(matched) & (masks is None), matched, poses[:, :2])
    if ball_like:
        ball = _by_outline(patches, starts, short / 2 / patches.step)
        if ball and scatter(ball.positions[patches.clear]) < scatter(matched[patches.clear]) + SPIN_ERROR * short:
            return ball
    if masks is None:
        near = np.c_[patches.from_picture(starts), poses[:, 2]]
        within = outlines(near, 1.2 * extent / patches.step + 4, patches.visible.shape[1:])
        masks = object_masks(patches.pictures, patches.backgrounds, within=within)
    positions = _by_template(matched, _matte_centres(patches, masks), patches.clear, np.sqrt(extent.prod()))
    # A box is measured by its length, and anything rounder by its width, which blur does not stretch.
    width = max((short if ball_like else long) - SPILL * patches.step, 1.0)
    return Location(positions, match.scales() * width, extent)


def _cut(
    frames: Iterable[np.ndarray], background: np.ndarray, poses: np.ndarray, clear: np.ndarray, box: np.ndarray
) -> Patches:
    """Patches that hold a box which turns with the poses."""
    cos, sin = np.abs([np.cos(poses[:, 2]), np.sin(poses[:, 2])])
    turned = np.array([(cos * box[0] + sin * box[1]).max(), (sin * box[0] + cos * box[1]).max()])
    return Patches.cut(frames, background, poses[:, :2], clear, turned)


def locate_near(
    frames: Iterable[np.ndarray],
    background: np.ndarray,
    poses: np.ndarray,
    clear: np.ndarray,
    size: np.ndarray,
    reach: float,
) -> Location | None:
    """The location of an object no larger than `size`, within `reach` pixels of poses (T, 3); None if it is faint."""
    patches = _cut(frames, background, poses, clear, size + 2 * reach)
    placements = place(patches.from_picture(poses[:, :2]), poses[:, 2])
    match = match_template(patches, placements, size / patches.step, reach / patches.step)
    return None if match is None else _locate(patches, match, poses, None)


@dataclass(frozen=True)
class Locations:
    """The `Location`s of K objects: `positions` (T, K, 2), `sizes` (T, K), and the rest (K,) each."""

    positions: np.ndarray
    sizes: np.ndarray
    position_noise: np.ndarray
    size_noise: np.ndarray
    is_round: np.ndarray


def _locate_masked(
    frames: np.ndarray, background: np.ndarray, mask: np.ndarray, others: np.ndarray, rough: np.ndarray
) -> Location:
    """The location of the object in masks (T, H, W), from `rough` positions (T, 2), ignoring the `others`' pixels."""
    seen, rows = np.isfinite(rough[:, 0]), np.arange(len(rough))
    unrefined = Location(rough, np.full(len(rough), np.nan), np.zeros(2))
    if seen.sum() < 2:
        return unrefined
    poses = np.c_[*(np.interp(rows, rows[seen], axis) for axis in rough[seen].T), 0 * rows]
    size = np.array([np.quantile(mask[seen].any(axis=axis).sum(axis=1), 0.7) for axis in (1, 2)])
    reach = MASK_ERROR * size.max()
    patches = _cut(frames, background, poses, seen, size + 2 * reach)
    mask, others = (
        np.array(
            [
                window(*pair, patches.size, patches.step) > 0.5
                for pair in zip(masks.view(np.uint8), patches.corners, strict=True)
            ]
        )
        for masks in (mask, others)
    )
    patches = replace(patches, visible=patches.visible & ~others)
    match = match_template(
        patches, place(patches.from_picture(poses[:, :2]), poses[:, 2]), size / patches.step, reach / patches.step
    )
    if match is None:
        return unrefined
    location = _locate(patches, match, poses, mask)
    # A mask that is far too large holds a hand or a shadow too, so its centre cannot stand in for a lost location.
    areas = mask.sum(axis=(1, 2))
    swollen = areas > (1 + WHOLE_AREA) * np.median(areas[seen])
    stand_ins = np.where(swollen[:, None], np.nan, rough)
    positions = np.where(seen[:, None] & np.isfinite(location.positions), location.positions, stand_ins)
    return replace(location, positions=positions, sizes=np.where(seen, location.sizes, np.nan))


def locate_precisely(
    frames: np.ndarray, masks: np.ndarray, objects: int = 1, background: np.ndarray | None = None
) -> Locations:
    """The locations of the objects in uint8 frames (T, H, W, 3), where k marks object k in masks (T, H, W)."""
    background = estimate_background(frames, masks) if background is None else background
    shares = mattes(frames, masks, background, objects)
    rough = locate_objects(shares)
    each = []
    for index in range(objects):
        mask = masks > 0 if objects == 1 else masks == index + 1
        paint = frames[grow(mask, -1)]
        if len(paint) and np.median(distance(paint, np.median(paint, axis=0))) < FLAT_PAINT:
            sizes = 2 * np.sqrt(shares[:, index].sum(axis=(1, 2)) / np.pi)
            whole = np.abs(sizes / np.median(sizes) - 1) < WHOLE_AREA / 2
            centres = centre_discs(shares[:, index], rough[:, index])
            each.append(Location(centres, np.where(whole, sizes, np.nan), np.full(2, np.median(sizes))))
        else:
            each.append(_locate_masked(frames, background, mask, grow((masks > 0) & ~mask, 1), rough[:, index]))
    positions, sizes = np.stack([one.positions for one in each], axis=1), np.stack([one.sizes for one in each], axis=1)
    noises = np.array([(one.position_noise, one.size_noise) for one in each]).T
    return Locations(positions, sizes, noises[0], noises[1], np.array([one.is_round for one in each]))
