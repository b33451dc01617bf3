"""From the locations of a system's objects in a clip to their free motion, fitted through the camera."""

from dataclasses import dataclass, replace

import numpy as np

from harness.fitting.free_motion import fit_free_motion
from harness.fitting.least_squares import Tracks
from harness.fitting.stretch import Stretch
from harness.motion.movers import Movers
from harness.motion.tracked import TrackedMotion
from harness.physics.system import System
from harness.vision.location import Location

POOR_MISFIT = 0.25
"""In widths of the object. A track that is farther from its fit shows something that the equation lacks."""
SMALLEST_WIDTH = 6.0
"""Pixels. A smaller object is located no more closely than one of this width."""


@dataclass(frozen=True)
class Sighting:
    """The `locations` of a system's objects at `rows` (T,) of a clip, and a rough `stretch` of their free motion."""

    system: System
    stretch: Stretch
    rows: np.ndarray
    locations: list[Location]


def _fit(movers: Movers, sighting: Sighting) -> TrackedMotion:
    times, stretch = movers.clip.times[sighting.rows], sighting.stretch
    points = np.hstack([location.positions for location in sighting.locations])
    located = Tracks.of_points(times, points, stretch.tolerance / 2)
    rough = slice(np.searchsorted(times, stretch.times[0]), np.searchsorted(times, stretch.times[1], "right"))
    calibration = movers.calibration.with_sizes(sighting.locations[0], rough)
    free = fit_free_motion(sighting.system, calibration.view_of, located, rough)
    return TrackedMotion(
        clip=movers.clip,
        masks=movers.masks,
        calibration=movers.calibration,
        system=free.view,
        rows=sighting.rows[free.span],
        positions=free.positions,
        scene=free.scene,
        locations=[location[free.span] for location in sighting.locations],
    )


def final_fit(movers: Movers, sighting: Sighting) -> TrackedMotion:
    """The free motion of the sighted objects, which are numbered as their system wants."""
    motion = _fit(movers, sighting)
    if motion.system.measuring.is_misnumbered(motion.system.unpack(motion.scene)):
        return _fit(movers, replace(sighting, locations=sighting.locations[::-1]))
    return motion


def relative_misfit(motion: TrackedMotion) -> float:
    """The root mean square distance from the track to the fit, in widths of the object."""
    squared_errors = ((motion.positions - motion.fitted) ** 2).sum(axis=-1)
    return float(np.sqrt(np.nanmean(squared_errors)) / max(motion.size.min(), SMALLEST_WIDTH))
