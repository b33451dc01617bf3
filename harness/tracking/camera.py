"""Take out the drift of a hand-held camera, so that the scene stands still."""

from collections.abc import Iterator

import cv2
import numpy as np

from harness.video.decode import Clip
from harness.video.mosaic import spread

SAMPLES = 25
FEWEST_FEATURES = 12
LEAST_DRIFT = 0.3
IDENTITY = np.eye(2, 3)


def grey(frame: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)


def _warp(frame: np.ndarray, motion: np.ndarray) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(frame, motion, frame.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _unrest(frames: list[np.ndarray]) -> float:
    """How much of the picture changes. The root weighs every edge that shimmers above one large object."""
    greys = np.array([cv2.GaussianBlur(grey(frame), (0, 0), 1.5)[::2, ::2] for frame in frames], np.float32)
    greys -= greys.mean(axis=(1, 2), keepdims=True)
    return float(np.sqrt(np.abs(greys - np.median(greys, axis=0))).mean())


class SteadyClip:
    """A clip seen from where the camera was at its middle. `samples` are frames spread over all of it."""

    def __init__(self, clip: Clip) -> None:
        self.clip, self.times, self.size = clip, clip.times, clip.size
        self.samples = list(clip.read(spread(len(clip), SAMPLES)))
        self._reference = grey(self.samples[len(self.samples) // 2])
        self._features = cv2.goodFeaturesToTrack(self._reference, 120, 0.01, max(self.size) / 30, blockSize=5)
        # For each row, the affine map from the steady picture to the frame's own, on pixel indices.
        self._motions: dict[int, np.ndarray] = {}
        motions = [self._measure(frame, IDENTITY) for frame in self.samples]
        centre = np.array([*np.divide(self.size, 2), 1])
        drift = np.quantile([np.linalg.norm((motion - IDENTITY) @ centre) for motion in motions], 0.8)
        self.drifts = False
        if drift > LEAST_DRIFT:
            steadied = list(map(_warp, self.samples, motions))
            if _unrest(steadied) < 0.98 * _unrest(self.samples):
                self.drifts, self.samples = True, steadied

    def __len__(self) -> int:
        return len(self.clip)

    def read(self, rows: np.ndarray | range) -> Iterator[np.ndarray]:
        latest = IDENTITY
        for row, frame in zip(rows, self.clip.read(rows), strict=True):
            if self.drifts and row not in self._motions:
                self._motions[row] = self._measure(frame, self._motions.get(row - 1, latest))
            latest = self._motions.get(row, IDENTITY)
            yield self.steady(row, frame)

    def release(self) -> None:
        """Let go of the frames in memory; later reads decode them again."""
        self.samples = []
        self.clip.cache = None

    def steady(self, row: int, picture: np.ndarray) -> np.ndarray:
        """A picture that was taken with a frame that has been read, moved as that frame was."""
        return _warp(picture, self._motions[row]) if self.drifts else picture

    def as_filmed(self, row: int, points: np.ndarray) -> np.ndarray:
        """Points (..., 2) of the steady picture, where they lie in a frame that has been read."""
        motion = self._motions.get(row, IDENTITY)
        return (points - 0.5) @ motion[:, :2].T + motion[:, 2] + 0.5

    def _measure(self, frame: np.ndarray, before: np.ndarray) -> np.ndarray:
        if self._features is None or len(self._features) < FEWEST_FEATURES:
            return before
        picture = grey(frame)
        picture = cv2.convertScaleAbs(
            picture, alpha=cv2.mean(self._reference)[0] / max(cv2.mean(picture)[0], 1)
        )
        guess = cv2.transform(self._features, before)
        found, ok, _ = cv2.calcOpticalFlowPyrLK(
            self._reference,
            picture,
            self._features,
            guess,
            winSize=(17, 17),
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        ok = ok.ravel() > 0
        if ok.sum() < FEWEST_FEATURES:
            return before
        motion, inliers = cv2.estimateAffinePartial2D(
            self._features[ok], found[ok], ransacReprojThreshold=1.0
        )
        if motion is None or inliers.sum() < max(FEWEST_FEATURES, 0.3 * ok.sum()):
            return before
        # Features that huddle together belong to the object, not to the scene.
        covered = np.ptp(self._features[ok][inliers.ravel() > 0].reshape(-1, 2), axis=0) / self.size
        return motion if covered.max() > 0.4 else before
