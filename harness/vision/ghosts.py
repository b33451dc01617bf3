"""Find objects that linger, and so leave a ghost in the median of the frames."""

import cv2
import numpy as np
from scipy import ndimage

from harness.vision.images import distance, dot, without_holes

CLEAR_CHANGE, LEAST_CHANGE = 0.15, 12.0  # of the largest change, and grey levels: less may be noise or shimmer
EDGE_NOISE = 3.0  # grey levels, by which the contrast of a still edge varies
SHORTEST_VIEW = 0.15  # of the frames: the background is taken to be seen for at least this long
MEDIAN_TRUST = 0.15  # of a colour's distance from the median: its handicap, so that a tie keeps the median
COLOUR_TRUST = 10.0  # grey levels of outline that weigh as much as a colour that is e times likelier to move
CELLS = 22  # along each side of the colour histogram, which makes a cell a few times as wide as the noise
RAREST = 1e-4  # of the pixels: a cell with fewer counts as empty
MOVING_COLOUR = 2.0  # times as common in moving things as in the still picture: such a colour is theirs


def _passing_edges(frames: np.ndarray, axis: int) -> np.ndarray:
    """The running sum (T, H, W), along an axis, of the contrast between neighbours that is not there for good."""
    steps = np.diff(frames.astype(np.float32), axis=axis, prepend=np.float32(0))
    contrast = np.sqrt(dot(steps, steps))
    lasting = np.sort(contrast, axis=0)[int(SHORTEST_VIEW * len(frames))]
    return np.maximum(contrast - lasting - EDGE_NOISE, 0).cumsum(axis=axis)


def _barriers(frames: np.ndarray, moved: np.ndarray) -> np.ndarray:
    """The least contrast (T, H, W) of passing edges that lies between each pixel and those that never `moved`."""
    costs = np.where(without_holes(moved), np.float32(1e4), 0)
    sums = {axis: _passing_edges(frames, axis) for axis in (1, 2)}
    # Each pass relaxes the shortest paths along whole rows or columns, in both directions.
    for axis in (1, 2, 1, 2):
        costs = sums[axis] + np.minimum.accumulate(costs - sums[axis], axis=axis)
        costs = np.flip(np.minimum.accumulate(np.flip(costs + sums[axis], axis), axis=axis), axis) - sums[axis]
    return costs


def _density(cells: np.ndarray) -> np.ndarray:
    """The share of some pixels in each cell of the colour histogram, smoothed over noise."""
    counts = np.bincount(cells.ravel(), minlength=CELLS**3).reshape(CELLS, CELLS, CELLS)
    return ndimage.gaussian_filter(counts / max(cells.size, 1), 0.7).ravel()


def _parts_touching(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The connected parts of a mask (H, W) that hold any of the `seeds` (H, W)."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    return (np.bincount(labels[mask & seeds], minlength=count) > 0)[labels]


def moving_things(frames: np.ndarray, median: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two sets of masks (T, H, W) of moving things and their shadows, also where the median holds them.

    A pixel shows the background in the frame where it lies behind the faintest outline, and where its colour is
    common in the still picture. The first masks hold what differs from that. The second hold all that has the same
    colours, and so also the parts of an object that never uncover the background.
    """
    change = distance(frames, median)
    threshold = max(CLEAR_CHANGE * float(change.max()), LEAST_CHANGE)
    moved = change.max(axis=0) > threshold
    cells = (frames // (256 // CELLS + 1)) @ np.array([CELLS**2, CELLS, 1])
    still, moving = _density(cells[0, ~moved]) + RAREST, _density(cells[change > threshold])
    costs = _barriers(frames, moved) + MEDIAN_TRUST * change + COLOUR_TRUST * np.log1p(moving / still)[cells]
    behind = np.take_along_axis(frames, costs.argmin(axis=0)[None, ..., None], axis=0)
    in_front = distance(frames, behind) > threshold
    # A speck that overrules the median is noise at an edge.
    by_outline = np.where(ndimage.binary_opening(distance(behind[0], median) > threshold), in_front, change > threshold)
    alike = (_density(cells[in_front]) > MOVING_COLOUR * still)[cells]
    return by_outline, np.array([without_holes(_parts_touching(mask, moved)) for mask in alike])
