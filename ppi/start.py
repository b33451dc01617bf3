"""Starting values from the masks. Pixel loss is flat once the drawn object misses the true one."""

from dataclasses import dataclass

import numpy as np

from harness.model import Observations, background_behind, locate, matte
from harness.physics.fit import fit_tracks
from harness.physics.lattice import ROUNDING_NOISE, lattice_phase
from harness.physics.least_squares import Tracks

MATTE_NOISE = 0.005
# Without anti-aliasing an outline differs from frame to frame, and a supple field would memorise that.
JAGGED_SUPPLENESS = 0.05


@dataclass(frozen=True)
class Start:
    """For N videos: `plate` (N, H, W, 3) and `colour` (N, 3) from 0 to 1, the object's second moments
    `spread` (N, 2, 2) and `suppleness` (N,), its `track` (N, T, 2) and lattice `phase` (N, 2), and the
    scenes that fit the track.
    """

    plate: np.ndarray
    colour: np.ndarray
    spread: np.ndarray
    suppleness: np.ndarray
    track: np.ndarray
    phase: np.ndarray
    scenes: np.ndarray
    free: np.ndarray


def _looks(frames: np.ndarray, shares: np.ndarray, turns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The object's colour, and its second moments in its own frame, over its fullest views."""
    mass = shares.sum(axis=(1, 2))
    if not mass.any():
        return np.zeros(3), np.eye(2)
    moments = []
    for index in np.flatnonzero(mass >= np.median(mass[mass > 0])):
        rows, columns = np.nonzero(shares[index])
        cos, sin = np.cos(turns[index]), np.sin(turns[index])
        points = [columns * cos + rows * sin, rows * cos - columns * sin]
        moments.append(np.cov(points, aweights=shares[index, rows, columns], bias=True))
    spread = np.mean(moments, axis=0)
    return np.median(frames[shares > 0.75 * shares.max()], axis=0) / 255, spread + 0.02 * np.eye(2)


def find_start(observations: Observations, scenes: np.ndarray | None = None) -> Start:
    """Starting values for each video alone. Given `scenes` (N, P), the physics starts there, all free."""
    system, frames, masks = observations.system, observations.frames, observations.masks
    assert masks is not None
    plates = np.array(list(map(background_behind, frames, masks)))
    shares = list(map(matte, frames, masks, plates))
    track = np.array([locate(share) for share in shares])
    phase = np.array([lattice_phase(path) for path in track])
    hard_edged = np.array([not ((share > 0.05) & (share < 0.95)).any() for share in shares])
    jagged = hard_edged & np.isnan(phase[:, 0])
    if scenes is None:
        noise = np.where(np.isnan(phase[:, 0]), MATTE_NOISE, ROUNDING_NOISE)
        fit = fit_tracks(system, Tracks(observations.times, track[:, :, None]), noise)
        scenes, free = fit.scenes, fit.free
        # A jagged track is too coarse to say that the object starts at rest; the pixels decide.
        free = free | np.outer(jagged, [quantity.role == "state" for quantity in system.quantities])
    else:
        free = np.ones(scenes.shape, bool)
    turns = np.nan_to_num(system.simulate(scenes, observations.times)[:, :, 0, 2]) * system.rotates
    colour, spread = map(np.array, zip(*map(_looks, frames, shares, turns), strict=True))
    return Start(plates / 255, colour, spread, np.where(jagged, JAGGED_SUPPLENESS, 1.0), track, phase, scenes, free)
