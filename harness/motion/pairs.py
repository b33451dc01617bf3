"""Find the two objects of a clip that move as those of a system do."""

import itertools

import numpy as np

from harness.fitting.stretch import FEWEST_FREE_POINTS, find_stretch
from harness.motion.final_fit import Sighting
from harness.motion.movers import Movers
from harness.motion.objects import ObjectTrack
from harness.motion.refine import MOST_LOCATED
from harness.physics.camera import Pinhole
from harness.physics.system import System

MOST_PAIRED = 4
"""The objects that are tried. Two of them may be hands."""


def _sighting(
    system: System, pair: tuple[ObjectTrack, ObjectTrack], movers: Movers, least_travel: float
) -> Sighting | None:
    """The pair with its best stretch, if it has one."""
    rows = np.intersect1d(pair[0].rows, pair[1].rows)
    rows = rows[:: 1 + len(rows) // (2 * MOST_LOCATED)]
    locations = [track.location[np.isin(track.rows, rows)] for track in pair]
    points = np.hstack([location.positions for location in locations])
    seen = np.isfinite(points).all(axis=1)
    if seen.sum() < FEWEST_FREE_POINTS or not system.measuring.may_fit(points[seen]):
        return None
    # Perspective changes the distance between two objects so much that even the search needs a camera.
    view = Pinhole(system, movers.calibration.camera)
    stretch = find_stretch(view, movers.clip.times[rows[seen]], points[seen], least_travel=least_travel)
    return Sighting(system, stretch, rows, locations) if stretch and stretch.is_evidence else None


def find_pair(system: System, movers: Movers, least_travel: float = 0.0) -> Sighting | None:
    """The two objects with the best stretch of free motion. One of them passes the user's point, if there is one.

    A stretch of fewer than `least_travel` pixels may be overlooked.
    """
    pairs, wanted = itertools.combinations(movers.tracks[:MOST_PAIRED], 2), set(movers.wanted_tracks)
    found = (_sighting(system, pair, movers, least_travel) for pair in pairs if wanted.intersection(pair))
    return max(filter(None, found), key=lambda sighting: sighting.stretch.merit, default=None)
