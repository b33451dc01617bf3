"""Let a filmed object stray from its equation, where its track calls for that."""

import numpy as np
from scipy.linalg import orth

from harness.fitting.least_squares import Tracks, refine, weighted_problem
from harness.fitting.perspective import SceneFit
from harness.physics.camera import Pinhole
from harness.physics.regression import regress
from harness.physics.strays import AMPLITUDES, Approaching, Wobbling, steep_speed
from harness.physics.system import System
from harness.physics.thrown_ball import ThrownBall

FEWEST_WOBBLE_POINTS = 20
FEWEST_CYCLES = 1.2
"""A slower wobble cannot be told from the motion itself."""
FEWEST_FRAMES_A_CYCLE = 5
RATES_A_CYCLE = 8
"""How many rates are tried for each further cycle over the track."""
LEAST_GAIN = 3.0
"""The factor by which a wobble must lower the sum of squared errors."""


def _best_wobble(view: System, scene: np.ndarray, track: Tracks) -> tuple[dict[str, float], float]:
    """The wobble that explains most of the errors, when the scene may change with it, and the factor that it gains."""
    times, (jacobian, errors, weights, _) = (
        track.times[0],
        (part[0] for part in weighted_problem(view, scene[None], track)),
    )
    cycles = np.arange(FEWEST_CYCLES, len(times) / FEWEST_FRAMES_A_CYCLE, 1 / RATES_A_CYCLE)
    rates = 2 * np.pi * cycles / np.ptp(times)
    waves = np.stack([np.cos(rates[:, None] * times), np.sin(rates[:, None] * times)], axis=-1)
    basis = np.kron(waves, np.eye(2)) * weights[:, None]
    absorbed = orth(jacobian / (np.linalg.norm(jacobian, axis=0) + 1e-12), rcond=1e-2)
    errors = errors - absorbed @ (absorbed.T @ errors)
    amplitudes, left = regress(basis - absorbed @ (absorbed.T @ basis), errors[:, None])
    best = left.argmin()
    wobble = {"wobble_rate": rates[best], **dict(zip(AMPLITUDES, amplitudes[best, :, 0], strict=True))}
    return wobble, float(errors @ errors / (left[best] + 1e-12))


def _refitted(fit: SceneFit, inner: System, starts: dict[int, dict[str, float]], tracks: Tracks) -> SceneFit:
    """The fit with another system inside its camera. Its new values are fitted in the videos that have `starts`."""
    assert isinstance(fit.system, Pinhole)
    view, rows = Pinhole(inner, fit.system.camera, fit.system.clues), list(starts)
    wider, added = fit.widened(view), ~np.isin(view.names, fit.system.names)
    scenes, free = wider.scenes, wider.free
    for row, start in starts.items():
        scenes[row] = view.pack(view.unpack(scenes[row]) | start)
        free[row] |= added
    scenes[rows] = refine(view, scenes[rows], free[rows], tracks[np.array(rows)])[0]
    return wider


def with_wobble(fit: SceneFit, tracks: Tracks, usual: float) -> SceneFit:
    """A fit through a camera, with a wobble of about `usual` pixels in each track that clearly shows one."""
    if not (usual and isinstance(fit.system, Pinhole)) or tracks.times.shape[1] < FEWEST_WOBBLE_POINTS:
        return fit
    fitted = np.flatnonzero(np.isfinite(fit.scenes).all(axis=1)).tolist()
    found = {row: _best_wobble(fit.system, fit.scenes[row], tracks[row : row + 1]) for row in fitted}
    starts = {row: wobble for row, (wobble, gain) in found.items() if gain >= LEAST_GAIN}
    return _refitted(fit, Wobbling(fit.system.inner, usual), starts, tracks) if starts else fit


def with_strays(fit: SceneFit, tracks: Tracks) -> SceneFit:
    """A fit to a recording's tracks, in which steep throws may come nearer, and anything may wobble."""
    view = fit.system
    if not isinstance(view, Pinhole):
        return fit
    if isinstance(view.inner, ThrownBall):
        steep = np.flatnonzero(steep_speed(np, view.unpack(fit.scenes)) > 0).tolist()
        if steep:
            fit = _refitted(fit, Approaching(view.inner), {row: {} for row in steep}, tracks)
    # A path spans about as much of the picture as the focal length does.
    return with_wobble(fit, tracks, view.measuring.wobble * view.camera.focal)
