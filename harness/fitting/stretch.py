"""The stretch of a track in which the object moves freely: no hand, no rest, no landing.

The positions of a system of K objects are (T, 2K) here, with x and y of each object in turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harness.fitting.least_squares import Tracks
from harness.fitting.search import fit_tracks
from harness.physics.camera import Pinhole
from harness.physics.system import System

FEWEST_FREE_POINTS = 6
USUAL_POINTS = 240
LEAST_TRAVEL = 3.0
FEWEST_CYCLES = 0.7
SURE_CYCLES = 2.0
"""A motion that repeats this often is no accident, however much else its object does."""
PARTS = (1, 2, 4, 8)
"""Each round of the search cuts the track's travel into this many parts, and tries windows of that length."""
WINDOW_REACH = 0.75
"""A stretch that is longer than this share of a round's windows has been found by then."""
RIVAL_SHARE = 0.5
"""A system that explains less than this share of the travel that another explains is not worth finding."""


@dataclass(frozen=True)
class Stretch:
    """The points of a track that `scene` (P,) explains, as indices; the scene's clock starts at `start`.

    `travel` is the length of the fitted path and `extent` its diagonal. Both, and `misfit`, are in pixels.
    `times` are those of its first and last point.
    """

    system: System
    points: np.ndarray
    scene: np.ndarray
    start: float
    misfit: float
    tolerance: float
    travel: float
    extent: float
    times: tuple[float, float]

    @property
    def cycles(self) -> float:
        """How many periods it lasts; infinite for motion that does not repeat."""
        period = self.system.period(self.system.unpack(self.scene))
        return np.inf if period is None else float(np.ptp(self.times) / period)

    @property
    def repeats(self) -> bool:
        """Whether it surely goes over its path again and again. A wheel has no period, but its travel shows that."""
        return SURE_CYCLES <= self.cycles < np.inf or self.travel > 2 * SURE_CYCLES * self.extent

    @property
    def is_evidence(self) -> bool:
        """Whether it shows what is particular to its system, such as a swing that comes back, or an impact."""
        objection = self.system.measuring.objection(self.system.unpack(self.scene), self.extent)
        return self.cycles >= FEWEST_CYCLES and not objection

    @property
    def merit(self) -> float:
        """Long, closely fitted and well sampled motion is unlikely to be an accident."""
        return self.travel * closeness(self.extent, self.misfit) * min(1.0, (len(self.points) - 3) / 9)


def closeness(extent: float, misfit: float) -> float:
    """The merit of each pixel of travel along a path of this `extent`, which a fit misses by `misfit` pixels."""
    return min(float(np.log1p(extent / (20 * misfit + 2))), 4.0)


def extent_of(positions: np.ndarray) -> float:
    return float(np.linalg.norm(np.ptp(positions, axis=0)))


def jitter(positions: np.ndarray) -> float:
    """The scatter of a track (T, 2) about any smooth path, in pixels, from its third differences."""
    if len(positions) < 5:
        return 0.0
    return float(np.median(np.linalg.norm(np.diff(positions, 3, axis=0), axis=-1)) / np.sqrt(20))


