"""Every moving object's track in a clip, with no equation."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from harness.fitting.stretch import extent_of, travel_of
from harness.motion.candidates import ranked
from harness.motion.clip import StabilisedClip
from harness.motion.extend import extend
from harness.motion.refine import MOST_LOCATED, locate_candidate
from harness.vision.blobs import CORNER, MASKED
from harness.vision.candidate import Candidate
from harness.vision.contacts import untangled
from harness.vision.linking import AREA, SHORTEST_TRAIL
from harness.vision.location import Location

MOST_OBJECTS = 6  # each takes a pass through the clip
LEAST_PROMISE = 0.08  # of the clearest object's: what has less is a reflection, a fidget or noise
STEADY_AREA = 0.3  # the log of a ratio: a blob whose area differs more from the usual is cut, or merged with another
LONGEST_STEP = 3  # frames between the blobs of one clear run
LEAST_STEADY = 0.45  # of a trail's length: a chain of specks or a flickering edge makes less steady progress
RIGID = 0.03  # of their path: neighbours whose offset changes by less are parts of one object
RESTING_STEP = 0.5  # pixels a frame: noise moves an object at rest by less


@dataclass(frozen=True, eq=False)
class ObjectTrack:
    """An object's `location` at `rows` (T,) of a clip, in the pixels of its stabilised picture."""

    rows: np.ndarray
    location: Location

    def holds(self, rows: np.ndarray, positions: np.ndarray, size: np.ndarray) -> bool:
        """Whether something of `size` is, for most of its way, a part of this object or has it as a part."""
        _, mine, theirs = np.intersect1d(self.rows, rows, return_indices=True)
        offsets, extent = self.location.positions[mine] - positions[theirs], self.location.extent
        near = (np.abs(offsets) < 0.6 * np.maximum(extent, size) + 2).all(axis=1)
        beside = (np.abs(offsets) < extent + size).all(axis=1)
        if beside.sum() >= SHORTEST_TRAIL and extent_of(offsets[beside]) < RIGID * extent_of(positions[theirs][beside]):
            near = beside
        return bool(near.sum() > np.isfinite(positions[:, 0]).sum() / 2)


def _steady_travel(clip: StabilisedClip, rows: np.ndarray, positions: np.ndarray) -> float:
    """How far a path (T, 2) leads, in pixels; 0 if it mostly jumps about."""
    seen = np.isfinite(positions[:, 0])
    if seen.sum() < SHORTEST_TRAIL:
        return 0.0
    progress = np.diff(travel_of(clip.times[rows[seen]], positions[seen]))
    # The longest step is left out, since a single jump is no motion.
    travel = progress.sum() - progress.max()
    steps = np.linalg.norm(np.diff(positions[seen], axis=0), axis=-1)
    return travel if travel > LEAST_STEADY * steps[steps > RESTING_STEP].sum() else 0.0


def _clearest_run(clip: StabilisedClip, candidate: Candidate) -> Candidate:
    """The part of a candidate with the most travel in which its blob moves smoothly and keeps its usual area."""
    travel, areas = travel_of(clip.times[candidate.rows], candidate.positions), candidate.blobs[:, AREA]
    usual = np.median(areas[np.searchsorted(travel, np.linspace(0.1, 0.9, 17) * travel[-1])])
    velocities = np.diff(candidate.positions, axis=0) / np.diff(candidate.rows)[:, None]
    jerks = np.pad(np.linalg.norm(np.diff(velocities, axis=0), axis=1), 1, "edge")
    smooth = jerks < 3 * np.median(jerks) + candidate.uncertainty
    moving = (travel > 0.02 * travel[-1]) & (travel < 0.98 * travel[-1])
    points = np.flatnonzero(smooth & moving & (np.abs(np.log(areas / usual)) < STEADY_AREA))
    runs = np.split(points, 1 + np.flatnonzero(np.diff(candidate.rows[points]) > LONGEST_STEP * clip.searched.step))
    runs = [run for run in runs if len(run) >= SHORTEST_TRAIL]
    return candidate[max(runs, key=lambda run: np.ptp(travel[run]))] if runs else candidate


