"""Follow an object from frame to frame by its own picture, where no blob shows it alone."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from harness.vision.exposure import channel_gains, with_gains
from harness.vision.images import distance
from harness.vision.patches import pixel_centres, window
from harness.vision.template import SMOOTHING, WORST_MATCH, Match, views_at

CLOSE_MATCH = 2.5  # times the usual cost: such a match is the object, even where the background holds it too
LEAST_COST = 0.04  # of the object's contrast: frames at rest match better, but say nothing of those in motion
DETOUR_COST = 0.4  # of the object's contrast, for a match at the end of the search: the nearer of two alike wins
RESTING_COST = 0.08  # of the object's contrast: a match this close needs no other evidence
MOST_EVIDENCE = 2.0  # times the object's contrast: what differs more from the background is no likelier to be it
EVIDENCE_WEIGHT = 0.5  # of a difference from the background, against one from the template
LEAD = 0.7  # of the last move: the object is expected short of it, since an impact may stop it
LOCAL_LOOK = 0.6  # of the picture looked for: its view from the nearest known place, since light varies by place
LONGEST_LOSS = 8  # frames without a match, after which the object has gone
LONGEST_REACH = 60  # pixels of a patch: searching farther finds chance matches, and is slow


class Tracker:
    """Looks for the template of a match in whole frames, which have this `background`."""

    def __init__(self, match: Match, background: np.ndarray) -> None:
        self.template, self.step, self.background = match.template, match.patches.step, background
        self._weights, self._contrast = match.template.weights / match.template.weights.sum(), match.contrast
        self._views = views_at(match.patches.pictures, match.placements, match.template.half)
        self._places = match.patches.to_picture(match.placements[:, :, 2])
        self._usual = max(match.cost, LEAST_COST * match.contrast)

    def _find(self, frame: np.ndarray, expected: np.ndarray, reach: int) -> np.ndarray | None:
        """The position (2,) within `reach` patch pixels that the template explains best, against the background."""
        size = 2 * (self.template.half + reach) + 1
        corner = np.round(expected - self.step * size / 2)
        view, behind = (
            cv2.GaussianBlur(window(picture, corner, size, self.step), (0, 0), SMOOTHING)
            for picture in (frame, self.background)
        )
        nearest = self._views[distance(self._places, expected).argmin()]
        costs = self.template.costs(view[None], (1 - LOCAL_LOOK) * self.template.picture + LOCAL_LOOK * nearest)[0]
        change = distance(view, with_gains(behind, channel_gains(frame, self.background))) ** 2
        evidence = np.minimum(cv2.matchTemplate(change, self._weights, cv2.TM_CCORR), MOST_EVIDENCE * self._contrast)
        # An object at rest may be a part of the background, and so differ from it nowhere.
        evidence[costs < RESTING_COST * self._contrast] = self._contrast
        offsets = pixel_centres(np.full(2, 2 * reach + 1)) - reach - 0.5
        detours = DETOUR_COST * self._contrast * (distance(offsets, np.zeros(2)) / reach) ** 2
        best = np.unravel_index((costs - EVIDENCE_WEIGHT * evidence + detours).argmin(), costs.shape)
        if costs[best] > np.clip(evidence[best], CLOSE_MATCH * self._usual, WORST_MATCH * self._usual):
            return None
        position = corner + self.step * (size / 2 + offsets[best])
        return position if ((position > 0) & (position < frame.shape[1::-1])).all() else None

    def follow(self, frames: Iterable[np.ndarray], position: np.ndarray, velocity: np.ndarray) -> Iterator[np.ndarray]:
        """The position in each further frame, NaN where the object is hidden, until it has gone."""
        lost = 0
        for frame in frames:
            move = (lost + 1) * velocity
            # An impact may stop the object or turn it round, so the search covers more than the whole move.
            reach = int(min(self.template.half.min() + 1.5 * np.linalg.norm(move) / self.step, LONGEST_REACH))
            found = self._find(frame, position + LEAD * move, reach)
            if found is not None:
                position, velocity, lost = found, (found - position) / (lost + 1), 0
            elif (lost := lost + 1) > LONGEST_LOSS:
                return
            yield np.full(2, np.nan) if found is None else found
