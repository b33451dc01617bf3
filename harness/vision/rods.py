"""Find and draw a string or a rod: a thin line from an object to a fixed anchor, or to another object."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from harness.physics.system import Array
from harness.video.mosaic import spread
from harness.vision.images import distance, grow

MOST_FRAMES = 24
ANGLES = np.radians(np.arange(0, 360, 2))
HEADINGS = np.c_[np.cos(ANGLES), np.sin(ANGLES)]
RAY = np.linspace(1.5, 3.5, 12)
"""The distances from the object's centre at which a line is looked for, in its radii."""
CLEARANCE = 2.5
"""The least distance in pixels from a line to the clear background beside it."""
LEAST_CONTRAST = 3.0
"""Grey levels by which a line must stand out."""


class Rod(NamedTuple):
    """A line from an object to the point `anchor` (2,) plus `links` (K,) times the objects' positions."""

    anchor: np.ndarray
    links: np.ndarray
    colour: np.ndarray
    found: bool

    @classmethod
    def none(cls, objects: int) -> Rod:
        return cls(np.zeros(2), np.zeros(objects), np.zeros(3), False)


def rod_coordinates(xp: Any, points: Array, anchor: Array, tip: Array) -> tuple[Array, Array]:
    """Where points (..., 2) lie: along a rod, from 0 at its `anchor` to 1 at its `tip`, and in pixels from it."""
    x, y = points[..., 0] - anchor[..., 0], points[..., 1] - anchor[..., 1]
    run, rise = tip[..., 0] - anchor[..., 0], tip[..., 1] - anchor[..., 1]
    along = xp.clip((x * run + y * rise) / (run * run + rise * rise + 1e-6), 0.0, 1.0)
    return along, xp.sqrt((x - along * run) ** 2 + (y - along * rise) ** 2 + 1e-6)


def find_rod(
    frames: np.ndarray, masks: np.ndarray, background: np.ndarray, positions: np.ndarray, index: int, radius: float
) -> Rod:
    """The rod that holds object `index` of those at `positions` (T, K, 2) of frames (T, H, W, 3), or `Rod.none`."""
    seen, objects = np.flatnonzero(np.isfinite(positions).all(axis=(1, 2))), positions.shape[1]
    if not len(seen):
        return Rod.none(objects)
    rows = seen[spread(len(seen), MOST_FRAMES)]
    frames, positions, own = frames[rows], positions[rows], positions[rows, index]
    changes = distance(frames, background) * ~grow(masks[rows], 1)
    rays = own[:, None, None] + radius * RAY[:, None] * HEADINGS[:, None]
    contrast = _line_contrast(changes, rays, radius)

    # A rod between two objects belongs to the lower one, which hangs from it, so that it is drawn once.
    heights = positions[..., 1].mean(axis=0)
    above = np.eye(objects)[heights < heights[index]]
    crossings = _crossings(own, HEADINGS[contrast.argmax(axis=1)], max(frames.shape[1:3]))
    anchors = np.vstack([np.zeros((len(above), 2)), crossings])
    links = np.vstack([above, np.zeros((len(crossings), objects))])
    towards = anchors[:, None] + np.einsum("ck,tkd->ctd", links, positions) - own
    directions = np.rint(np.arctan2(towards[..., 1], towards[..., 0]) / ANGLES[1]).astype(int) % len(ANGLES)
    best = contrast[np.arange(len(rows)), directions].mean(axis=1).argmax()

    lines = _in_view(own, towards[best], frames.shape[2:0:-1])[:, None]
    if np.median(_line_contrast(changes, lines, radius)) < LEAST_CONTRAST:
        return Rod.none(objects)
    return Rod(anchors[best], links[best], np.median(_sampled(frames, lines), axis=(0, 1, 2)), True)


def _in_view(starts: np.ndarray, spans: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """Points (T, R, 2) along the lines from `starts` (T, 2) over `spans` (T, 2), as far as the picture's edge."""
    room = np.where(spans > 0, size - starts, starts) / (np.abs(spans) + 1e-9)
    shares = room.min(axis=1).clip(0, 1)[:, None] * np.linspace(0.2, 0.9, 2 * len(RAY))
    return starts[:, None] + shares[..., None] * spans[:, None]


def _line_contrast(changes: np.ndarray, lines: np.ndarray, radius: float) -> np.ndarray:
    """How clearly (T, D) each of the `lines` (T, D, R, 2) follows a thin line in the frames' `changes` (T, H, W).

    The change on both sides counts against it, so that a wide patch such as a shadow scores nothing.
    """
    spans = lines[..., -1:, :] - lines[..., :1, :]
    normals = spans[..., ::-1] * [-1, 1] / (np.linalg.norm(spans, axis=-1, keepdims=True) + 1e-9)
    clearance = max(CLEARANCE, radius / 2)
    left, middle, right = (_sampled(changes, lines + side * clearance * normals) for side in (-1, 0, 1))
    return np.median(middle - left - right, axis=-1).clip(0)


def _sampled(pictures: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Each of T pictures at its points (T, A, B, 2)."""
    maps = (points - 0.5).astype(np.float32)
    pairs = zip(pictures, maps, strict=True)
    return np.array([cv2.remap(picture, at[..., 0], at[..., 1], cv2.INTER_LINEAR) for picture, at in pairs])


def _crossings(points: np.ndarray, headings: np.ndarray, size: int) -> np.ndarray:
    """Where pairs of rays from `points` (T, 2) meet, (C, 2). Parallel ones give a point two pictures of `size` away."""
    first, second = np.triu_indices(len(points))
    normals = headings[second] @ np.array([[0, 1], [-1, 0]])
    gap, closing = ((points[second] - points[first]) * normals).sum(axis=1), (headings[first] * normals).sum(axis=1)
    lengths = np.divide(gap, closing, out=np.full(len(gap), 2.0 * size), where=np.abs(closing) > 1e-6)
    return points[first] + lengths.clip(0, 2 * size)[:, None] * headings[first]
