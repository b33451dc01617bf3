"""Masks of rigid objects whose poses are known.

Seen from the object, its own pixels stand still while the background slides past. That tells the two apart even if
the object is faint, lingers in one place, or is far larger than the part of it that was tracked.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from harness.video.mosaic import spread
from harness.vision.background import estimate_background
from harness.vision.exposure import correct_exposure
from harness.vision.foreground import background_without_masks
from harness.vision.images import distance, grow, strongest_part, thick_parts, without_holes
from harness.vision.segment import object_masks, outlines
from harness.vision.shadows import object_change
from harness.vision.template import VIEWS, place, views_at

LONGEST_BODY = 6.0  # times the size of the tracked part: how far from that part the rest of an object is looked for
FARTHEST_VIEWS = 0.15  # of the frames: those in which the object is farthest from a pixel show the background there
CLEAR_CHANGE = 40.0  # grey levels: more counts no more, so that a bright part does not outshine the rest
LEAST_EVIDENCE = 10.0  # grey levels, by which the object must explain a pixel better than the background does
SLACK = 4  # pixels: how far beyond that evidence an outline may lie
FEWEST_PIXELS = 20  # of the object and of its surroundings: fewer say too little about their colours
THINNEST_PART = 0.4  # of the thickest part's width: a string or a spring is thinner
HIDDEN_LIKENESS = 3.0  # times nearer to the background's colour than to the object's: such a pixel hides the object
CLEARANCES = (LONGEST_BODY, 1.0)  # times the tracked part, in each round: at first the body may be anywhere near it


@dataclass(frozen=True)
class Body:
    """An object's `picture` (h, w, 3) and `silhouette` (h, w) in its own frame. Its pose is their middle pixel."""

    picture: np.ndarray
    silhouette: np.ndarray

    @property
    def size(self) -> np.ndarray:
        """The width and the height (2,) of the silhouette."""
        return np.array(cv2.boundingRect(self.silhouette.view(np.uint8))[2:])

    @property
    def reach(self) -> float:
        """The distance from the pose to the farthest pixel of the silhouette."""
        offsets = np.argwhere(self.silhouette) - np.array(self.silhouette.shape) // 2
        return float(np.linalg.norm(offsets, axis=1).max(initial=0))

    def masks(self, poses: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """The silhouette (T, H, W) at poses (T, 3)."""
        return _placed(self.silhouette.astype(np.float32), poses, shape) > 0.5

    def hidden(self, frames: np.ndarray, background: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """The pixels (T, H, W) that show the background, and not what the object would look like there."""
        # The picture is blurred and slightly out of place, so any colour between those of its neighbours fits.
        extremes = (widen(self.picture, None) for widen in (cv2.erode, cv2.dilate))
        darkest, lightest = (_placed(picture, poses, frames.shape[1:]) for picture in extremes)
        misfit = distance(frames, frames.clip(darkest, lightest))
        return misfit > np.maximum(HIDDEN_LIKENESS * distance(frames, background), CLEAR_CHANGE)


def _placed(picture: np.ndarray, poses: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Pictures (T, H, W, ·) that show another picture with its middle at poses (T, 3)."""
    placements = place(poses[:, :2], poses[:, 2])
    placements[:, :, 2] -= placements[:, :, :2] @ (np.array(picture.shape[1::-1]) // 2)
    return np.array([cv2.warpAffine(picture, placement, shape[1::-1]) for placement in placements])


def _too_near(masks: np.ndarray, clearance: float) -> np.ndarray:
    """The pixels (T, H, W) within `clearance` of masks, except in the frames in which those are farthest from them."""
    gaps = np.array([cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3) for mask in masks])
    farthest = np.sort(gaps, axis=0)[int((1 - FARTHEST_VIEWS) * len(gaps))]
    ever_clear = gaps.any(axis=0)
    return (gaps < np.minimum(farthest, clearance)) | (masks & ever_clear)


def _cut_along_edges(picture: np.ndarray, likely: np.ndarray) -> np.ndarray:
    """The region (h, w) of a picture that has the colours of the `likely` pixels, and ends at the picture's edges."""
    if min(likely.sum(), (~likely).sum()) < FEWEST_PIXELS:
        return likely
    possible = grow(without_holes(likely)[None], SLACK)[0]
    labels = np.select([likely, possible], [cv2.GC_PR_FGD, cv2.GC_PR_BGD], cv2.GC_BGD).astype(np.uint8)
    cv2.setRNGSeed(0)  # GrabCut starts from a random clustering of the colours.
    models = np.zeros((2, 1, 65))
    cv2.grabCut(picture.astype(np.uint8), labels, (0, 0, 0, 0), models[0], models[1], 2, cv2.GC_INIT_WITH_MASK)
    return labels == cv2.GC_PR_FGD


def _hull(mask: np.ndarray) -> np.ndarray:
    """The convex hull (H, W) of a mask that is not empty."""
    corners = cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))
    return cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), corners, 1) > 0


