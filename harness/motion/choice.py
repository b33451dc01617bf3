"""Choose the system of a clip: the simplest one that explains what moves."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from harness.errors import Refusal
from harness.fitting.checks import NoAnswer
from harness.fitting.ranking import CLOSE, Explanation, costs_of
from harness.fitting.stretch import Stretch, rival_travel, travel_of
from harness.motion.final_fit import POOR_MISFIT, Sighting, final_fit, relative_misfit
from harness.motion.follow import check_leader, explained_stretch, sight_leader, with_note_on_objects
from harness.motion.lost import OUT_OF_VIEW, is_cut
from harness.motion.movers import Movers
from harness.motion.options import Options
from harness.motion.pairs import find_pair
from harness.motion.tracked import TrackedMotion
from harness.physics import filmable_systems
from harness.physics.system import System

LEAST_SHARE, WHOLE_SHARE = 0.3, 0.6
"""Shares of an object's travel. Under the first a fit may be an accident, and under the second it gets a note."""
SAME_STRETCH = 0.7
"""A location that was made along one stretch also serves another that has this share of its travel."""


def possible_systems(options: Options) -> list[System]:
    """The filmable systems that have what the options speak of, such as a pendulum's length."""
    possible = []
    for system in filmable_systems().values():
        with suppress(Refusal):
            options.check_system(system)
            possible.append(system)
    if not possible:
        raise Refusal("No system has both a --length and an --inclination.")
    return possible


class Contender(NamedTuple):
    """A system's sighting, and its fit through the camera."""

    sighting: Sighting
    motion: TrackedMotion

    @property
    def explanation(self) -> Explanation:
        one = self.motion
        return Explanation(self.sighting.system, one.system, one.scene, one.times, one.positions, one.is_round)


def _fitted(movers: Movers, sightings: Iterable[Sighting | None]) -> list[Contender]:
    """The sightings that also fit through the camera."""
    contenders = []
    for sighting in filter(None, sightings):
        with suppress(NoAnswer):
            contenders.append(Contender(sighting, final_fit(movers, sighting)))
    return contenders


def _lone_contenders(movers: Movers) -> list[Contender]:
    """The systems of one object that fit the leader. It is located once, along the stretch with the most merit."""
    if not (found := movers.leading[1]):
        return []
    located = sight_leader(movers, *found[0])
    return _fitted(movers, (replace(located, system=system, stretch=stretch) for system, stretch in found))


def _pair_contenders(movers: Movers, systems: list[System], lone: list[Contender]) -> list[Contender]:
    """The systems of two objects that fit. Following every object is slow, so that is done only if one might win."""
    stretches = [one.sighting.stretch for one in lone]
    best_merit = max((stretch.merit for stretch in stretches), default=0.0)
    if any(stretch.repeats for stretch in stretches) or not movers.others(best_merit):
        return []
    least_travel = rival_travel(stretches[0]) if stretches else 0.0
    return _fitted(movers, (find_pair(system, movers, least_travel) for system in systems if system.objects > 1))


def _ranked(movers: Movers, systems: list[System]) -> list[tuple[float, Contender]]:
    """The systems that fit through the camera, each with its cost, the best first."""
    contenders = _lone_contenders(movers)
    contenders += _pair_contenders(movers, systems, contenders)
    costs = costs_of([one.explanation for one in contenders]) if contenders else np.empty(0)
    return [(costs[index], contenders[index]) for index in np.argsort(costs) if np.isfinite(costs[index])]


def _well_located(movers: Movers, chosen: Contender) -> TrackedMotion:
    """The chosen system's motion. Its object is located again if the shared location suits another kind of motion."""
    (shared_system, shared_stretch), sighting = movers.leading[1][0], chosen.sighting
    alike = sighting.stretch.travel > SAME_STRETCH * shared_stretch.travel
    if alike and sighting.system.rotates == shared_system.rotates:
        return chosen.motion
    return final_fit(movers, sight_leader(movers, sighting.system, sighting.stretch))


def _coverage_notes(movers: Movers, stretch: Stretch) -> list[str]:
    """A note if a one-object fit leaves out much of the motion. Raises `NoAnswer` if it leaves out most."""
    candidate, name = movers.leading[0], stretch.system.name
    share = stretch.travel / travel_of(movers.clip.times[candidate.rows], candidate.positions)[-1]
    if share >= WHOLE_SHARE or stretch.repeats:
        return []
    if share < LEAST_SHARE:
        raise NoAnswer(f"only {share:.0%} of the object's travel fits even the best one, '{name}'")
    return [f"'{name}' explains only {share:.0%} of the object's travel. Check the overlay."]


def _rival_notes(chosen: Contender, rival: Contender, margin: float) -> list[str]:
    """A note that names a rival which costs `margin` more, if that is close or if the chosen system fits poorly."""
    if margin >= CLOSE and relative_misfit(chosen.motion) <= POOR_MISFIT:
        return []
    name = rival.sighting.system.name
    verdict = "explains the motion nearly as well" if margin < CLOSE else "is the next best"
    return [f"'{name}' {verdict}. If that was filmed, give --system {name}."]


def _checked_motion(movers: Movers, chosen: Contender, notes: list[str]) -> TrackedMotion:
    """The chosen motion with all its notes. Raises `NoAnswer` if it is no good evidence of its system."""
    sighting, motion = chosen
    if all(is_cut(movers.clip, location) for location in motion.locations):
        raise NoAnswer(OUT_OF_VIEW)
    if sighting.system.objects == 1:
        motion = _well_located(movers, chosen)
        stretch = explained_stretch(movers, sighting.stretch, motion)
        check_leader(movers, stretch)
        notes = [*_coverage_notes(movers, stretch), *notes]
    motion = with_note_on_objects(movers, motion, sighting)
    return replace(motion, notes=[*notes, *motion.notes])


def likely_motions(movers: Movers, systems: list[System]) -> Iterator[tuple[System, TrackedMotion]]:
    """The best of the systems with its motion, then those that are nearly as good. Raises `NoAnswer` if none fits."""
    if not (ranked := _ranked(movers, systems)):
        raise NoAnswer("each of them misses the path by far more than its noise")
    for cost, chosen in ranked:
        if cost >= ranked[0][0] + CLOSE:
            return
        rivals = [(rival, rival_cost - cost) for rival_cost, rival in ranked if rival is not chosen]
        notes = _rival_notes(chosen, *rivals[0]) if rivals else []
        yield chosen.sighting.system, _checked_motion(movers, chosen, notes)
