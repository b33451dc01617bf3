"""Fit a closely located track through the camera, and find where its free motion begins and ends."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np

from harness.fitting.checks import NoAnswer
from harness.fitting.least_squares import Tracks, linearise_points, refine
from harness.fitting.perspective import SceneFit, converted, fit_in_perspective, linear_posterior
from harness.fitting.search import fit_tracks
from harness.fitting.strays import with_wobble
from harness.fitting.stretch import FEWEST_FREE_POINTS, USUAL_POINTS, extent_of, jitter, thinning
from harness.physics.camera import Pinhole
from harness.physics.regression import parabola
from harness.physics.system import System

END_SHARE = 0.04
"""The share of the path at either end that is predicted, not fitted, to see whether a hand or a landing touches it."""
END_LIMIT, LEAST_END_LIMIT = 3.0, 0.1
"""How far an end may leave that prediction: in the errors that four points in five stay under, and in pixels."""
MOST_ROUNDS = 8
RESTING_REACH, FEWEST_RESTING = 1.0, 4
"""An object that stays within this many pixels of an end of its path, for this many frames, may be held there."""
STRAY_LIMIT, LEAST_STRAY = 6.0, 0.5
"""A point is left out if it misses the fit by this many median errors, and by this many pixels."""
NEAR_IMPACT = 0.3
"""Frames. A picture taken this close to an impact is blurred round the corner, or shows the object squashed."""
GENTLE_CHANGE = 0.35
"""A hand, a landing or a stop changes the acceleration by more than this share. Less is the same motion going on."""
MOST_LEFT_OUT = 0.25
"""The most of such motion that may be cut off, as a share of the frames that are kept."""
WORST_MISFIT, WORST_EXCESS = 0.4, 8.0
"""A fit is refused if its misfit passes both this share of the system's roughness, and this many times the noise."""


@dataclass(frozen=True)
class FreeMotion:
    """The `span` of a track that `scene` (P,) explains, on a clock that starts there.

    Its `positions` (T, K, 2) are NaN where they stray.
    """

    view: Pinhole
    scene: np.ndarray
    span: slice
    positions: np.ndarray


class _Track:
    """Points (T, 2K) at times (T,), none of them missing. Errors past `outlier` pixels count less and less."""

    def __init__(self, times: np.ndarray, points: np.ndarray, outlier: float) -> None:
        self.times, self.points, self.outlier = times, points, outlier

    def part(self, span: slice, start: float) -> Tracks:
        return Tracks.of_points(self.times[span] - start, self.points[span], self.outlier)

    def fit(
        self, system: System, view_of: Callable[[System], Pinhole], span: slice
    ) -> tuple[Pinhole, np.ndarray, slice]:
        """Search for the scene of a span. Returns its view, the scene, and the span that the system's form covers."""
        start = self.times[span.start]
        form, count = system.measuring.form_for(self.times[span] - start, self.points[span])
        span = slice(span.start, span.start + count)
        track, view = self.part(span, start), view_of(form)
        thinned = slice(span.start, span.stop, thinning(self.points[span], USUAL_POINTS))
        flat = fit_tracks(form, self.part(thinned, start), noise=None, starts=4, iterations=15).scenes
        if not np.isfinite(flat).all():
            raise NoAnswer("the object is seen in too few frames")
        best = fit_in_perspective(view, converted(flat, form, view), track)
        usual_wobble = form.measuring.wobble * extent_of(self.points[span])
        fit = with_wobble(SceneFit(view, best.scenes, best.free), track, usual_wobble)
        return cast(Pinhole, fit.system), fit.scenes[0], span

    def middle(self, span: slice) -> slice:
        """A span without its ends."""
        progress = np.linalg.norm(np.diff(self.points[span], axis=0), axis=-1).cumsum()
        first, last = np.searchsorted(progress, np.array([END_SHARE, 1 - END_SHARE]) * progress[-1])
        return slice(span.start + first + 1, span.start + last + 1)

    def predicted(self, view: Pinhole, scene: np.ndarray, middle: slice, start: float) -> np.ndarray:
        """Which points (T,) a fit to the `middle` foretells, allowing for how unsure it is out there."""
        track, free = self.part(middle, start), np.ones((1, len(scene)), bool)
        scenes = refine(view, scene[None], free, track, iterations=10)[0]
        poses, jacobian = (array[0] for array in linearise_points(view, scenes, self.times - start))
        covariance = linear_posterior(view, scenes, free, track)[0][0]
        doubt = np.sqrt(np.abs(np.einsum("tap,pq,taq->t", jacobian, covariance, jacobian)))
        errors = np.linalg.norm(self.points - poses, axis=-1)
        usual = np.quantile(errors[middle], 0.8)
        return errors < np.maximum(END_LIMIT * np.hypot(usual, np.minimum(doubt, 2 * usual)), LEAST_END_LIMIT)


