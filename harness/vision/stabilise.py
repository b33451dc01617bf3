"""Take a camera's motion out of frames, so that the background stands still."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import accumulate, pairwise

import cv2
import numpy as np
from scipy.linalg import expm, logm

from harness.video.mosaic import spread
from harness.vision.align import GENERATORS, IDENTITY, PROJECTIVE, SIMILARITY, Aligner, shift_by
from harness.vision.background import estimate_background
from harness.vision.exposure import correct_exposure
from harness.vision.images import grey
from harness.vision.panorama import Panorama, warp

LEAST_DRIFT = 0.25  # pixels: resampling would blur the frames by more than a smaller drift does
# What is left of the misfit, as a share, if the camera really moved, and if it also turned enough to keystone.
MISFIT_LEFT = {SIMILARITY: 0.8, PROJECTIVE: 0.9}
KEYSTONE_DRIFT = 1.0  # pixels: a camera that turns less than this distorts its picture by under a tenth of a pixel
LONGEST_DRIFT = 0.005  # of the picture: beyond this, the plain median may be too blurred to align with
CHAIN_WIDTH = 240  # pixels: a pan is first followed in pictures this small
SHORT_VIDEO_SAMPLES = 12  # frames, from which a dataset's video gets its reference picture


def _drift(homographies: np.ndarray, size: tuple[int, ...]) -> float:
    """How far, in pixels, points halfway to the picture's corners stray in most frames."""
    points = np.array([[[1, 1], [1, 3], [3, 1], [3, 3]]]) * size / 4
    moves = [np.linalg.norm(cv2.perspectiveTransform(points, one) - points, axis=-1).mean() for one in homographies]
    return float(np.quantile(moves, 0.8))


