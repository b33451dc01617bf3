"""Extend a candidate through the frames in which its blob is lost, at rest, or merged with another."""

from collections.abc import Iterator

import numpy as np

from harness.fitting.stretch import Stretch, find_stretch, travel_of
from harness.motion.clip import StabilisedClip
from harness.physics.system import System
from harness.video.mosaic import spread
from harness.vision.blobs import CORNER, MASKED
from harness.vision.candidate import SAME_LOOK, Candidate
from harness.vision.linking import unlikeness
from harness.vision.patches import Patches
from harness.vision.template import VIEWS, match_template, place
from harness.vision.tracker import Tracker

LARGEST_BOX = 56  # pixels: the tracker needs a coarser picture than the locator does
CLEAR_GAIN = 1.15  # times the travel: less is not worth a second search for the free motion
FORESIGHT = 2  # times its own length: how far before and after a stretch its fit still says where to look
FEWEST_ON_PATH = 3  # blobs of one trail: with fewer, it only crosses the fitted path by chance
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


def _on_path(candidate: Candidate, path: np.ndarray, tolerance: float) -> Candidate:
    """The candidate's blobs within `tolerance` pixels of a path, which has a position for each row of the clip."""
    return candidate[np.linalg.norm(candidate.positions - path[candidate.rows], axis=-1) < tolerance]


def _along_fit(clip: StabilisedClip, free: Candidate, stretch: Stretch, others: list[Candidate]) -> Candidate:
    """The `free` part of a candidate, with the like blobs of any other trails that lie where its fit leads.

    Among clutter a trail strays to another thing now and then, and the object goes on in a new trail.
    """
    reach = FORESIGHT * np.ptp(free.rows)
    searched = np.array(clip.searched)
    ahead = searched[(searched >= free.rows[0] - reach) & (searched <= free.rows[-1] + reach)]
    path = np.full((len(clip), 2), np.inf)
    path[ahead] = stretch.system.points(stretch.scene, clip.times[ahead] - stretch.start)
    alike = [one for one in others if one.kind == free.kind and unlikeness(one.usual, free.usual) < SAME_LOOK]
    parts = [_on_path(one, path, stretch.tolerance) for one in [free, *alike]]
    parts = [parts[0], *(part for part in parts[1:] if len(part.rows) >= FEWEST_ON_PATH)]
    rows, blobs = np.concatenate([part.rows for part in parts]), np.concatenate([part.blobs for part in parts])
    by_miss = np.argsort(np.linalg.norm(blobs[:, :2] - path[rows], axis=-1))
    rows, nearest = np.unique(rows[by_miss], return_index=True)
    return Candidate(free.kind, rows, blobs[by_miss[nearest]])


def _longer(
    system: System, clip: StabilisedClip, candidate: Candidate, stretch: Stretch, extended: Candidate
) -> tuple[Candidate, Stretch]:
    """The `extended` candidate and its free motion if those are clearly better, or else the first ones."""
    before, after = (travel_of(clip.times[one.rows], one.positions)[-1] for one in (candidate, extended))
    if after < CLEAR_GAIN * before:
        return candidate, stretch
    longer = find_stretch(system, clip.times[extended.rows], extended.positions, stretch.merit)
    return (extended, longer) if longer and longer.merit > stretch.merit else (candidate, stretch)


def extend_stretch(
    system: System, clip: StabilisedClip, candidate: Candidate, stretch: Stretch, others: list[Candidate]
) -> tuple[Candidate, Stretch]:
    """The candidate and its free motion, both made longer where other trails, or the object's picture, lead farther."""
    if candidate.kind != CORNER:
        joined = _along_fit(clip, candidate[stretch.points], stretch, others)
        candidate, stretch = _longer(system, clip, candidate, stretch, joined)
    if np.ptp(candidate.rows[stretch.points]) * CLEAR_GAIN > len(clip):
        return candidate, stretch
    return _longer(system, clip, candidate, stretch, extend(clip, candidate[stretch.points]))
