"""A clip as a camera that stands still would have filmed it."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from harness.support.threads import in_threads
from harness.video.clip import Clip, Rows
from harness.video.mosaic import spread
from harness.vision.align import IDENTITY
from harness.vision.exposure import correct_exposure
from harness.vision.foreground import background_without_masks
from harness.vision.panorama import mapped, warp
from harness.vision.patches import window
from harness.vision.stabilise import Stabiliser

SAMPLES = 25  # frames, whose median is the background
LINGERING_MARGIN = 2.0  # times better: hands and people also linger in a recording, so weak evidence is not enough


class StabilisedClip:
    """The `source` clip, seen from the camera's mean place. It has that clip's rows, times and size.

    `background` is uint8, and has its top left corner at `origin` of the `panorama`, which a pan makes wider.
    `samples` are wide frames spread over all of the clip, and `searched` holds the rows in which to look for objects.
    `drift` is how far the camera strays, in pixels; it is 0 for one that stands still.
    With `known_rows`, the samples come from that many first rows alone, so later frames change nothing in those rows.
    """

    def __init__(self, source: Clip, known_rows: int | None = None) -> None:
        self.source, self.recording, self.frames = source, source.recording, source.frames
        self.times, self.size, self.zoom = source.times, source.size, source.zoom
        self.searched = range(0, known_rows or len(self), source.searched.step)
        sampled = np.array(self.searched)[spread(len(self.searched), SAMPLES)]
        self.samples = np.array(source.prefetch(sampled, self.searched))
        self._stabiliser, self._homographies = Stabiliser(self.samples), dict[int, np.ndarray]()
        self.drift = self._stabiliser.drift
        wide = self._stabiliser.panorama
        if self.drift:
            pairs = zip(self.samples, self._stabiliser.homographies, strict=True)
            self.samples = np.array([wide.paste(*pair, wide.picture) for pair in pairs])
        self.origin = wide.origin
        evenly_lit = correct_exposure(self.samples)
        self.panorama = background_without_masks(evenly_lit, margin=LINGERING_MARGIN).astype(np.uint8)
        self.background = window(self.panorama, self.origin, np.array(self.size)).astype(np.uint8)

    def __len__(self) -> int:
        return len(self.source)

    def _homography(self, row: int, frame: np.ndarray) -> np.ndarray:
        """A row beyond the samples is aligned from where the row before it lay, so those must be read in order."""
        if row < self.searched.stop:
            return self._stabiliser.homography(frame, row / (self.searched.stop - 1))
        return self._stabiliser.panorama.align(frame, self._homographies[row - 1])

    def _aligned(self, rows: Rows) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each row's frame as filmed, and its homography."""
        for row, frame in zip(rows, self.source.read(rows), strict=True):
            if self.drift and row not in self._homographies:
                self._homographies[row] = self._homography(row, frame)
            yield frame, self._homographies.get(row, IDENTITY)

    def read(self, rows: Rows) -> Iterator[np.ndarray]:
        return (warp(frame, homography) for frame, homography in self._aligned(rows))

    def read_wide(self, rows: Rows) -> Iterator[np.ndarray]:
        """The frames in their places on the panorama, so that an object that the camera follows stays in view."""
        if not self.drift:
            return self.source.read(rows)
        paste = partial(self._stabiliser.panorama.paste, behind=self.panorama)
        return in_threads(lambda aligned: paste(*aligned), self._aligned(rows))

    def release(self) -> None:
        """Let go of the frames in memory; later reads decode them again."""
        self.samples = self.samples[:1].copy()
        self.source.release()

    def stabilise(self, row: int, picture: np.ndarray) -> np.ndarray:
        """A picture that was taken with a frame that has been read, moved as that frame was."""
        return warp(picture, self._homographies[row]) if self.drift else picture

    def from_filmed(self, row: int, points: np.ndarray) -> np.ndarray:
        """Points (N, 2) of a frame as it was filmed, where they lie in the stabilised picture."""
        next(self.read(range(row, row + 1)))
        return mapped(points, np.linalg.inv(self._homographies.get(row, IDENTITY)))

    def as_filmed(self, row: int, points: np.ndarray) -> np.ndarray:
        """Points (N, 2) of the stabilised picture, where they lie in a frame that has been read."""
        return mapped(points, self._homographies.get(row, IDENTITY))