def _track(clip: StabilisedClip, seed: Candidate) -> ObjectTrack:
    """The track of a seed's object in every row in which it can be followed."""
    whole = extend(clip, seed)
    rows = np.arange(whole.rows[0], whole.rows[-1] + 1)
    # The rows beside those found are tried too, since the moment of contact is seldom longer.
    near = rows[ndimage.binary_dilation(np.isin(rows, whole.rows), iterations=clip.searched.step)]
    clear = seed.rows[: MOST_LOCATED // 2]
    positions, sizes = np.full((len(clip), 2), np.nan), np.full(len(clip), np.nan)
    # Every part of a long track is located together with the same clear rows, so that all share one centre.
    for part in np.array_split(near, 1 + len(near) // MOST_LOCATED):
        located = np.union1d(part, clear)
        poses = np.c_[whole.positions_at(located), np.zeros(len(located))]
        location = locate_candidate(clip, whole, located, poses, np.isin(located, clear))
        positions[located], sizes[located] = location.positions, location.sizes
    return ObjectTrack(rows, Location(positions[rows], sizes[rows], location.extent, location.is_round))


def _distinct(clip: StabilisedClip, tracks: list[ObjectTrack]) -> list[ObjectTrack]:
    """The tracks that really move. Of two on one object, the one that sweeps more of the picture is kept."""
    travel = {track: _steady_travel(clip, track.rows, track.location.positions) for track in tracks}
    kept: list[ObjectTrack] = []
    for track in sorted(tracks, key=lambda one: -travel[one] * one.location.extent.mean()):
        repeated = any(other.holds(track.rows, track.location.positions, track.location.extent) for other in kept)
        if (
            np.isfinite(track.location.position_noise)
            and not repeated
            and travel[track] > LEAST_PROMISE * max(travel.values())
        ):
            kept.append(track)
    return sorted(kept, key=lambda one: -travel[one])


def _untangled(clip: StabilisedClip, tracks: list[ObjectTrack]) -> list[ObjectTrack]:
    """The tracks, with any swap at a contact undone."""
    whole = []
    for track in tracks:
        positions, sizes = np.full((len(clip), 2), np.nan), np.full(len(clip), np.nan)
        positions[track.rows], sizes[track.rows] = track.location.positions, track.location.sizes
        whole.append(replace(track.location, positions=positions, sizes=sizes))
    mended = []
    for location in untangled(whole) if whole else []:
        first, last = np.flatnonzero(np.isfinite(location.positions[:, 0]))[[0, -1]]
        mended.append(ObjectTrack(np.arange(first, last + 1), location[first : last + 1]))
    return mended


def track_objects(clip: StabilisedClip, candidates: list[Candidate]) -> list[ObjectTrack]:
    """The tracks of the moving objects among the candidates that `gather` found, the farthest travelled first."""
    listed = ranked([one for one in candidates if _steady_travel(clip, one.rows, one.positions)], clip.times)
    promising = [candidate for promise, candidate in listed if promise >= LEAST_PROMISE * listed[0][0]]
    tracks: list[ObjectTrack] = []
    # A corner is only a point on a blob, and may slide off it, so it counts only if it starts on no known object.
    for candidate in sorted(promising, key=lambda one: one.kind == CORNER):
        seed = candidate if candidate.kind == MASKED else _clearest_run(clip, candidate)
        known = candidate[:1] if candidate.kind == CORNER else seed
        if len(tracks) < MOST_OBJECTS and not any(one.holds(known.rows, known.positions, known.size) for one in tracks):
            tracks.append(_track(clip, seed))
    return _untangled(clip, _distinct(clip, tracks))
