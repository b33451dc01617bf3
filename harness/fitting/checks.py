"""Refuse a stretch that only happens to fit: half a swing is nearly a parabola, and an arc nearly a line."""

import numpy as np

from harness.fitting.stretch import FEWEST_CYCLES, Stretch, explain_around, find_stretch, travel_of
from harness.physics import filmable_systems, get_system

CONVINCING_CYCLES, LEAST_SHARE = 3.0, 0.7
"""A swing is believed if it lasts this many cycles, or else makes up this share of all that the object travels."""


class NoAnswer(Exception):
    """The clip shows no motion from which to measure. The message says why, without naming the file."""


def _pull(stretch: Stretch, times: np.ndarray) -> np.ndarray:
    """The usual acceleration (2,) along a stretch."""
    first, last = times[stretch.points[[0, -1]]] - stretch.start
    even, step = np.linspace(first, last, 100, retstep=True)
    return np.median(np.diff(stretch.system.simulate(stretch.scene, even)[:, 0, :2], 2, axis=0), axis=0) / step**2


def _contradicted(name: str, stretch: Stretch, times: np.ndarray, positions: np.ndarray) -> bool:
    """Whether the rest of the track has a stretch nearly as good, under another acceleration."""
    pull = _pull(stretch, times)
    for part in (slice(stretch.points[0]), slice(stretch.points[-1] + 1, None)):
        if len(times[part]) > len(stretch.points) / 2:
            other = find_stretch(get_system(name), times[part], positions[part], stretch.merit / 2)
            if (
                other
                and other.merit > stretch.merit / 2
                and np.linalg.norm(_pull(other, times[part]) - pull) > 0.4 * np.linalg.norm(pull)
            ):
                return True
    return False


def check_cycles(stretch: Stretch) -> None:
    """Raise `NoAnswer` if the stretch is too short to show that its system's motion repeats."""
    if stretch.cycles < FEWEST_CYCLES:
        name = stretch.system.name
        raise NoAnswer(f"the motion does not repeat as '{name}' does, or the clip is too short to hold a cycle")


def check_motion(stretch: Stretch, times: np.ndarray, positions: np.ndarray) -> None:
    """Raise `NoAnswer` unless the stretch is good evidence of its system, given the whole track (T, 2)."""
    name, cycles = stretch.system.name, stretch.cycles
    share = stretch.travel / travel_of(times, positions)[-1]
    if share > 0.8:
        return
    for rival in filmable_systems().values():
        if rival.name != name and rival.objects == 1 and not rival.measuring.repeats_flight:
            other = explain_around(rival, times, positions, stretch)
            if other and other.is_evidence and other.cycles > 0.9 and other.merit > 1.6 * stretch.merit:
                raise NoAnswer(f"the motion does not fit '{name}'; it fits '{rival.name}' much better")
    if share < LEAST_SHARE and cycles < CONVINCING_CYCLES:
        raise NoAnswer(
            f"'{name}' explains only {share:.0%} of the motion. The object may leave its plane, as in a conical swing, "
            "or have a second joint. If a hand moves it the rest of the time, mark the free part with --frames"
        )
    if share < 0.4 and cycles == np.inf and _contradicted(name, stretch, times, positions):
        raise NoAnswer(
            f"only short parts of the motion fit '{name}', and they disagree. Mark the free one with --frames"
        )
