"""From a recording to the free motion of a given system's objects."""

from dataclasses import replace

import numpy as np

from harness.errors import Refusal
from harness.fitting.checks import NoAnswer, check_cycles, check_motion
from harness.fitting.stretch import FEWEST_FREE_POINTS, Stretch, extent_of
from harness.motion.final_fit import Sighting, final_fit
from harness.motion.footage import Footage, read_footage
from harness.motion.lost import why_lost
from harness.motion.movers import Movers, find_movers
from harness.motion.options import Options
from harness.motion.pairs import find_pair
from harness.motion.tracked import TrackedMotion
from harness.physics.system import System
from harness.video.decode import Recording


def sight_leader(movers: Movers, system: System, stretch: Stretch) -> Sighting:
    """The leading candidate, located closely around a stretch."""
    rows, location = movers.locate_leader(system, stretch)
    return Sighting(system, stretch, rows, [location])


def explained_stretch(movers: Movers, rough: Stretch, motion: TrackedMotion) -> Stretch:
    """The leader's `rough` stretch, lengthened as far as the final `motion` goes.

    The rough fit has no camera and follows a blob, so perspective or a shadow may end it early.
    """
    rows = movers.leading[0].rows
    points = np.flatnonzero((rows >= motion.rows[0]) & (rows <= motion.rows[-1]))
    path = motion.fitted[:, 0]
    travel = float(np.linalg.norm(np.diff(path, axis=0), axis=-1).sum())
    if travel <= rough.travel or len(points) < FEWEST_FREE_POINTS:
        return rough
    start, end = movers.clip.times[motion.rows[[0, -1]]]
    fit = {"system": motion.system, "scene": motion.scene, "start": start}
    return replace(rough, **fit, points=points, travel=travel, extent=extent_of(path), times=(start, end))


def check_leader(movers: Movers, stretch: Stretch) -> None:
    candidate = movers.leading[0]
    check_motion(stretch, movers.clip.times[candidate.rows], candidate.positions)


def _typed(point: np.ndarray) -> str:
    return f"{point[0]:.0f},{point[1]:.0f}"


def with_note_on_objects(movers: Movers, motion: TrackedMotion, sighting: Sighting) -> TrackedMotion:
    """The motion, with a note that says which object is which if there are several."""
    starts = [_typed(pose[:2] * movers.clip.zoom) for pose in motion.poses(motion.rows[:1])[0]]
    if len(starts) > 1:
        return replace(motion, notes=[f"Object 1 starts at {starts[0]}, and object 2 at {starts[1]}."])
    if movers.options.point or (other := movers.point_of_another(sighting.system, sighting.stretch)) is None:
        return motion
    note = f"The object that starts at {starts[0]} was measured. To measure the other, give --point {_typed(other)}"
    return replace(motion, notes=[note])


def _sight(movers: Movers, system: System) -> Sighting:
    if system.objects > 1:
        if len(movers.tracks) < system.objects:
            raise NoAnswer(f"'{system.name}' has {system.objects} objects, but {len(movers.tracks)} can be followed")
        if pair := find_pair(system, movers):
            return pair
        raise NoAnswer(f"no two objects move as those of '{system.name}' do")
    if not (found := movers.leading[1]):
        raise NoAnswer(f"nothing moves as '{system.name}' does for {FEWEST_FREE_POINTS} frames or more")
    check_cycles(found[0][1])
    return sight_leader(movers, *found[0])


def follow(recording: Recording, system: System, options: Options) -> TrackedMotion:
    """Find the system's objects, and the stretch of their free motion. Refuses if there is none."""
    options.check_system(system)
    return follow_footage(read_footage(recording, options), system, options)


def follow_footage(footage: Footage, system: System, options: Options) -> TrackedMotion:
    """`follow`, in frames that have been read."""
    movers = find_movers(footage, options, [system])
    try:
        sighting = _sight(movers, system)
        motion = final_fit(movers, sighting)
        if system.objects == 1:
            check_leader(movers, explained_stretch(movers, sighting.stretch, motion))
        return with_note_on_objects(movers, motion, sighting)
    except NoAnswer as error:
        path, cause = footage.clip.recording.path, why_lost(movers.clip)
        raise Refusal(f"{path}: {error}." + (f" It seems that {cause}." if cause else "")) from None