def _body(frames: np.ndarray, background: np.ndarray, poses: np.ndarray, size: np.ndarray) -> Body:
    """What moves as one with the poses (T, 3), and is joined to the box of `size` round them. Failing that, the box."""
    half = np.minimum(np.ceil(LONGEST_BODY * size.max()), frames.shape[2:0:-1]).astype(int)
    placements = place(poses[:, :2], poses[:, 2])
    views, changes = (views_at(each, placements, half) for each in (frames, object_change(frames, background)))
    picture = estimate_background(views)
    gains = np.minimum(changes, CLEAR_CHANGE) - np.minimum(distance(views, picture), CLEAR_CHANGE) / 2
    # Beyond the picture, a view repeats the picture's edge.
    inner = np.pad(np.ones(np.subtract(frames.shape[1:3], 2), np.float32), 1)
    gains *= views_at(np.broadcast_to(inner, frames.shape[:3]), placements, half)
    likely = cv2.GaussianBlur(gains.mean(axis=0), (3, 3), 0) > LEAST_EVIDENCE
    moving = _cut_along_edges(picture, likely)
    box = outlines(np.r_[half + 0.5, 0][None], size, moving.shape)[0]
    if not (moving & box).any():
        return Body(picture, box)
    # The cut drops a side that has the colours of the surroundings, but the rest of the object still spans it.
    whole = strongest_part(moving | likely, moving & box)
    spanned = likely & _hull(thick_parts(moving & whole, THINNEST_PART))
    return Body(picture, thick_parts(strongest_part(moving | spanned, box), THINNEST_PART))


def find_body(frames: np.ndarray, poses: np.ndarray, size: np.ndarray) -> tuple[Body, np.ndarray]:
    """The body in steady frames (T, H, W, 3) of which a part of `size` has poses (T, 3), and the background."""
    rows = spread(len(frames), VIEWS)
    frames, poses, shape = frames[rows], poses[rows], frames.shape[1:]
    part = outlines(poses, size, shape)
    body = _body(frames, background_without_masks(frames), poses, size)
    for clearance in CLEARANCES:
        # Only what the tracked part always covers is inpainted. A wrong guess elsewhere would pass for more object.
        near = _too_near(part | grow(body.masks(poses, shape), 1), clearance * size.max())
        background = estimate_background(frames, part | near, margin=0)
        body = _body(frames, background, poses, size)
    return body, background


def _masks(frames: np.ndarray, poses: np.ndarray, size: np.ndarray) -> np.ndarray:
    """One object's boolean masks (T, H, W). The body gives their inside, and each frame its own outline."""
    body, background = find_body(frames, poses, size)
    silhouettes = body.masks(poses, frames.shape[1:])
    changed = object_masks(frames, background, within=grow(silhouettes, 1)) > 0
    return changed | grow(silhouettes & ~body.hidden(frames, background, poses), -1)


def segment(frames: np.ndarray, poses: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Masks (T, H, W) in which k marks object k, of which a part of `size` has poses (T, K, 3)."""
    frames = correct_exposure(frames)
    masks = [number * _masks(frames, path, size) for number, path in enumerate(poses.swapaxes(0, 1), 1)]
    return np.max(masks, axis=0).astype(np.uint8)