def _run_around(fits: np.ndarray, middle: slice) -> slice:
    """The middle, widened for as long as points fit. One stray point does not end it, but two in a row do."""
    stray_pairs = np.flatnonzero(~fits[:-1] & ~fits[1:])
    first = stray_pairs[stray_pairs < middle.start].max(initial=-1) + 1
    stop = stray_pairs[stray_pairs >= middle.stop - 1].min(initial=len(fits))
    kept = first + np.flatnonzero(fits[first:stop])
    return slice(kept[0], kept[-1] + 1) if len(kept) else middle


def _free_span(track: _Track, view: Pinhole, scene: np.ndarray, span: slice) -> slice:
    """The span once its ends are cut where they leave the fit, or moved on where the track goes on fitting."""
    start = track.times[span.start]
    for _ in range(MOST_ROUNDS):
        middle = track.middle(span)
        if middle.stop - middle.start < 2 * FEWEST_FREE_POINTS:
            break
        before, span = span, _run_around(track.predicted(view, scene, middle, start), middle)
        if span.start >= before.start and span.stop <= before.stop:
            break
    return _with_gentle_ends(track, view, scene, span, start)


def _with_gentle_ends(track: _Track, view: Pinhole, scene: np.ndarray, span: slice, start: float) -> slice:
    """The span with the motion beside it, if much of that drifts off the fit with no event to end the free motion.

    Cutting it would hide that the system is wrong. With it, the misfit widens the error bars or ends in a refusal.
    """
    if view.period(view.unpack(scene)) is not None:
        return span
    times, part = track.times - start, track.part(span, start)
    scene = refine(view, scene[None], np.ones((1, len(scene)), bool), part, iterations=10)[0][0]
    errors = np.linalg.norm(track.points - view.points(scene, times), axis=-1)
    pull = np.linalg.norm(parabola(times[span], track.points[span])[2])
    outside = np.abs(times - times.clip(times[span][0], times[span][-1]))
    gentle = _run_around(errors < GENTLE_CHANGE * pull * outside**2 / 2 + END_LIMIT * errors[span].max(), span)
    return gentle if gentle.stop - gentle.start > (1 + MOST_LEFT_OUT) * (span.stop - span.start) else span


def _without_rest(track: _Track, span: slice) -> slice:
    """The span without any rest at its ends. A parabola would pass for it by turning round, and bend to do so."""

    def resting(points: np.ndarray) -> int:
        count = int(np.argmax(np.linalg.norm(points - points[0], axis=-1) > RESTING_REACH))
        return count - 1 if count >= FEWEST_RESTING else 0

    points = track.points[span]
    moving = slice(span.start + resting(points), span.stop - resting(points[::-1]))
    return moving if moving.stop - moving.start >= FEWEST_FREE_POINTS else span


def _near_impacts(view: Pinhole, scene: np.ndarray, times: np.ndarray) -> np.ndarray:
    apart = np.abs(times[:, None] - view.measuring.impacts(view.unpack(scene)))
    return (apart < NEAR_IMPACT * np.median(np.diff(times))).any(axis=1)


def _check_fit(view: Pinhole, scene: np.ndarray, points: np.ndarray, errors: np.ndarray) -> None:
    misfit, extent, noise = np.sqrt(np.mean(errors**2)), extent_of(points), jitter(points)
    if misfit > max(WORST_MISFIT * view.measuring.roughness * extent, WORST_EXCESS * noise):
        raise NoAnswer(
            f"the motion does not fit '{view.name}': it misses by {misfit / extent:.1%} of the path's size, which is "
            "far more than the track's noise. The object may leave its plane, or something else may act on it"
        )
    if objection := view.measuring.objection(view.unpack(scene), extent):
        raise NoAnswer(f"the motion does not fit '{view.name}': {objection}")


@np.errstate(over="ignore", invalid="ignore")  # a wild trial scene may diverge, and then just costs infinitely much
def fit_free_motion(system: System, view_of: Callable[[System], Pinhole], located: Tracks, rough: slice) -> FreeMotion:
    """The free motion in one `located` track, given a `rough` span of it. `view_of` puts a system behind the camera."""
    seen = np.flatnonzero(located.seen[0].all(axis=1))
    track = _Track(located.times[0, seen], located.points[0, seen], located.outlier)
    span = slice(*np.searchsorted(seen, [rough.start, rough.stop]))
    if span.stop - span.start < FEWEST_FREE_POINTS:
        raise NoAnswer("the object is seen in too few frames")
    view, scene, span = track.fit(system, view_of, span)
    if (free := _without_rest(track, _free_span(track, view, scene, span))) != span:
        view, scene, span = track.fit(system, view_of, free)
    times = track.times[span] - track.times[span.start]
    errors = np.linalg.norm(track.points[span] - view.points(scene, times), axis=-1)
    stray = (errors > max(STRAY_LIMIT * np.median(errors), LEAST_STRAY)) | _near_impacts(view, scene, times)
    _check_fit(view, scene, track.points[span], errors[~stray])
    positions = located.positions[0].copy()
    positions[seen[span][stray]] = np.nan
    whole = slice(seen[span][0], seen[span][-1] + 1)
    return FreeMotion(view, scene, whole, positions[whole])
