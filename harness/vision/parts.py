"""The connected parts of several regions of a frame, with sums over their pixels.

All regions are handled as one list of pixels, since a frame has dozens of small parts, and an array operation on
each of them alone would take longer to start than to run.
"""

from dataclasses import dataclass

import cv2
import numpy as np


@dataclass(frozen=True)
class Region:
    """A boolean `mask` (h, w) of every `step`-th pixel of a frame, starting at `left` and `top`."""

    left: int
    top: int
    mask: np.ndarray
    step: int = 1


class Pixels:
    """The N pixels of some regions, one region after another. `owners` (N,) are the indices of their regions."""

    def __init__(self, regions: list[Region]) -> None:
        self.regions, self._inside = regions, [np.flatnonzero(region.mask) for region in regions]
        counts = [len(inside) for inside in self._inside]
        self.owners = np.repeat(np.arange(len(regions)), counts)
        self._starts = np.cumsum([0, *counts])
        boxes = np.array([(region.left, region.top, region.mask.shape[1], region.step) for region in regions])
        lefts, tops, widths, self.steps = boxes.T.repeat(counts, axis=1)
        rows, columns = np.divmod(np.concatenate(self._inside), widths)
        self.rows, self.columns = tops + self.steps * rows, lefts + self.steps * columns

    def of(self, picture: np.ndarray) -> np.ndarray:
        """Their values (N, ...) in a picture (H, W, ...) of the frame's size."""
        return picture.reshape(-1, *picture.shape[2:]).take(self.rows * picture.shape[1] + self.columns, axis=0)

    def peaks(self, values: np.ndarray) -> np.ndarray:
        """For each pixel (N,), the largest of the values (N,) in its region."""
        return np.maximum.reduceat(values, self._starts[:-1])[self.owners]

    def labels(self, chosen: np.ndarray) -> np.ndarray:
        """A number (K, N) for each connected part of each of K sets of `chosen` pixels (K, N)."""
        labels, used = np.empty(chosen.shape, np.int32), 0
        for region, inside, first in zip(self.regions, self._inside, self._starts, strict=False):
            (height, width), own = region.mask.shape, slice(first, first + len(inside))
            # The K masks are labelled as one picture, with an empty row below each.
            size = (height + 1) * width
            masks, places = np.zeros(len(chosen) * size, bool), inside + size * np.arange(len(chosen))[:, None]
            masks[places] = chosen[:, own]
            count, found = cv2.connectedComponents(masks.view(np.uint8).reshape(-1, width))
            labels[:, own] = used + found.take(places)
            used += count
        return labels


class Parts:
    """The P connected parts of the pixels with a positive weight, for each of K ways to give `weights` (K, N).

    Each part has its way in `ways` (P,), and its number of pixels in `areas` (P,).
    """

    def __init__(self, pixels: Pixels, weights: np.ndarray) -> None:
        chosen = weights > 0
        places = np.flatnonzero(chosen)
        labels = pixels.labels(chosen).take(places)
        order = labels.argsort(kind="stable")
        self._pixels, self._weights = pixels, weights.take(places[order]).astype(float)
        self._starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
        self.areas = np.diff(self._starts, append=len(order))
        self.ways = places[order[self._starts]] // chosen.shape[1]
        self._members = places[order] - chosen.shape[1] * self.ways.repeat(self.areas)

    def means(self, values: np.ndarray) -> np.ndarray:
        """Each part's means (C, P) of the pixels' float values (C, N)."""
        return np.add.reduceat(values.take(self._members, axis=1), self._starts, axis=1) / self.areas

    def geometry(self) -> np.ndarray:
        """The x and y of each part's centre of mass, and its width, height and area, as rows (5, P)."""
        places = np.array([self._pixels.columns[self._members], self._pixels.rows[self._members]])
        moments = np.add.reduceat(places * self._weights, self._starts, axis=1)
        centres = moments / np.add.reduceat(self._weights, self._starts) + 0.5
        first, last = (limit.reduceat(places, self._starts, axis=1) for limit in (np.minimum, np.maximum))
        steps = self._pixels.steps[self._members[self._starts]]
        return np.vstack([centres, last - first + steps, self.areas * steps**2])

    def largest(self, count: int) -> np.ndarray:
        """The indices of the `count` largest parts of each region in each way, by way, region and falling area."""
        groups = self.ways * len(self._pixels.regions) + self._pixels.owners[self._members[self._starts]]
        order = np.lexsort([-self.areas, groups])
        ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
        return order[ranks < count]
