"""The background as one wide picture, which holds all that a moving camera saw."""

import cv2
import numpy as np

from harness.video.mosaic import spread
from harness.vision.align import IDENTITY, Aligner, shift_by
from harness.vision.background import estimate_background
from harness.vision.images import grow
from harness.vision.patches import window

CORNERS = np.array([[0.0, 0], [0, 1], [1, 1], [1, 0]])
LEAST_MARGIN, MOST_MARGIN = 0.05, 1.0  # of a frame's size: a narrower one holds no object, and a wider one is cut
NARROW_SAMPLES = 9  # frames: where all show the same place, a median of these few is good enough to align with
TILE_STEP = 0.25  # of a frame's size, between the parts of the panorama that frames are aligned with


def mapped(points: np.ndarray, homography: np.ndarray) -> np.ndarray:
    """Positions (N, 2) under a homography, which works on pixel indices."""
    return cv2.perspectiveTransform(points[None] - 0.5, homography)[0] + 0.5


def _warp_into(picture: np.ndarray, frame: np.ndarray, homography: np.ndarray, interpolation: int) -> np.ndarray:
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(frame, homography, picture.shape[1::-1], picture, flags, cv2.BORDER_REPLICATE)


def warp(frame: np.ndarray, homography: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
    """The frame as the reference's camera would see it."""
    if (homography == IDENTITY).all():
        return frame
    return _warp_into(np.empty(frame.shape, frame.dtype), frame, homography, interpolation)


class Panorama:
    """The median `picture` of samples (S, H, W, 3) under their homographies (S, 3, 3), and an aligner with it.

    The reference camera's own picture has its top left corner at `origin` of the panorama.
    """

    def __init__(self, samples: np.ndarray, homographies: np.ndarray, freedom: int) -> None:
        self._size, self._freedom = np.array(samples.shape[2:0:-1]), freedom
        self._aligners: dict[tuple[int, ...], Aligner] = {}
        self._unknown: np.ndarray | int = 0
        corners = CORNERS * self._size
        seen = np.concatenate([mapped(corners, inverse) for inverse in np.linalg.inv(homographies)]) / self._size
        margins = np.minimum([-seen.min(axis=0), seen.max(axis=0) - 1], MOST_MARGIN)
        self.origin, beyond = (margins * (margins > LEAST_MARGIN) * self._size).astype(int)
        if not (self.origin.any() or beyond.any()):
            some = [warp(samples[index], homographies[index]) for index in spread(len(samples), NARROW_SAMPLES)]
            self.picture = estimate_background(np.array(some)).astype(np.uint8)
            return
        blank = np.zeros((*(self.origin + self._size + beyond)[::-1], 3), np.uint8)
        views = np.array([self.paste(*pair, blank) for pair in zip(samples, homographies, strict=True)])
        filled = np.ones(samples.shape[1:3], np.uint8)
        unseen = np.array([self.paste(filled, homography, blank[..., 0]) == 0 for homography in homographies])
        unknown = grow(grow(unseen, 1).min(axis=0)[None], 1)[0]
        self.picture = estimate_background(views, unseen & ~unknown).astype(np.uint8)
        self._unknown = unknown.view(np.uint8)

    def paste(self, frame: np.ndarray, homography: np.ndarray, behind: np.ndarray) -> np.ndarray:
        """A copy of a picture of the panorama's size, with the frame in its place wherever the background is known."""
        placement, wide = homography @ shift_by(-self.origin), np.empty(behind.shape, behind.dtype)
        corners = mapped(1 + CORNERS * (self._size - 2), np.linalg.inv(placement)) - 0.5
        shown = cv2.fillConvexPoly(np.zeros(behind.shape[:2], np.uint8), np.round(corners).astype(np.int32), 255)
        left, top, width, height = cv2.boundingRect(shown)
        if width:
            # Warping and then copying through a mask is twice as fast as OpenCV's transparent border.
            box = wide[top : top + height, left : left + width]
            _warp_into(box, frame, placement @ shift_by(np.array([left, top])), cv2.INTER_LINEAR)
        return cv2.copyTo(behind, ~shown | self._unknown, wide)

    def tile(self, homography: np.ndarray) -> tuple[Aligner, np.ndarray]:
        """The aligner for the part of the panorama that a frame shows, and that part's shift (3, 3)."""
        middle, step = self._size / 2, np.round(TILE_STEP * self._size)
        corner = step * np.round((mapped(middle[None], np.linalg.inv(homography))[0] - middle) / step)
        key = tuple(corner.astype(int))
        if key not in self._aligners:
            self._aligners[key] = Aligner(window(self.picture, self.origin + corner, self._size), self._freedom)
        return self._aligners[key], shift_by(corner)

    def align(self, frame: np.ndarray, start: np.ndarray) -> np.ndarray:
        aligner, shift = self.tile(start)
        return aligner.align(frame, start @ shift) @ np.linalg.inv(shift)

    def misfit(self, frame: np.ndarray, homography: np.ndarray) -> float:
        aligner, shift = self.tile(homography)
        return aligner.misfit(frame, homography @ shift)
