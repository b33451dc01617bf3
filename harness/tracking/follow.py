"""From a recording to the track of its freely moving object."""

from dataclasses import dataclass

import numpy as np

from harness.errors import Refusal
from harness.physics import systems
from harness.physics.fit import fit_tracks
from harness.physics.least_squares import Tracks, refine
from harness.physics.system import System
from harness.physics.views import Slanted
from harness.tracking.blobs import FEATURE
from harness.tracking.camera import SteadyClip
from harness.tracking.candidates import Candidate, choose, gather, shortlist
from harness.tracking.linking import HEIGHT, WIDTH
from harness.tracking.masks import MaskSource
from harness.tracking.matching import Patches
from harness.tracking.options import Options
from harness.tracking.segment import segment
from harness.tracking.stretch import FEWEST_POINTS, Stretch, explain_around, thinning, travel_of
from harness.video.crop import Crop
from harness.video.clip import Clip
from harness.video.decode import Recording

WORKING_PIXELS = 960 * 540
MOST_MEASURED = 450


@dataclass(frozen=True)
class Following:
    """An object's track, in the clip's working pixels and as a steady camera would see it.

    `rows` (T,) index the clip, and `positions` (T, 2) are NaN where the object was lost. `scene` is the
    fit of `system`, whose clock starts at the first row. `size` is the object's width and height in its
    own frame, and `breadth` its diameter or, for a box, its long side.
    """

    clip: SteadyClip
    masks: MaskSource | None
    system: System
    rows: np.ndarray
    positions: np.ndarray
    scene: np.ndarray
    outlier: float
    size: np.ndarray
    breadth: float

    @property
    def times(self) -> np.ndarray:
        return self.clip.times[self.rows] - self.clip.times[self.rows[0]]

    def poses(self, rows: np.ndarray) -> np.ndarray:
        """The fitted poses (T, 3) at rows of the clip, moved to the measured positions where there are any."""
        poses = _poses(self.system, self.scene, self.clip.times[rows] - self.clip.times[self.rows[0]])
        misses = self.positions - _poses(self.system, self.scene, self.times)[:, :2]
        seen = np.isfinite(misses[:, 0])
        poses[:, :2] += np.transpose([np.interp(rows, self.rows[seen], miss) for miss in misses[seen].T])
        return poses

    def scale(self, options: Options) -> tuple[float | None, float]:
        """Full-size pixels a metre, if the options give that, and its relative standard error."""
        if options.scale is not None:
            pixels = float(np.hypot(*np.subtract(options.scale[:2], options.scale[2:4])))
            return pixels / options.scale[4], 0.7 / pixels
        if options.object_size is not None:
            if np.isnan(self.breadth):
                path = self.clip.clip.recording.path
                raise Refusal(
                    f"--object-size: the object's outline in {path} is unclear. Use --scale instead."
                )
            pixels = self.breadth * self.clip.clip.zoom.mean()
            return pixels / options.object_size, float(np.hypot(0.03, 0.5 / self.breadth))
        return options.pixels_per_metre, 0.0

    def cut(self, rows: np.ndarray, crop: Crop) -> tuple[np.ndarray, np.ndarray]:
        """Cropped frames (T, H, W, 3) and masks (T, H, W) at rows of the clip."""
        if self.masks is None:
            frames = np.array([crop.picture(frame) for frame in self.clip.read(rows)])
            return frames, segment(frames, crop.poses(self.poses(rows)), self.size * crop.factor)
        frames, masks = zip(
            *((crop.picture(frame), crop.mask(mask)) for frame, mask in self.masks.read(self.clip, rows)),
            strict=True,
        )
        return np.array(frames), np.array(masks)


def _poses(system: System, scene: np.ndarray, times: np.ndarray) -> np.ndarray:
    return system.simulate(scene, times)[:, 0] * [1, 1, system.rotates]


def _refit(
    system: System, scene: np.ndarray, times: np.ndarray, positions: np.ndarray, outlier: float
) -> tuple[np.ndarray, np.ndarray]:
    """The scene refined on a track (T, 2), and its error (T,) at each point."""
    track = Tracks(times[None], positions[None, :, None], outlier)
    scene = refine(system, scene[None], np.ones((1, len(scene)), bool), track, iterations=10)[0][0]
    return scene, np.linalg.norm(positions - system.simulate(scene, times)[:, 0, :2], axis=-1)


def _check_kind_of_motion(system: System, candidate: Candidate, stretch: Stretch, times: np.ndarray) -> None:
    """Refuse a stretch that only happens to fit: half a swing is nearly a parabola, and an arc nearly a line."""
    if stretch.cycles(times) < 0.7:
        raise Refusal(
            f"the motion does not repeat like that of '{system.name}', or the clip is too short: it needs a whole cycle"
        )
    total = travel_of(times, candidate.positions)[-1]
    if stretch.travel > 0.8 * total:
        return
    for rival in systems().values():
        if rival.name != system.name and not rival.repeats_flight:
            other = explain_around(rival, times, candidate.positions, stretch)
            if other and other.cycles(times) > 0.9 and other.merit > 1.6 * stretch.merit:
                raise Refusal(f"the motion does not fit '{system.name}'; it fits '{rival.name}' much better")
    if stretch.travel < 0.08 * total:
        raise Refusal(f"only a moment of the motion fits '{system.name}'. Mark the free motion with --frames")