def _link(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The homography between two frames that may lie far apart."""
    aligner = Aligner(before, PROJECTIVE)
    shift = cv2.phaseCorrelate(grey(before).astype(np.float32), grey(after).astype(np.float32))[0]
    return aligner.align(after, min(IDENTITY, shift_by(shift), key=partial(aligner.misfit, after)))


def _as_turns(links: np.ndarray) -> np.ndarray:
    """The homographies (S, 3, 3), about the picture's centre, of one camera that only turns and zooms.

    Such a camera's keystone is its shift over the focal length squared. One link shows that too faintly, and its
    errors would add up along a chain, so the ratio is taken from all links together.
    """
    logs = np.array([logm(link).real for link in links])
    shifts, keystones = logs[:, :2, 2], logs[:, 2, :2]
    ratio = max(0.0, -np.sum(keystones * shifts) / (np.sum(shifts**2) + 1e-9))
    zooms, rolls = (logs[:, 0, 0] + logs[:, 1, 1]) / 2 - logs[:, 2, 2], (logs[:, 1, 0] - logs[:, 0, 1]) / 2
    amounts = np.c_[shifts, zooms, rolls, -ratio * shifts]
    return expm(np.tensordot(amounts, GENERATORS[: amounts.shape[1]], 1))


def _chained(samples: np.ndarray) -> np.ndarray:
    """Rough homographies (S, 3, 3) from the middle sample to the others, each found from its neighbour."""
    factor = min(1.0, CHAIN_WIDTH / max(samples.shape[1:3]))
    small = [cv2.resize(sample, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA) for sample in samples]
    centring = shift_by(-np.array(small[0].shape[1::-1]) / 2)
    links = _as_turns(centring @ np.array([_link(*pair) for pair in pairwise(small)]) @ np.linalg.inv(centring))
    chain = np.array(list(accumulate(links, lambda total, link: link @ total, initial=IDENTITY)))
    shrinking = centring @ np.diag([factor, factor, 1])
    return np.linalg.inv(shrinking) @ chain @ np.linalg.inv(chain[len(chain) // 2]) @ shrinking


def _centred(homographies: np.ndarray) -> np.ndarray:
    """The homographies from the camera's mean place."""
    return homographies @ np.linalg.inv(homographies.mean(axis=0))


def _aligned(samples: np.ndarray, start: np.ndarray, freedom: int) -> tuple[Panorama, np.ndarray, float]:
    """The samples' panorama, their homographies (S, 3, 3) and their misfit, once they are aligned from a start."""
    homographies = _centred(np.array(list(map(Panorama(samples, start, freedom).align, samples, start, strict=True))))
    panorama = Panorama(samples, homographies, freedom)
    return panorama, homographies, float(np.mean(list(map(panorama.misfit, samples, homographies, strict=True))))


class Stabiliser:
    """The motion of a camera about its mean place, from `samples` (S, H, W, 3) spread over a video.

    `homographies` (S, 3, 3) are those of the samples, and `panorama` is their median. `drift` is how far the camera
    strays, in pixels; it is 0 for one that stands still.
    """

    def __init__(self, samples: np.ndarray) -> None:
        self._size, self.homographies, self.drift = samples.shape[2:0:-1], np.array([IDENTITY] * len(samples)), 0.0
        self.panorama = Panorama(samples, self.homographies, SIMILARITY)
        aligner = self.panorama.tile(IDENTITY)[0]
        if not aligner.sees_background:
            return
        near = _centred(np.array(list(map(aligner.align, samples))))
        drift = _drift(near, self._size)
        if drift <= LEAST_DRIFT:
            return
        self._misfit = float(np.mean(list(map(aligner.misfit, samples))))
        with ThreadPoolExecutor(1) as thread:
            direct = thread.submit(_aligned, samples, near, SIMILARITY)
            is_far = drift > LONGEST_DRIFT * max(self._size)
            chained = [_aligned(samples, _chained(samples), SIMILARITY)] if is_far else []
        # In a bare room the object can drag a chain along, so a chain must beat the direct alignment.
        for alignment in (direct.result(), *chained):
            self._keep_if_better(*alignment, SIMILARITY)
        if self.drift > KEYSTONE_DRIFT:
            self._keep_if_better(*_aligned(samples, self.homographies, PROJECTIVE), PROJECTIVE)

    def _keep_if_better(self, panorama: Panorama, homographies: np.ndarray, misfit: float, freedom: int) -> None:
        drift = _drift(homographies, self._size)
        if drift > LEAST_DRIFT and misfit < MISFIT_LEFT[freedom] * self._misfit:
            self.panorama, self.homographies, self.drift, self._misfit = panorama, homographies, drift, misfit

    def homography(self, frame: np.ndarray, progress: float) -> np.ndarray:
        """The homography of a frame that lies at `progress`, from 0 to 1, through the video."""
        places, entries = np.linspace(0, 1, len(self.homographies)), self.homographies.reshape(-1, 9).T
        between = np.reshape([np.interp(progress, places, entry) for entry in entries], (3, 3))
        return self.panorama.align(frame, between)


def find_shake(frames: np.ndarray, reference: np.ndarray | None) -> np.ndarray | None:
    """The homographies (T, 3, 3) of a short video, or None if its camera stands still."""
    samples = frames[spread(len(frames), SHORT_VIDEO_SAMPLES)]
    if np.median(cv2.absdiff(samples[0], samples[-1])) == 0:
        return None
    stabiliser = Stabiliser(samples)
    if not stabiliser.drift:
        return None
    homographies = np.array(list(map(stabiliser.homography, frames, np.linspace(0, 1, len(frames)), strict=True)))
    if reference is None:
        return homographies
    aligner = Aligner(reference.astype(np.float32))
    own = estimate_background(np.array(list(map(warp, frames, homographies, strict=True))))
    offset = aligner.align(own)
    same_place = aligner.misfit(own, offset) < np.mean(list(map(Aligner(own).misfit, samples)))
    return homographies @ offset if same_place else homographies


def steady(
    frames: np.ndarray, masks: np.ndarray | None = None, reference: np.ndarray | None = None, may_shake: bool = True
) -> tuple[np.ndarray, np.ndarray | None]:
    """Videos (N, T, H, W, 3) and their masks (N, T, H, W) without changes of light or camera shake.

    A shaken video is put where a `reference` picture is, if that shows the same place.
    """
    frames, masks = frames.copy(), None if masks is None else masks.copy()
    for index, video in enumerate(frames):
        video[:] = correct_exposure(video)
        homographies = find_shake(video, reference) if may_shake else None
        for row, homography in enumerate([] if homographies is None else homographies):
            video[row] = warp(video[row], homography, cv2.INTER_CUBIC)
            if masks is not None:
                masks[index, row] = warp(masks[index, row], homography, cv2.INTER_NEAREST)
    return frames, masks
