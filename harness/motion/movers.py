"""Everything that moves in a recording. It is gathered once, on a repaired clock, whichever systems are tried."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from harness.errors import Refusal
from harness.fitting.stretch import FEWEST_FREE_POINTS, Stretch, extent_of, find_stretch, find_stretches, travel_of
from harness.motion.calibration import Calibration, calibrate
from harness.motion.candidates import gather, shortlist
from harness.motion.clip import StabilisedClip
from harness.motion.clock import ClockRepair
from harness.motion.extend import extend_stretch
from harness.motion.footage import Footage
from harness.motion.lost import lost
from harness.motion.objects import ObjectTrack, track_objects
from harness.motion.options import Options
from harness.motion.refine import MOST_LOCATED, locate_candidate, locate_stretch
from harness.physics.system import System
from harness.video.clip import Clip
from harness.vision.blobs import CORNER
from harness.vision.candidate import Candidate
from harness.vision.location import Location

CONTENDING = 0.3  # of the best merit: a system with less explains too little of a candidate to be its system
WORTH_NAMING = 0.2  # of the measured object's merit: another object with less is not what the user meant
CLEARLY_BETTER = 1.2  # times the merit: two trails of one object differ by less through their noise alone
FREE_SHARE = 0.4  # of its own travel: another object is searched only for a free motion that is this long
RIGID = 0.15  # of their path: two trails whose offset changes by less lie on one object


class Movers:
    """The trails of a `clip`, and how the one-object `systems` fit them."""

    def __init__(self, clip: Clip, options: Options, systems: Sequence[System]) -> None:
        self.clip, self.options = StabilisedClip(clip), options
        self.systems = [system for system in systems if system.objects == 1]
        self.masks = options.mask_source(clip.recording.path)
        self.candidates = gather(self.clip, self.masks)
        self.listed = shortlist(
            self.candidates, self.clip, None if options.point is None else options.point / clip.zoom
        )
        self._located: dict[str, tuple[np.ndarray, Location]] = {}

    @cached_property
    def calibration(self) -> Calibration:
        return calibrate(self.clip, self.options)

    @cached_property
    def tracks(self) -> list[ObjectTrack]:
        return track_objects(self.clip, self.candidates)

    @property
    def wanted_tracks(self) -> list[ObjectTrack]:
        """The tracks that pass the user's point, or all of them if there is none."""
        if self.options.point is None:
            return self.tracks
        passing = [(one.rows, one.positions, one.size) for _, one in self.listed]
        return [track for track in self.tracks if any(track.holds(*one) for one in passing)]

    def _stretches(self, candidate: Candidate, to_beat: float) -> list[tuple[System, Stretch]]:
        """The systems that contend for a candidate, each with its stretch, in falling order of merit."""
        stretches = find_stretches(self.systems, self.clip.times[candidate.rows], candidate.positions, to_beat)
        # A lone system keeps a stretch that is no evidence of it, so that its refusal can say why.
        found = [
            (system, stretch)
            for system, stretch in zip(self.systems, stretches, strict=True)
            if stretch and (len(self.systems) == 1 or stretch.is_evidence)
        ]
        best = max((stretch.merit for _, stretch in found), default=0.0)
        return sorted((one for one in found if one[1].merit >= CONTENDING * best), key=lambda one: -one[1].merit)

    @cached_property
    def best_trail(self) -> tuple[Candidate, list[tuple[System, Stretch]]]:
        """The candidate with the best stretch of free motion, and the systems that contend for it, if any do."""
        best, best_merit = (self.listed[0][1], list[tuple[System, Stretch]]()), 0.0
        for promise, candidate in self.listed:
            if promise <= best_merit:
                break
            to_beat = best_merit / candidate.plausibility
            if best[1] and _one_object(candidate, best[0]):
                # Another trail of this object, such as its highlight, counts only if it fits clearly better.
                stretch = find_stretch(best[1][0][0], self.clip.times[candidate.rows], candidate.positions, to_beat)
                if stretch is None or stretch.merit <= CLEARLY_BETTER * to_beat:
                    continue
            found = self._stretches(candidate, to_beat)
            if found and (merit := found[0][1].merit * candidate.plausibility) > best_merit:
                best, best_merit = (candidate, found), merit
        return best

    @cached_property
    def leading(self) -> tuple[Candidate, list[tuple[System, Stretch]]]:
        """The `best_trail`, carried on by the object's picture where its blob was lost."""
        candidate, found = self.best_trail
        if not found:
            return candidate, found
        extended, stretch = extend_stretch(found[0][0], self.clip, candidate, found[0][1], self.candidates)
        if extended is candidate:
            return candidate, found
        return extended, self._stretches(extended, 0.0) if len(self.systems) > 1 else [(found[0][0], stretch)]

    def locate_leader(self, system: System, stretch: Stretch) -> tuple[np.ndarray, Location]:
        """The rows around a system's stretch of the leading candidate, and the object's location in them."""
        if system.name not in self._located:
            self._located[system.name] = locate_stretch(self.clip, self.leading[0], stretch)
        return self._located[system.name]

    def others(self, merit: float) -> list[Candidate]:
        """The candidates that move while the leading one does, apart from it, and might reach a share of a `merit`."""
        promising = (one for promise, one in self.listed if promise >= WORTH_NAMING * merit and one.kind != CORNER)
        return [
            one for one in promising if _seen_together(one, self.leading[0]) and not _one_object(one, self.leading[0])
        ]

    def point_of_another(self, system: System, measured: Stretch) -> np.ndarray | None:
        """A point (2,), in full-size pixels, that picks a second object which moves as the system does meanwhile."""
        least_merit = WORTH_NAMING * measured.merit
        for other in self.others(measured.merit):
            times = self.clip.times[other.rows]
            least_travel = FREE_SHARE * travel_of(times, other.positions)[-1]
            stretch = find_stretch(system, times, other.positions, least_merit, least_travel)
            if stretch is None or not stretch.is_evidence or stretch.merit * other.plausibility < least_merit:
                continue
            if _moves_apart(other[stretch.points], times[stretch.points], measured):
                points = other.positions[stretch.points]
                return points[cdist(points, self.leading[0].positions).min(axis=1).argmax()] * self.clip.zoom
        return None


