"""Share a foreground out among several objects, so that each keeps its number through contact.

Colour decides where the objects differ in it, and otherwise the place that each was heading for.
"""

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from harness.video.mosaic import spread
from harness.vision.images import distance

PAINT_SAMPLES = 24  # pixels, which stand for an object's colours
PAINT_SPREAD = 25.0  # grey levels by which light and blur move a pixel from those colours
ODD_COLOUR = 6.0  # the cost, as a log-likelihood, of a colour that the object has not shown; spin may bring it round
FARTHEST_PIXEL = 1.5  # times an object's reach from its centre: what lies beyond is something else
ROUNDS = 3  # of sharing out the pixels and moving the centres


def _parts(mask: np.ndarray, count: int) -> list[np.ndarray]:
    """The pixels (N, 2), as x and y, of each of the largest connected parts of a mask."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    largest = 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:count]
    return [np.argwhere(labels == label)[:, ::-1] for label in largest]


class _Objects:
    """The colours and sizes of objects, from the pixels (N, 2) of each in a frame that shows them apart."""

    def __init__(self, frame: np.ndarray, parts: list[np.ndarray]) -> None:
        self.paints = [frame[part[:, 1], part[:, 0]][spread(len(part), PAINT_SAMPLES)] for part in parts]
        self.centres = np.array([part.mean(axis=0) for part in parts])
        self.reaches = np.array([distance(part, part.mean(axis=0)).max() + 1 for part in parts])
        self.areas = np.array([len(part) for part in parts])

    def _colour_costs(self, frame: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        """How unlike each object's paint the pixels (N, 2) are, (K, N)."""
        colours = frame[pixels[:, 1], pixels[:, 0], None]
        gaps = (distance(colours, paint) / PAINT_SPREAD for paint in self.paints)
        likeness = np.array([np.exp(-(gap**2) / 2).sum(axis=1) for gap in gaps])
        return -np.log(likeness.clip(np.exp(-ODD_COLOUR), np.e))

    def share(self, frame: np.ndarray, mask: np.ndarray, expected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mask's pixels numbered by object (H, W), and the objects' centres (K, 2), given the `expected` ones."""
        centres, parts = expected.copy(), _parts(mask, len(expected))
        parts = [part for part in parts if len(part) > self.areas.min() / 4]
        if len(parts) == len(expected):
            middles = np.array([part.mean(axis=0) for part in parts])
            costs = np.transpose([self._colour_costs(frame, part).mean(axis=1) for part in parts])
            costs += distance(expected[:, None], middles) / self.reaches[:, None]
            centres = middles[linear_sum_assignment(costs)[1]]
        pixels, labels = np.argwhere(mask)[:, ::-1], np.zeros(mask.shape, np.uint8)
        colour_costs = self._colour_costs(frame, pixels)
        for _ in range(ROUNDS):
            away = distance(centres[:, None], pixels) / self.reaches[:, None]
            owners = (colour_costs + 2 * away**2).argmin(axis=0)
            for index in np.unique(owners):
                centres[index] = np.median(pixels[owners == index], axis=0)
        near = away[owners, np.arange(len(owners))] < FARTHEST_PIXEL
        labels[pixels[:, 1], pixels[:, 0]] = near * (owners + 1)
        return labels, centres


def number_objects(frames: np.ndarray, foreground: np.ndarray, count: int) -> np.ndarray:
    """Masks (T, H, W) in which k marks the k-th of `count` objects in a boolean foreground, in the order of colour."""
    parts = [_parts(mask, count) for mask in foreground]
    clearest = max(range(len(parts)), key=lambda row: (len(parts[row]), min(map(len, parts[row]), default=0)))
    masks, frame = np.zeros(foreground.shape, np.uint8), frames[clearest]
    if not parts[clearest]:
        return masks
    ordered = sorted(parts[clearest], key=lambda part: frame[part[:, 1], part[:, 0]].mean(axis=0).tolist())
    objects = _Objects(frame, ordered[::-1])
    for rows in (range(clearest, len(frames)), range(clearest - 1, -1, -1)):
        centres, velocities = objects.centres, 0 * objects.centres
        for row in rows:
            masks[row], found = objects.share(frames[row], foreground[row], centres + velocities)
            centres, velocities = found, found - centres
    return masks
