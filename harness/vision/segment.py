"""Masks of objects: what differs from the background, without shadows and strings."""

import cv2
import numpy as np

from harness.vision.identities import number_objects
from harness.vision.images import distance, grow, strongest_part, thick_parts
from harness.vision.matte import mattes
from harness.vision.shadows import LIFTED_SHADOW, object_change, unshadowed

LEAST_CHANGE = 8.0  # grey levels: less is not seen
NOISE_FACTOR = 4.0  # times the median change: the noise of a still background stays below this
FAINTEST_REGION = 0.12  # of the highest contrast of anything that moves, which may be a person
FAINTEST_PAINT = 0.25  # of the object's usual change of hue: its shaded side and its paler paint still reach this
FAINTEST_GREY = 0.4  # of its usual change of any kind, which is higher so as to leave out a faint shadow
CLEARLY_BETTER = 1.2  # times the outline strength: for less, masks that may take in a shadow are not worth the risk
ARM_WEIGHT = 0.05  # of a region that reaches in from outside: it is the object only if there is little else
THINNEST_BESIDE_ARM = 0.2  # of the thickest moving thing's width: a small ball is kept, and a string is not
SMALLEST_OBJECT = 0.35  # of the largest one's width: anything thinner is a rod or a string
SPECK = 0.25  # of the usual area: a smaller mask, unless the border cuts it, is of something else


def _closed(masks: np.ndarray, gap: int = 1) -> np.ndarray:
    return np.array(
        [cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, None, iterations=gap) > 0 for mask in masks]
    )


def _border(picture: np.ndarray) -> np.ndarray:
    return np.r_[picture[[0, -1]].ravel(), picture[:, [0, -1]].ravel()]


def _likeliest_region(changed: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The changed region (H, W) with the sharpest edges. One whose thick part reaches the border may be an arm."""
    bodies = thick_parts(changed, THINNEST_BESIDE_ARM)
    labels = cv2.connectedComponents(bodies.view(np.uint8))[1]
    arms = [label for label in np.unique(_border(labels)) if label and _border(thick_parts(labels == label)).any()]
    return strongest_part(bodies, edges**2 * np.where(np.isin(labels, arms), ARM_WEIGHT, 1))


def _outline_strength(masks: np.ndarray, edges: np.ndarray) -> float:
    """How well masks (T, H, W) follow edges. A part of an object has too short an outline, and a shadow a soft one."""
    outline = masks & ~grow(masks, -1)
    return float(edges[outline].sum() / np.sqrt(outline.sum() + 1))


def _rough_masks(frames: np.ndarray, background: np.ndarray, objects: int, within: np.ndarray | bool) -> np.ndarray:
    """Boolean masks (T, H, W) of the objects. What only dims the background is kept if it has their sharp outline."""
    changes = distance(frames, background) * within
    noise = max(NOISE_FACTOR * float(np.median(distance(frames[:1], background)[0])), LEAST_CHANGE)
    weighted = object_change(frames, background) * within
    edges = np.array([cv2.morphologyEx(one, cv2.MORPH_GRADIENT, None) for one in weighted])
    regions = _closed(weighted > max(FAINTEST_REGION * np.quantile(weighted.max(axis=(1, 2)), 0.75), noise))
    if objects == 1:
        regions = np.array(list(map(_likeliest_region, regions, edges, strict=True)))
    if not regions.any():
        return regions
    choices = []
    for change, level in ((unshadowed(frames, background, LIFTED_SHADOW), FAINTEST_PAINT), (changes, FAINTEST_GREY)):
        clear = grow(regions, 1) & (change > max(level * np.quantile(change[regions], 0.8), noise))
        # A stripe of paint that looks like the background is bridged, but not the gap between two things.
        masks = _closed(clear) | (_closed(clear, 2) & regions)
        if objects == 1:
            choices.append(
                [thick_parts(strongest_part(mask, edge**2)) for mask, edge in zip(masks, edges, strict=True)]
            )
        else:
            choices.append([thick_parts(mask, SMALLEST_OBJECT) for mask in masks])
    solid, plain = np.array(choices)
    return plain if _outline_strength(plain, edges) > CLEARLY_BETTER * _outline_strength(solid, edges) else solid


def object_masks(
    frames: np.ndarray, background: np.ndarray, objects: int = 1, within: np.ndarray | bool = True
) -> np.ndarray:
    """uint8 masks (T, H, W) in which k marks the pixels that object k covers by half, looked for `within` masks."""
    rough = _rough_masks(frames, background, objects, within)
    areas = rough.sum(axis=(1, 2))
    rough[(areas < SPECK * np.median(areas)) & ~np.array([_border(mask).any() for mask in rough])] = False
    shares = mattes(frames, rough if objects == 1 else number_objects(frames, rough, objects), background, objects)
    return np.where(shares.max(axis=1) >= 0.5, shares.argmax(axis=1) + 1, 0).astype(np.uint8)


def outlines(poses: np.ndarray, size: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Masks (T, H, W) of a box of `size` with rounded corners, at poses (T, 3)."""
    masks, side = np.zeros((len(poses), *shape[:2]), bool), int(np.hypot(*size)) + 2
    for mask, (x, y, turn) in zip(masks, poses, strict=True):
        left, top = np.maximum([x - side / 2, y - side / 2], 0).astype(int)
        window = mask[top : top + side + 1, left : left + side + 1]
        down, right = np.indices(window.shape) + np.reshape([top + 0.5 - y, left + 0.5 - x], (2, 1, 1))
        along, across = right * np.cos(turn) + down * np.sin(turn), down * np.cos(turn) - right * np.sin(turn)
        window[:] = np.hypot((2 * along / size[0]) ** 2, (2 * across / size[1]) ** 2) < 1
    return masks
