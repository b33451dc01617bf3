"""A trail that may be an object, and how it relates to other trails."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.vision.blobs import CORNER, THICK, UNSHADOWED
from harness.vision.linking import AREA, CONTRAST, HEIGHT, LONGEST_GAP, SHORTEST_TRAIL, SOLIDITY, WIDTH, unlikeness

SHADOWY, SOLID = 0.1, 0.3  # solidity: most shadows have less than the first, and few have more than the second
CLEAR_CONTRAST = 60  # grey levels: a fainter blob is less likely to be what the user filmed
SIZE_MARGIN, CORNER_MARGIN = 1.4, 2.0  # times a blob's size: it may be only a part of the object
BLOB_ERROR = 0.3  # of a blob's size: a shadow or a hand pulls its centre by up to this
SAME_LOOK = 0.7  # of unlikeness: the most between two trails of one object
THROUGHOUT = 0.9  # of a trail's frames: two trails that agree in more differ only by stray blobs
MOSTLY_SHADOW = 0.6  # of a blob's area: if less is left once shadows are taken out, they pull its centre
PROJECTION_ERROR = 0.2  # of a shadow's own spread: how far its path is from a flat projection of its object's


@dataclass(frozen=True, eq=False)
class Candidate:
    """A trail as arrays: the clip's `rows` (T,) and its `blobs` (T, 10)."""

    kind: int
    rows: np.ndarray
    blobs: np.ndarray

    def __getitem__(self, points: np.ndarray | slice) -> Candidate:
        return Candidate(self.kind, self.rows[points], self.blobs[points])

    @property
    def positions(self) -> np.ndarray:
        return self.blobs[:, :2]

    def positions_at(self, rows: np.ndarray) -> np.ndarray:
        """Positions (N, 2) at any rows, on straight lines between those found."""
        return np.stack([np.interp(rows, self.rows, axis) for axis in self.positions.T], axis=-1)

    @cached_property
    def usual(self) -> np.ndarray:
        """The median blob (10,)."""
        return np.median(self.blobs, axis=0)

    @property
    def size(self) -> np.ndarray:
        return self.usual[[WIDTH, HEIGHT]]

    @property
    def largest_size(self) -> np.ndarray:
        """The width and height that the whole object may have."""
        return self.size * (CORNER_MARGIN if self.kind == CORNER else SIZE_MARGIN)

    @property
    def uncertainty(self) -> float:
        """How far, in pixels, a position may lie from the same place on the object."""
        return BLOB_ERROR * float(self.size.min())

    @property
    def plausibility(self) -> float:
        """Up to 1, and less for what is faint, looks like a shadow, or is only a corner of something."""
        solid = np.interp(self.usual[SOLIDITY], [SHADOWY, SOLID], [0.3, 1])
        clear = min(1.0, self.usual[CONTRAST] / CLEAR_CONTRAST) ** 0.4
        return float(solid * clear * (0.7 if self.kind == CORNER else 1.0))

    def beside(self, other: Candidate) -> tuple[np.ndarray, np.ndarray]:
        """The blobs of both candidates in the rows that they share."""
        _, mine, theirs = np.intersect1d(self.rows, other.rows, return_indices=True)
        return self.blobs[mine], other.blobs[theirs]

    def repeats(self, other: Candidate) -> bool:
        """Whether it is, nearly throughout, the same thing as `other`, found in another way."""
        mine, theirs = self.beside(other)
        apart = np.linalg.norm(mine[:, :2] - theirs[:, :2], axis=-1)
        return bool((apart < 1 + 0.25 * np.sqrt(theirs[:, AREA])).sum() > THROUGHOUT * len(self.rows))

    def is_shadow_of(self, other: Candidate) -> bool:
        """Whether it only dims the background, away from something more solid whose path it copies."""
        if self.usual[SOLIDITY] > SOLID or other.kind == CORNER:
            return False
        solidity, contrast, area = self.usual[[SOLIDITY, CONTRAST, AREA]]
        if not (other.usual[[SOLIDITY, CONTRAST, AREA]] > [1.8 * solidity, contrast / 2, area / 5]).all():
            return False
        mine, theirs = (blobs[:, :2] for blobs in self.beside(other))
        if len(mine) <= SHORTEST_TRAIL or np.ptp(mine, axis=0).max() < np.ptp(self.positions, axis=0).max() / 2:
            return False
        apart = (np.median(np.abs(mine - theirs), axis=0) > self.size / 2).any()
        mine, theirs = mine - mine.mean(axis=0), theirs - theirs.mean(axis=0)
        miss = np.linalg.norm(theirs @ np.linalg.lstsq(theirs, mine)[0] - mine)
        return bool(apart and miss < PROJECTION_ERROR * np.linalg.norm(mine))

    def is_shadowed(self, other: Candidate) -> bool:
        """Whether it is, nearly throughout, the much smaller `other` with a shadow that pulls its centre away."""
        if (self.kind, other.kind) != (THICK, UNSHADOWED) or other.usual[AREA] > MOSTLY_SHADOW * self.usual[AREA]:
            return False
        mine, theirs = self.beside(other)
        inside = (np.abs(mine[:, :2] - theirs[:, :2]) < self.size / 2).all(axis=-1)
        return bool(inside.sum() > THROUGHOUT * len(self.rows)) and not other.repeats(self)

    def passes(self, point: np.ndarray, slack: float) -> bool:
        """Whether the object comes within `slack` pixels of a point."""
        starts, steps = self.positions[:-1], np.diff(self.positions, axis=0)
        along = np.clip(((point - starts) * steps).sum(axis=-1) / ((steps**2).sum(axis=-1) + 1e-9), 0, 1)
        nearest = np.linalg.norm(starts + along[:, None] * steps - point, axis=-1).min()
        return bool(nearest < slack + 0.6 * self.size.max())

    def leads_to(self, other: Candidate) -> bool:
        """Whether `other` could be the same object, seen again soon after this trail ends."""
        gap = other.rows[0] - self.rows[-1]
        if not -2 <= gap <= max(2 * LONGEST_GAP, min(len(self.rows), len(other.rows))):
            return False
        steps = np.r_[np.diff(self.positions[-4:], axis=0), np.diff(other.positions[:4], axis=0)]
        reach = 1.5 * np.linalg.norm(steps, axis=-1).max() * max(gap, 1) + np.sqrt(self.blobs[-1, AREA])
        return bool(np.linalg.norm(other.positions[0] - self.positions[-1]) < reach)


def rejoined(candidate: Candidate, others: list[Candidate]) -> Candidate:
    """The candidate with the trails of the same look that come before and after it, as at an occlusion."""
    alike = [one for one in others if one.kind == candidate.kind and unlikeness(one.usual, candidate.usual) < SAME_LOOK]
    while candidate.kind != CORNER:
        joins = [one for one in alike if candidate.leads_to(one) or one.leads_to(candidate)]
        if not joins:
            break
        gaps = [max(one.rows[0] - candidate.rows[-1], candidate.rows[0] - one.rows[-1]) for one in joins]
        nearest = joins[np.argmin(gaps)]
        rows, first = np.unique(np.r_[candidate.rows, nearest.rows], return_index=True)
        candidate = Candidate(candidate.kind, rows, np.r_[candidate.blobs, nearest.blobs][first])
    return candidate