def _free_of_ends(
    system: System, scene: np.ndarray, times: np.ndarray, positions: np.ndarray, outlier: float
) -> slice:
    """The points left once the ends that leave the fit of the middle are cut: a release, or a landing."""
    progress = np.linalg.norm(np.diff(system.simulate(scene, times)[:, 0, :2], axis=0), axis=-1).cumsum()
    first, last = np.searchsorted(progress, np.array([0.04, 0.96]) * progress[-1])
    middle = np.full_like(positions, np.nan)
    middle[first + 1 : last + 1] = positions[first + 1 : last + 1]
    seen = np.isfinite(middle[:, 0])
    if seen.sum() < 2 * FEWEST_POINTS:
        return slice(None)
    scene = _refit(system, scene, times, middle, outlier)[0]
    errors = np.linalg.norm(positions - system.simulate(scene, times)[:, 0, :2], axis=-1)
    fits = errors < max(3 * np.quantile(errors[seen], 0.8), 0.1)
    # One stray point does not end the stretch, but two in a row do.
    stray = ~fits & ~np.r_[fits[1:], False]
    before, after = np.flatnonzero(stray[: first + 1]), np.flatnonzero(stray[last + 1 :])
    kept = np.flatnonzero(fits)
    kept = kept[(kept > before.max(initial=-1)) & (kept < last + 1 + after.min(initial=len(fits)))]
    return slice(kept[0], kept[-1] + 1)


def _sharpen(
    clip: SteadyClip, plate: np.ndarray, masks: MaskSource | None, candidate: Candidate, stretch: Stretch
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Measure the stretch again by matching, and keep whichever track the equation explains better."""
    system, first, last = stretch.system, *candidate.rows[stretch.points[[0, -1]]]
    step = 1
    if last - first >= MOST_MEASURED:
        step = clip.searched.step * thinning(candidate.positions[stretch.points], MOST_MEASURED)
    rows = np.arange(first, last + 1, step)[:MOST_MEASURED]
    times = clip.times[rows] - stretch.start
    positions = np.full((len(clip), 2), np.nan)
    positions[candidate.rows[stretch.points]] = candidate.positions[stretch.points]
    positions, size = positions[rows], np.median(candidate.blobs[stretch.points][:, [WIDTH, HEIGHT]], axis=0)

    patches = Patches(
        _poses(system, stretch.scene, times),
        size * (2 if candidate.kind == FEATURE else 1.4),
        3 * stretch.misfit,
    )
    for frame in clip.read(rows):
        patches.add(frame, plate)
    look = patches.match()
    outlier = stretch.tolerance / 2
    scene, errors = _refit(system, stretch.scene, times, positions, outlier)
    if (
        look is not None
        and masks is None
        and np.isfinite(look.positions[:, 0]).sum() >= max(FEWEST_POINTS, 0.8 * np.isfinite(errors).sum())
    ):
        matched_scene, matched_errors = _refit(system, stretch.scene, times, look.positions, outlier)
        import os

        if os.environ.get("DBG"):
            print(
                "  blob",
                np.nanquantile(errors, [0.5, 0.8, 1]),
                scene[:2],
                "match",
                np.nanquantile(matched_errors, [0.5, 0.8, 1]),
                matched_scene[:2],
                look.size,
                look.breadth,
            )
        if np.nanquantile(matched_errors, 0.8) < np.nanquantile(errors, 0.8) * (
            1.5 if candidate.kind == FEATURE else 1
        ):
            positions, scene, errors = look.positions, matched_scene, matched_errors
    positions = np.where((errors < stretch.tolerance)[:, None], positions, np.nan)
    if np.isfinite(positions[:, 0]).sum() < FEWEST_POINTS:
        raise Refusal("the object is seen in too few frames")

    kept = _free_of_ends(system, scene, times, positions, outlier)
    rows, positions = rows[kept], positions[kept]
    seen = np.flatnonzero(np.isfinite(positions[:, 0]))
    rows, positions = rows[seen[0] : seen[-1] + 1], positions[seen[0] : seen[-1] + 1]
    return (
        rows,
        positions,
        look.size if look else size,
        look.breadth if look and candidate.kind != FEATURE else np.nan,
    )


def follow(recording: Recording, system: System, options: Options) -> Following:
    """Find the object, and the stretch of its free motion. Refuses if there is none."""
    frames, masks = options.frame_range(recording), options.mask_source(recording.path)
    options.check_points(recording)
    try:
        if len(frames) < FEWEST_POINTS:
            raise Refusal(f"{len(frames)} frames are too few; a fit needs at least {FEWEST_POINTS}")
        clip = SteadyClip(Clip(recording, frames, WORKING_PIXELS))
        if options.slanted:
            system = Slanted(system, np.divide(clip.size, 2), max(clip.size))
        candidates, plate = gather(clip, masks)
        listed = shortlist(
            candidates, clip, None if options.point is None else options.point / clip.clip.zoom
        )
        if not listed:
            raise Refusal("nothing moves" + (" through --point" if options.point else ""))
        chosen = choose(system, listed, clip.times)
        if chosen is None:
            raise Refusal(f"nothing moves as '{system.name}' does for {FEWEST_POINTS} frames or more")
        _check_kind_of_motion(system, *chosen, clip.times[chosen[0].rows])
        rows, positions, size, breadth = _sharpen(clip, plate, masks, *chosen)
    except Refusal as error:
        raise error if str(error).endswith(".") else Refusal(f"{recording.path}: {error}.") from None
    times, seen = clip.times[rows] - clip.times[rows[0]], np.isfinite(positions[:, 0])
    filmed, count = system.as_filmed(times[seen], positions[seen])
    rows, times, positions = (array[: np.flatnonzero(seen)[count - 1] + 1] for array in (rows, times, positions))
    track = Tracks(times[None], positions[None, :, None], chosen[1].tolerance / 2)
    scene = fit_tracks(filmed, track, noise=None, starts=4, iterations=25).scenes[0]
    return Following(clip, masks, filmed, rows, positions, scene, track.outlier, size, breadth)
