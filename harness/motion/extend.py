"""Extend a candidate through the frames in which its blob is lost, at rest, or merged with another."""

from collections.abc import Iterator

import numpy as np

from harness.fitting.stretch import Stretch, find_stretch, travel_of
from harness.motion.clip import StabilisedClip
from harness.physics.system import System
from harness.video.mosaic import spread
from harness.vision.blobs import MASKED
from harness.vision.candidate import Candidate
from harness.vision.patches import Patches
from harness.vision.template import VIEWS, match_template, place
from harness.vision.tracker import Tracker

LARGEST_BOX = 56  # pixels: the tracker needs a coarser picture than the locator does
CLEAR_GAIN = 1.15  # times the travel: less is not worth a second search for the free motion
CHUNK = 48  # frames held at one time to go through a clip backwards


def _frames(clip: StabilisedClip, rows: np.ndarray) -> Iterator[np.ndarray]:
    """The wide frames at rows that rise or fall."""
    if len(rows) < 2 or rows[0] < rows[1]:
        yield from clip.read_wide(rows)
        return
    for first in range(0, len(rows), CHUNK):
        yield from reversed(list(clip.read_wide(rows[first : first + CHUNK][::-1])))


def _tracker(clip: StabilisedClip, seed: Candidate) -> Tracker | None:
    """A tracker for the seed's object, or None if that is too faint."""
    some = seed[spread(len(seed.rows), VIEWS)]
    centres, clear = some.positions + clip.origin, np.ones(len(some.rows), bool)
    box = seed.largest_size + 2 * seed.uncertainty
    patches = Patches.cut(clip.read_wide(some.rows), clip.panorama, centres, clear, box, LARGEST_BOX)
    placements = place(patches.from_picture(centres), np.zeros(len(centres)))
    match = match_template(patches, placements, seed.largest_size / patches.step, seed.uncertainty / patches.step)
    return None if match is None else Tracker(match, clip.panorama)


def _beyond(clip: StabilisedClip, tracker: Tracker, seed: Candidate, rows: np.ndarray) -> Candidate:
    """The object at the `rows` that come after the seed's last, in their order, as far as it can be followed."""
    velocity = np.diff(seed.positions[-2:], axis=0)[0] * clip.searched.step / np.ptp(seed.rows[-2:])
    found = np.reshape(list(tracker.follow(_frames(clip, rows), seed.positions[-1] + clip.origin, velocity)), (-1, 2))
    blobs = np.c_[found - clip.origin, np.tile(seed.usual[2:], (len(found), 1))]
    return Candidate(seed.kind, rows[: len(found)], blobs)[np.isfinite(found[:, 0])]


def extend(clip: StabilisedClip, seed: Candidate) -> Candidate:
    """The candidate, followed by its picture before and after its own rows, in which it should be seen alone."""
    tracker, searched = None if seed.kind == MASKED else _tracker(clip, seed), np.array(clip.searched)
    if tracker is None:
        return seed
    before = _beyond(clip, tracker, seed[::-1], searched[searched < seed.rows[0]][::-1])[::-1]
    after = _beyond(clip, tracker, seed, searched[searched > seed.rows[-1]])
    return Candidate(seed.kind, np.r_[before.rows, seed.rows, after.rows], np.r_[before.blobs, seed.blobs, after.blobs])


def extend_stretch(
    system: System, clip: StabilisedClip, candidate: Candidate, stretch: Stretch
) -> tuple[Candidate, Stretch]:
    """The candidate and its free motion, both made longer if the object's picture leads farther than its blob did."""
    if np.ptp(candidate.rows[stretch.points]) * CLEAR_GAIN > len(clip):
        return candidate, stretch
    extended = extend(clip, candidate[stretch.points])
    before, after = (travel_of(clip.times[one.rows], one.positions)[-1] for one in (candidate, extended))
    if after < CLEAR_GAIN * before:
        return candidate, stretch
    longer = find_stretch(system, clip.times[extended.rows], extended.positions, stretch.merit)
    return (extended, longer) if longer and longer.merit > stretch.merit else (candidate, stretch)