def _moves_apart(other: Candidate, times: np.ndarray, measured: Stretch) -> bool:
    """Whether a trail, seen at `times`, is mostly away from the measured object while that moves freely.

    The fitted path stands for that object, since its own trail may have slipped off it for a while.
    """
    meanwhile = (times >= measured.times[0]) & (times <= measured.times[1])
    if not meanwhile.any():
        return False
    path = measured.system.points(measured.scene, times[meanwhile] - measured.start)
    return bool(np.median(np.linalg.norm(other.positions[meanwhile] - path, axis=1)) > other.size.max())


def _seen_together(first: Candidate, second: Candidate) -> bool:
    return len(np.intersect1d(first.rows, second.rows)) >= FEWEST_FREE_POINTS


def _one_object(first: Candidate, second: Candidate) -> bool:
    """Whether two candidates mostly overlap, or else keep their offset as the parts of one object do."""
    if not _seen_together(first, second):
        return False
    mine, theirs = (blobs[:, :2] for blobs in first.beside(second))
    offsets = mine - theirs
    overlap = (np.abs(offsets) < (first.size + second.size) / 2).all(axis=1)
    change = np.linalg.norm(np.subtract(*np.quantile(offsets, [0.9, 0.1], axis=0)))
    return bool(overlap.mean() > 0.5 or change < RIGID * extent_of(theirs))


def _checked(movers: Movers) -> Movers:
    if not movers.listed:
        clip = movers.clip
        raise Refusal(f"{clip.recording.path}: nothing moves through --point.") if movers.candidates else lost(clip)
    return movers


def _located_trail(movers: Movers) -> tuple[np.ndarray, np.ndarray]:
    """Rows (T,) around the best trail and its object's close positions (T, 2), where possible those that a fit uses."""
    candidate, found = movers.best_trail
    if found:
        rows, location = movers.locate_leader(*movers.leading[1][0])
        return rows, location.positions
    for track in [] if movers.systems else movers.tracks:
        if track.holds(candidate.rows, candidate.positions, candidate.size):
            return track.rows, track.location.positions
    poses, clear = np.c_[candidate.positions, np.zeros(len(candidate.rows))], np.ones(len(candidate.rows), bool)
    return candidate.rows, locate_candidate(movers.clip, candidate, candidate.rows, poses, clear).positions


def _clock_witness(movers: Movers) -> tuple[np.ndarray, np.ndarray, System | None, Stretch | None]:
    """The rows (T,) and positions (T, 2) by which to judge the clock, with their best system and its stretch.

    A blob's centre can be off by a frame's motion, so the object is located closely unless its trail is very long.
    """
    candidate, found = movers.best_trail
    system, stretch = found[0] if found else (movers.systems[0] if len(movers.systems) == 1 else None, None)
    if len(candidate.rows) > MOST_LOCATED:
        return candidate.rows, candidate.positions, system, stretch
    rows, positions = _located_trail(movers)
    seen = np.isfinite(positions[:, 0]) & np.isin(rows, candidate.rows)
    rows, positions = rows[seen], positions[seen]
    stretch = None if system is None else find_stretch(system, movers.clip.times[rows], positions)
    return rows, positions, system, stretch


def find_movers(footage: Footage, options: Options, systems: Sequence[System] = ()) -> Movers:
    """What moves in a recording. The best fit of any of the `systems` helps to repair its clock."""
    path, count = footage.clip.recording.path, len(footage.clip)
    if count < FEWEST_FREE_POINTS:
        raise Refusal(f"{path}: {count} frames are too few; a fit needs at least {FEWEST_FREE_POINTS}.")
    clock = ClockRepair(footage)
    movers = _checked(Movers(clock.clip, options, systems))
    repaired = clock.from_motion(*_clock_witness(movers))
    return movers if repaired is None else _checked(Movers(repaired, options, systems))
