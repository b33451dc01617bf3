"""Join candidates from frame to frame into trails."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from harness.vision.blobs import CORNER, Blob
from harness.vision.images import grey

LONGEST_GAP = 6  # frames without a blob, after which a trail ends
SHORTEST_TRAIL = 5  # frames: shorter ones are noise
WORST_LINK = 2.0  # of miss and unlikeness together, each about 1 at the most that one object shows
MOST_CORNERS = 16  # followed at one time, a few for each large blob
LARGE_AREA = 150  # pixels: a smaller blob has no corners of its own
CORNER_SPACING = 8  # pixels, about half of the optical flow's window
FLOW_MARGIN = 64  # pixels: the optical flow's window is this wide in its coarsest picture
WORST_FLOW = 14  # grey levels of mean error, beyond which a corner has been covered
IDLE_FRAMES = 12  # in which a corner moves less than a pixel: it then belongs to the background
X, Y, WIDTH, HEIGHT, AREA, CONTRAST, SOLIDITY = range(7)
COLOUR = slice(7, 10)


@dataclass
class Trail:
    """One candidate through time: the clip's `rows` in which it was found, and its blob in each."""

    kind: int
    rows: list[int] = field(default_factory=list)
    blobs: list[Blob] = field(default_factory=list)

    def add(self, row: int, blob: Blob) -> Trail:
        self.rows.append(row)
        self.blobs.append(blob)
        return self

    def velocity(self) -> tuple[float, float]:
        """Pixels a row, at its end."""
        if len(self.rows) < 2:
            return 0.0, 0.0
        (before, now), rows = self.blobs[-2:], self.rows[-1] - self.rows[-2]
        return (now.x - before.x) / rows, (now.y - before.y) / rows


def unlikeness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How unlike blobs (..., 10) look; 1 is about as much as one object changes between frames."""
    colour = np.linalg.norm(first[..., COLOUR] - second[..., COLOUR], axis=-1)
    area, contrast = (np.abs(np.log((first[..., key] + 4) / (second[..., key] + 4))) for key in (AREA, CONTRAST))
    return area / 1.5 + contrast / 2 + colour / 100


class BlobLinker:
    """Gives each trail the blob that is nearest to where it was heading, and most like it."""

    def __init__(self, kind: int, longest_jump: float) -> None:
        self.kind, self.longest_jump = kind, longest_jump
        self.live: list[Trail] = []
        self.ended: list[Trail] = []

    def add(self, row: int, blobs: list[Blob]) -> None:
        taken = set()
        if self.live and blobs:
            cost = self._cost(row, np.array(blobs))
            for trail, blob in zip(*linear_sum_assignment(np.minimum(cost, WORST_LINK)), strict=True):
                if cost[trail, blob] < WORST_LINK:
                    self.live[trail].add(row, blobs[blob])
                    taken.add(blob)
        self.live += [Trail(self.kind).add(row, blob) for index, blob in enumerate(blobs) if index not in taken]
        lost = [row - trail.rows[-1] >= min(LONGEST_GAP, len(trail.rows)) for trail in self.live]
        self.ended += [t for t, gone in zip(self.live, lost, strict=True) if gone and len(t.rows) >= SHORTEST_TRAIL]
        self.live = [trail for trail, gone in zip(self.live, lost, strict=True) if not gone]

    def _cost(self, row: int, blobs: np.ndarray) -> np.ndarray:
        last = np.array([trail.blobs[-1] for trail in self.live])
        gap = row - np.array([trail.rows[-1] for trail in self.live])
        move = np.array([trail.velocity() for trail in self.live]) * gap[:, None]
        young = np.array([len(trail.rows) == 1 for trail in self.live])
        # An impact turns the velocity round, so the gate is as wide as twice the move.
        gate = 3 + np.sqrt(last[:, AREA]) + 2 * np.linalg.norm(move, axis=-1) + young * self.longest_jump
        miss = np.linalg.norm(blobs[:, :2] - (last[:, :2] + move)[:, None], axis=-1) / gate[:, None]
        cost = miss + unlikeness(last[:, None], blobs) + (0.05 * gap + 0.4 * young)[:, None]
        return np.where(miss < 1.2, cost, np.inf)


def _flow(before: np.ndarray, after: np.ndarray, points: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, ...]:
    """Where points (N, 2) have gone, whether each was found, and its error. Only the pixels near them are looked at."""
    left, top, width, height = cv2.boundingRect(np.r_[points, guess])
    corner = np.clip([left - FLOW_MARGIN, top - FLOW_MARGIN], 0, np.array(after.shape[1::-1]) - 1)
    right, bottom = np.maximum([left + width, top + height], 0) + FLOW_MARGIN
    pictures = (grey(frame[corner[1] : bottom, corner[0] : right]) for frame in (before, after))
    places = ((one - corner).astype(np.float32) for one in (points, guess))
    options = {"winSize": (15, 15), "maxLevel": 2, "flags": cv2.OPTFLOW_USE_INITIAL_FLOW}
    found, ok, error = cv2.calcOpticalFlowPyrLK(*pictures, *places, **options)
    return found + corner, ok, error


class CornerLinker:
    """Follows corners on large blobs by optical flow. That needs no view of the background behind the object."""

    def __init__(self) -> None:
        self.live: list[Trail] = []
        self.ended: list[Trail] = []
        self._before = np.empty(0)
        self._calls = 0

    def add(self, row: int, frame: np.ndarray, changed: np.ndarray, blobs: list[Blob]) -> None:
        if self.live:
            self._follow(row, frame)
        if self._calls % 4 == 0:
            for blob in sorted(blobs, key=lambda blob: -blob.area)[:2]:
                if blob.area > LARGE_AREA and len(self.live) < MOST_CORNERS:
                    self._seed(row, frame, changed, blob)
        self._before, self._calls = frame, self._calls + 1

    def _points(self) -> np.ndarray:
        return np.array([trail.blobs[-1][:2] for trail in self.live], np.float32).reshape(-1, 2) - 0.5

    def _follow(self, row: int, frame: np.ndarray) -> None:
        points = self._points()
        guess = points + np.array([np.multiply(t.velocity(), row - t.rows[-1]) for t in self.live], np.float32)
        found, ok, error = _flow(self._before, frame, points, guess)
        live = []
        for trail, (x, y), good in zip(self.live, found + 0.5, ((ok > 0) & (error < WORST_FLOW)).ravel(), strict=True):
            recent = trail.blobs[-IDLE_FRAMES:]
            idle = len(recent) == IDLE_FRAMES and all(math.dist(blob[:2], (x, y)) < 1 for blob in recent)
            if good and not idle:
                live.append(trail.add(row, trail.blobs[-1]._replace(x=float(x), y=float(y))))
            elif len(trail.rows) >= SHORTEST_TRAIL:
                self.ended.append(trail)
        self.live = live

    def _seed(self, row: int, frame: np.ndarray, changed: np.ndarray, blob: Blob) -> None:
        left, top = max(0, int(blob.x - blob.width / 2) - 2), max(0, int(blob.y - blob.height / 2) - 2)
        box = np.s_[top : top + int(blob.height) + 4, left : left + int(blob.width) + 4]
        corners = cv2.goodFeaturesToTrack(grey(frame[box]), 4, 0.2, CORNER_SPACING, mask=changed[box], blockSize=5)
        for corner in [] if corners is None else corners.reshape(-1, 2) + np.array([left, top]):
            if not (np.linalg.norm(self._points() - corner, axis=-1) < CORNER_SPACING).any():
                self.live.append(Trail(CORNER).add(row, blob._replace(x=corner[0] + 0.5, y=corner[1] + 0.5)))
