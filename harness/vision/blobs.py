"""Candidates for an object in one frame: regions that differ from the background."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from harness.vision.exposure import channel_gains, with_gains
from harness.vision.images import thick_parts
from harness.vision.parts import Parts, Pixels, Region
from harness.vision.shadows import unshadowed

THICK, STRONG, UNSHADOWED, CORNER, MASKED = range(5)
"""Ways to find a candidate: a region without its thin parts, its strongest part, its part that no shadow
explains, and a corner followed by optical flow. Each fails in its own cases, so physics chooses.
The last is a part of a mask that the user gave."""

MOST_REGIONS = 8  # in a frame: the object is among the strongest few
MOST_PARTS = 2  # of a region, in each way: the object, and a hand or a shadow that touches it
MOST_PIXELS = 4000  # of a region: a larger one is read on a coarser grid, which hardly moves its centre
LEAST_CHANGE = 7  # grey levels: compression changes a still pixel by less
NOISE_FACTOR = 2.2  # times the change that four pixels in five stay under: noise seldom passes this
EDGE_SHIMMER = 0.2  # of an edge's contrast: compression and the least shake change it by this much
SPECK = 25  # pixels of bounding box: a smaller region has no parts to tell apart
STRONG_LEVEL = 0.42  # of a region's peak: its strong part lies above this


class Blob(NamedTuple):
    """A centre and a size in pixels. `solidity` runs from 0, for what looks like a shadow, to 1."""

    x: float
    y: float
    width: float
    height: float
    area: float
    contrast: float
    solidity: float
    red: float
    green: float
    blue: float


class Comparison(NamedTuple):
    """A smoothed `frame`, the `background` at its exposure, and the `change` (H, W) between them, in grey levels.

    `changed` is the mask of all that differs clearly, and `regions` are its strongest parts.
    """

    frame: np.ndarray
    background: np.ndarray
    change: np.ndarray
    changed: np.ndarray
    regions: list[Region]


def _smooth(frame: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(frame, (3, 3), 0.7)


def _largest_channel(picture: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.split(picture)
    return cv2.max(cv2.max(red, green), blue)


def _strongest_regions(changed: np.ndarray, change: np.ndarray) -> list[Region]:
    """The regions of a uint8 mask over which the `change` is strongest, with their holes filled."""
    closed, found = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, None), []
    for contour in cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(contour)
        if 2 < width * height < change.size / 2:
            box = np.s_[top : top + height, left : left + width]
            found.append((cv2.norm(change[box], cv2.NORM_L2, closed[box]), contour, left, top, (height, width)))
    regions = []
    for _, contour, left, top, shape in sorted(found, key=lambda one: -one[0])[:MOST_REGIONS]:
        mask = cv2.drawContours(np.zeros(shape, np.uint8), [contour], -1, 1, cv2.FILLED, offset=(-left, -top))
        step = math.ceil(math.sqrt(np.count_nonzero(mask) / MOST_PIXELS))
        regions.append(Region(left, top, mask.view(bool)[::step, ::step].copy(), step))
    return regions


def _blobs(columns: np.ndarray) -> list[Blob]:
    """A blob for each column of numbers (10, B)."""
    return list(map(Blob._make, columns.T.tolist()))


def mask_blobs(frame: np.ndarray, mask: np.ndarray) -> list[Blob]:
    """The largest parts of a mask that the user gave. They count as solid, and as having the full contrast."""
    if not mask.any():
        return []
    pixels = Pixels([Region(0, 0, mask > 0)])
    parts = Parts(pixels, np.ones((1, len(pixels.rows))))
    contrast_and_solidity = np.tile([[255], [1]], len(parts.areas))
    numbers = np.vstack([parts.geometry(), contrast_and_solidity, parts.means(pixels.of(frame).T.astype(float))])
    return _blobs(numbers[:, parts.largest(MOST_REGIONS)])


class BlobDetector:
    """Compares frames with a background, allowing for changes of exposure and for the noise in `samples`."""

    def __init__(self, background: np.ndarray, samples: np.ndarray) -> None:
        self.background = _smooth(background)
        changes = [self._change(_smooth(sample))[1][::3, ::3] for sample in samples[::3]]
        self.threshold = max(LEAST_CHANGE, NOISE_FACTOR * float(np.quantile(changes, 0.8)))
        edges = _largest_channel(cv2.morphologyEx(self.background, cv2.MORPH_GRADIENT, None))
        self._limit = np.clip(self.threshold + EDGE_SHIMMER * edges, 0, 255).astype(np.uint8)

    def _change(self, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The background at the frame's exposure, and the frame's change from it."""
        gains = channel_gains(frame, self.background)
        background = self.background if np.abs(gains - 1).max() < 0.005 else with_gains(self.background, gains)
        return background, _largest_channel(cv2.absdiff(frame, background))

    def compare(self, frame: np.ndarray) -> Comparison:
        """The first step in finding a frame's blobs. It runs mostly inside OpenCV, and so suits another thread."""
        frame = _smooth(frame)
        background, change = self._change(frame)
        changed = cv2.compare(change, self._limit, cv2.CMP_GT)
        return Comparison(frame, background, change, changed, _strongest_regions(changed, change))

    def _weights(self, pixels: Pixels, change: np.ndarray, solid: np.ndarray) -> np.ndarray:
        """How much (3, N) each pixel counts in each way of finding a blob. A speck is found in the first way alone."""
        thick = np.concatenate([thick_parts(region.mask)[region.mask] for region in pixels.regions])
        has_parts = np.array([region.mask.size >= SPECK for region in pixels.regions])[pixels.owners]
        peaks, weights = pixels.peaks(change), np.empty((3, len(change)), np.float32)
        weights[THICK] = thick * change.clip(self.threshold, peaks / 2 + self.threshold)
        weights[STRONG] = has_parts * (change - STRONG_LEVEL * peaks)
        weights[UNSHADOWED] = (has_parts & (solid > self.threshold)) * (solid - STRONG_LEVEL * pixels.peaks(solid))
        return weights

    def blobs(self, compared: Comparison) -> list[list[Blob]]:
        """The blobs of a frame that was compared, in one list for each way of finding them."""
        if not compared.regions:
            return [[], [], []]
        pixels = Pixels(compared.regions)
        colours, change = pixels.of(compared.frame), pixels.of(compared.change).astype(np.float32)
        solid = unshadowed(colours, pixels.of(compared.background))
        parts = Parts(pixels, self._weights(pixels, change, solid))
        contrast, square, mean_solid, *colour = parts.means(np.array([change, change**2, solid, *colours.T]))
        unevenness = np.sqrt(np.maximum(square - contrast**2, 0))
        # A shadow only dims what lies under it, and does so evenly.
        solidity = np.minimum((mean_solid + 0.3 * unevenness) / np.maximum(contrast, 1), 1)
        numbers, kept = np.vstack([parts.geometry(), contrast, solidity, *colour]), parts.largest(MOST_PARTS)
        return [_blobs(numbers[:, kept[parts.ways[kept] == kind]]) for kind in (THICK, STRONG, UNSHADOWED)]