def travel_of(times: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The steady progress (T,) of a track so far: each step, less how much it differs from the one before."""
    intervals = np.diff(times)
    velocity = np.diff(positions, axis=0) / intervals[:, None]
    change = np.linalg.norm(np.diff(velocity, axis=0, prepend=velocity[:1]), axis=-1)
    steady = np.clip(np.linalg.norm(velocity, axis=-1) - 0.7 * change, 0, None)
    return np.concatenate([[0], np.cumsum(steady * np.minimum(intervals, 3 * np.median(intervals)))])


def thinning(positions: np.ndarray, wanted: int) -> int:
    """The step that leaves about `wanted` points of a track, or more if a swing would otherwise be skipped."""
    step = 1
    while step * wanted < len(positions):
        coarser = positions[:: step + 1]
        moves, turns = (np.median(np.linalg.norm(np.diff(coarser, order, axis=0), axis=-1)) for order in (1, 2))
        if turns > 0.7 * moves + 4 * jitter(positions):
            break
        step += 1
    return step


def _longest_run(fits: np.ndarray, progress: np.ndarray) -> np.ndarray:
    """The fitting points of the run with most progress; a few misfits in a row do not end a run."""
    points = np.flatnonzero(fits)
    runs = np.split(points, 1 + np.flatnonzero(np.diff(points) > max(3, len(points) // 12)))
    return max(runs, key=lambda run: progress[run[-1]] - progress[run[0]] if len(run) else 0)


class _Search:
    """One system's search of a track. `best` is the stretch with the most merit so far."""

    def __init__(self, system: System, times: np.ndarray, positions: np.ndarray) -> None:
        self.system, self.times, self.positions = system, times, positions
        self.progress = travel_of(times, positions)
        self.best: Stretch | None = None

    def _form_for(self, times: np.ndarray, positions: np.ndarray) -> tuple[System, int]:
        """The system's form for a window, behind the system's camera if it has one, and the points that it covers."""
        form, count = self.system.measuring.form_for(times, positions)
        return Pinhole(form, self.system.camera) if isinstance(self.system, Pinhole) else form, count

    @np.errstate(over="ignore", invalid="ignore")  # a wild trial scene may diverge, and then just costs infinitely much
    def explain(self, first: int, last: int) -> Stretch | None:
        """Fit the points first to last, and see how far along the whole track that fit holds."""
        times, positions = self.times[first : last + 1], self.positions[first : last + 1]
        if len(times) < FEWEST_FREE_POINTS or extent_of(positions) < LEAST_TRAVEL:
            return None
        system, count = self._form_for(times - times[0], positions)
        times, positions = times[:count], positions[:count]
        extent = extent_of(positions)
        tolerance = min(max(4 * jitter(positions), 0.5) + system.measuring.roughness * extent, 0.15 * extent)
        step = thinning(positions, USUAL_POINTS)
        every = slice(None, 2 * USUAL_POINTS * step, step)
        track = Tracks.of_points(times[every] - times[0], positions[every], tolerance / 2)
        scene = fit_tracks(system, track, noise=None, starts=4, iterations=15).scenes[0]
        near = slice(max(0, first - len(times)), last + 1 + 2 * len(times))
        path = np.full(self.positions.shape, np.inf)
        path[near] = system.points(scene, self.times[near] - times[0])
        errors = np.linalg.norm(path - self.positions, axis=-1)
        points = _longest_run(errors < tolerance, self.progress)
        if len(points) < max(FEWEST_FREE_POINTS, 0.7 * (np.ptp(points) if len(points) else 0)):
            return None
        travel = min(np.linalg.norm(np.diff(path[points], axis=0), axis=-1).sum(), np.ptp(self.progress[points]) * 2)
        telling = system.measuring.telling_errors(system.unpack(scene), self.positions[points] - path[points])
        misfit = float(np.sqrt((telling**2).sum(axis=-1).mean()))
        if misfit > 1.5 * system.measuring.roughness * extent + 0.7:
            return None
        ends = self.times[points[0]], self.times[points[-1]]
        return Stretch(system, points, scene, times[0], misfit, tolerance, travel, extent_of(path[points]), ends)

    def settle(self, stretch: Stretch, fitted: tuple[int, int]) -> Stretch:
        """Refit to the points that a fit explains, until they stay the same."""
        for _ in range(4):
            span = (stretch.points[0], stretch.points[-1])
            if np.abs(np.subtract(span, fitted)).sum() <= len(stretch.points) // 50:
                break
            stretch, fitted = self.explain(*span) or stretch, span
        return stretch

    def _windows(self, parts: int) -> list[tuple[int, int]]:
        """The first and last point of windows that overlap by half, and that the best stretch does not hold."""
        begins = np.arange(2 * parts - 1) / (2 * parts)
        # The first and last hundredth hold the standing still before and after.
        shares = np.clip([begins, begins + 1 / parts], 0.01, 0.99)
        windows = np.searchsorted(self.progress, self.progress[-1] * shares).T
        if self.best is not None:
            windows = windows[(windows[:, 0] < self.best.points[0]) | (windows[:, 1] > self.best.points[-1])]
        return [(max(first - 1, 0), last) for first, last in windows]

    def try_round(self, parts: int, screened: bool) -> None:
        """Fit the windows of one round. If they are `screened`, only those that pass the system's quick look."""
        found = []
        for first, last in self._windows(parts):
            hopeless = screened and not self.system.measuring.may_fit(self.positions[first : last + 1])
            if not hopeless and (stretch := self.explain(first, last)):
                found.append((stretch, (first, last)))
        if found:
            settled = self.settle(*max(found, key=lambda one: one[0].merit))
            if self.best is None or settled.merit > self.best.merit:
                self.best = settled


def explain_around(system: System, times: np.ndarray, positions: np.ndarray, stretch: Stretch) -> Stretch | None:
    """How well a system explains a window three times as long as another system's stretch."""
    first, last = stretch.points[[0, -1]]
    span = last - first
    begin = max(0, min(first - span, len(times) - 1 - 3 * span))
    end = min(len(times) - 1, begin + 3 * span)
    may_fit = system.measuring.may_fit(positions[begin : end + 1])
    return _Search(system, times, positions).explain(begin, end) if may_fit else None


def rival_travel(stretch: Stretch) -> float:
    """The least travel, in pixels, that another system must explain to compete with this stretch."""
    return stretch.travel * (1.0 if stretch.repeats else RIVAL_SHARE)


def find_stretches(
    systems: Sequence[System], times: np.ndarray, positions: np.ndarray, to_beat: float = 0.0, least_travel: float = 0.0
) -> list[Stretch | None]:
    """Each system's best stretch of a track (T, 2K).

    The systems search side by side, in windows that halve from round to round. A system stops once shorter windows
    could not improve on its own stretch, compete with another system's, reach the merit `to_beat`, or hold
    `least_travel` pixels.
    """
    searches = going = [_Search(system, times, positions) for system in systems]
    best_closeness = closeness(extent_of(positions), jitter(positions))
    for parts in PARTS:
        for search in going:
            # A lone system always tries the whole track, so that its refusal can say what is wrong with the fit.
            search.try_round(parts, screened=parts > 1 or len(systems) > 1)
        shown = [search.best for search in searches if search.best and search.best.is_evidence]
        if shown:
            least_travel = max(least_travel, rival_travel(max(shown, key=lambda stretch: stretch.merit)))
        window = travel_of(times, positions)[-1] / parts
        if least_travel > WINDOW_REACH * window or best_closeness * window < to_beat:
            break
        going = [search for search in going if not search.best or search.best.travel <= WINDOW_REACH * window]
    return [search.best for search in searches]


def find_stretch(
    system: System, times: np.ndarray, positions: np.ndarray, to_beat: float = 0.0, least_travel: float = 0.0
) -> Stretch | None:
    """`find_stretches` for one system."""
    return find_stretches([system], times, positions, to_beat, least_travel)[0]
