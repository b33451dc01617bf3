"""Candidates for an object in one frame: regions that differ from the background."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from harness.vision.exposure import channel_gains, with_gains
from harness.vision.images import thick_parts
from harness.vision.shadows import unshadowed

THICK, STRONG, UNSHADOWED, CORNER, MASKED = range(5)
"""Ways to find a candidate: a region without its thin parts, its strongest part, its part that no shadow
explains, and a corner followed by optical flow. Each fails in its own cases, so physics chooses.
The last is a part of a mask that the user gave."""

MOST_REGIONS = 8  # in a frame: the object is among the strongest few
LEAST_CHANGE = 7  # grey levels: compression changes a still pixel by less
NOISE_FACTOR = 2.2  # times the change that four pixels in five stay under: noise seldom passes this
EDGE_SHIMMER = 0.2  # of an edge's contrast: compression and the least shake change it by this much
SPECK = 25  # pixels of bounding box: a smaller region has no parts to tell apart
STRONG_LEVEL = 0.42  # of a region's peak: its strong part lies above this

Box = tuple[slice, slice]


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


def _smooth(frame: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(frame, (3, 3), 0.7)


def _largest_channel(picture: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.split(picture)
    return cv2.max(cv2.max(red, green), blue)


def _largest_parts(mask: np.ndarray, count: int) -> Iterator[tuple[Box, np.ndarray]]:
    """The largest connected parts of a uint8 mask, each as its bounding box and its own mask within that."""
    total, labels = cv2.connectedComponents(mask)
    ranked = list(range(1, total))
    if len(ranked) > 1:
        ranked.sort(key=np.bincount(labels[mask > 0]).item, reverse=True)
    for label in ranked[:count]:
        part = (labels == label).view(np.uint8)
        box = _bounding_box(part)
        yield box, part[box]


def _bounding_box(shape: np.ndarray) -> Box:
    """The rows and columns that hold a mask or a contour."""
    left, top, width, height = cv2.boundingRect(shape)
    return np.s_[top : top + height, left : left + width]


def _geometry(box: Box, part: np.ndarray, weights: np.ndarray) -> tuple[float, ...]:
    """The centre of mass of weights within a box, and the width, height and area of the part that they cover."""
    moments = cv2.moments(weights.astype(float))  # in single precision, two columns would pass for a contour
    x, y = moments["m10"] / moments["m00"] + 0.5, moments["m01"] / moments["m00"] + 0.5
    return box[1].start + x, box[0].start + y, part.shape[1], part.shape[0], cv2.countNonZero(part)


def mask_blobs(frame: np.ndarray, mask: np.ndarray) -> list[Blob]:
    """The largest parts of a mask that the user gave."""
    parts = _largest_parts(mask, MOST_REGIONS)
    return [Blob._make([*_geometry(box, part, part), 255, 1, *cv2.mean(frame[box], part)[:3]]) for box, part in parts]


class BlobDetector:
    """Compares frames with a background, allowing for changes of exposure and for the noise in `samples`."""

    def __init__(self, background: np.ndarray, samples: np.ndarray) -> None:
        self.background = _smooth(background)
        changes = [self._compare(_smooth(sample))[1][::3, ::3] for sample in samples[::3]]
        self.threshold = max(LEAST_CHANGE, NOISE_FACTOR * float(np.quantile(changes, 0.8)))
        edges = _largest_channel(cv2.morphologyEx(self.background, cv2.MORPH_GRADIENT, None))
        self._limit = np.clip(self.threshold + EDGE_SHIMMER * edges, 0, 255).astype(np.uint8)

    def _compare(self, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The background at the frame's exposure, and the frame's change from it."""
        gains = channel_gains(frame, self.background)
        background = self.background if np.abs(gains - 1).max() < 0.005 else with_gains(self.background, gains)
        return background, _largest_channel(cv2.absdiff(frame, background))

    def detect(self, frame: np.ndarray) -> tuple[list[list[Blob]], np.ndarray]:
        """The frame's blobs, in one list for each way of finding them, and the mask of all that changed."""
        frame = _smooth(frame)
        background, change = self._compare(frame)
        changed = cv2.compare(change, self._limit, cv2.CMP_GT)
        closed = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, None)
        regions = []
        for contour in cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            box = _bounding_box(contour)
            if 2 < closed[box].size < change.size / 2:
                regions.append((cv2.norm(change[box], cv2.NORM_L2, closed[box]), contour, box))
        found: list[list[Blob]] = [[], [], []]
        for _, contour, box in sorted(regions, key=lambda region: -region[0])[:MOST_REGIONS]:
            corner = (box[1].start, box[0].start)
            region = cv2.drawContours(np.zeros_like(closed[box]), [contour - corner], -1, 1, cv2.FILLED)
            for kind, blob in self._split(frame[box], background[box], change[box] * region, region):
                found[kind].append(blob._replace(x=blob.x + corner[0], y=blob.y + corner[1]))
        return found, changed

    def _split(
        self, frame: np.ndarray, background: np.ndarray, change: np.ndarray, region: np.ndarray
    ) -> Iterator[tuple[int, Blob]]:
        """The blobs in one region, each with the way in which it was found."""
        change = change.astype(np.float32)
        solid, peak = unshadowed(frame, background) * region, change.max()
        weights = {THICK: thick_parts(region > 0) * change.clip(self.threshold, peak / 2 + self.threshold)}
        if region.size >= SPECK:
            weights[STRONG] = change - STRONG_LEVEL * peak
            weights[UNSHADOWED] = (solid > self.threshold) * (solid - STRONG_LEVEL * solid.max())
        for kind, weight in weights.items():
            for box, part in _largest_parts((weight > 0).view(np.uint8), 2):
                contrast, unevenness = (value.item() for value in cv2.meanStdDev(change[box], mask=part))
                # A shadow only dims what lies under it, and does so evenly.
                solidity = min((cv2.mean(solid[box], part)[0] + 0.3 * unevenness) / max(contrast, 1), 1)
                geometry, colour = _geometry(box, part, weight[box] * part), cv2.mean(frame[box], part)[:3]
                yield kind, Blob._make([*geometry, contrast, solidity, *colour])
