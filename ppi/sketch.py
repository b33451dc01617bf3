"""A first, rough look of a video, from its masks: the background, and each object's ellipse, shadow, rod and spin."""

from dataclasses import dataclass, field

import numpy as np

from harness.physics.camera import Camera
from harness.physics.regression import line_direction
from harness.physics.system import System
from harness.vision.background import estimate_background
from harness.vision.cast_shadow import Shadow, find_shadow
from harness.vision.drawing import zoom_and_gain
from harness.vision.locate import hiding_pixels, read_track
from harness.vision.matte import mattes
from harness.vision.rods import Rod, find_rod
from harness.vision.spin import LEAST_CORRELATION, MovingPaint
from harness.vision.subpixel import locate_precisely
from ppi.settings import Settings

ALIASED_OUTLINE_RATE = 0.05
"""Without anti-aliasing an outline differs from frame to frame, and a field at the full rate would memorise that."""
SOLID = 0.85
"""An object that fills this share of its ellipse counts as solid. A rectangle fills 0.95."""
WHOLE = 0.9
"""The share of its area from which an object counts as in full view."""
LONGEST_BALL = 1.25
"""Length over width. Blur and perspective stretch a ball's outline by less in a quarter of its views."""
SQUAREST_BALL = 0.15
"""The fourth circular moment of an outline. It is 0 for a disc and 0.43 for a square."""


@dataclass(frozen=True)
class Cutout:
    """One video, split by its masks.

    `background` is (H, W, 3), from 0 to 255. `shares` (T, K, H, W) is each object's share of each pixel, and `track`
    (T, K, 2 or 3) its path. `occluders` (H, W) marks what stands in front of the object. `circular` (K,) marks
    the objects whose edge in the frames is a circle, whatever their masks take in or leave out.
    """

    frames: np.ndarray
    masks: np.ndarray
    background: np.ndarray
    shares: np.ndarray
    track: np.ndarray
    occluders: np.ndarray
    circular: np.ndarray

    @property
    def aliased(self) -> bool:
        """Whether every pixel is all object or all background."""
        return not ((self.shares > 0.05) & (self.shares < 0.95)).any()

    @property
    def unoccluded(self) -> np.ndarray:
        """Which frames (T,) show the whole object."""
        areas = self.shares.sum(axis=(1, 2, 3))
        return (areas > WHOLE * areas.max()) | ~self.occluders.any()


@dataclass
class ObjectSketch:
    """An object of one `colour`, from 0 to 1, in an ellipse with the moments `spread` (2, 2), and what goes with it.

    It fills the share `solidity` of that ellipse. Its observed path lies about `middle` (2,), between the corners
    `seen_range` (2, 2). An object `in_depth` is drawn as a body in a room, and any other as a flat sprite. `spin` (3,)
    is in radians a frame, and `rolling` (2,) in radians for each pixel that it travels.
    """

    rod: Rod
    shadow: Shadow = field(default_factory=Shadow.none)
    colour: np.ndarray = field(default_factory=lambda: np.zeros(3))
    spread: np.ndarray = field(default_factory=lambda: np.eye(2))
    solidity: float = 1.0
    round: bool = False
    outline_rate: float = 1.0
    middle: np.ndarray = field(default_factory=lambda: np.zeros(2))
    seen_range: np.ndarray = field(default_factory=lambda: np.zeros((2, 2)))
    in_depth: bool = False
    spin: np.ndarray = field(default_factory=lambda: np.zeros(3))
    rolling: np.ndarray = field(default_factory=lambda: np.zeros(2))

    @property
    def radius(self) -> float:
        return float(2 * np.linalg.det(self.spread) ** 0.25)

    @property
    def ball(self) -> bool:
        return self.round and self.in_depth


@dataclass(frozen=True)
class Sketch:
    """`background` is (H, W, 3), from 0 to 1, and `occluders` (H, W). The objects look so at `usual_prominence`."""

    background: np.ndarray
    occluders: np.ndarray
    usual_prominence: float
    camera: Camera
    objects: list[ObjectSketch]

    @classmethod
    def blank(cls, objects: int, height: int, width: int) -> Sketch:
        black = np.zeros((height, width, 3))
        return cls(black, black[..., 0], 1.0, Camera.usual(width, height), [ObjectSketch(Rod.none(objects))] * objects)


def cut_out(system: System, frames: np.ndarray, masks: np.ndarray, settings: Settings) -> Cutout:
    background = estimate_background(frames, masks)
    shares = mattes(frames, masks, background, system.objects)
    occluders = np.zeros(masks.shape[1:], bool)
    if settings.guided_object and system.objects == 1 and not system.cue:
        occluders = hiding_pixels(shares[:, 0], frames, background)
    if settings.search and not system.cue:
        located = locate_precisely(frames, masks, system.objects, background)
        track, circular = located.positions, located.is_round
    else:
        track, circular = read_track(system, shares, frames, background), np.zeros(system.objects, bool)
    return Cutout(frames, masks, background, shares, track, occluders, circular)


def sketch_video(
    system: System, camera: Camera, cutout: Cutout, poses: np.ndarray, slanted: bool, settings: Settings
) -> Sketch:
    """The sketch of a video whose objects turn as in `poses` (T, K, ·). A `slanted` one has a camera in its scene."""
    usual = float(np.median(np.nan_to_num(cutout.track[..., -1], nan=1.0)).clip(0.01))
    zooms = np.nan_to_num(zoom_and_gain(np, system.cue, np.insert(cutout.track, 2, 0, axis=-1), usual)[0], nan=1.0)
    turns = np.nan_to_num(poses[..., 2]) * system.rotates
    objects = [_ellipse(cutout, index, turns[:, index], zooms[:, index]) for index in range(system.objects)]
    video, shadow = (cutout.frames, cutout.masks, cutout.background, cutout.track), Shadow.none()
    in_a_scene = settings.guided_object and not system.cue
    if in_a_scene and settings.shadows:
        shadow = find_shadow(*video, max(sketch.radius for sketch in objects))
    for index, sketch in enumerate(objects):
        if in_a_scene and np.isfinite(cutout.track[:, index]).any():
            sketch.shadow = shadow
            if settings.rods:
                sketch.rod = find_rod(*video, index, sketch.radius)
            if settings.spin and sketch.round:
                # What stands in front of a ball would pass for paint that moves across it.
                in_full_view = np.where(cutout.unoccluded[:, None], cutout.track[:, index], np.nan)
                _add_spin(sketch, cutout.frames, in_full_view, turns[:, index], camera)
            spins = sketch.spin.any() or sketch.rolling.any()
            if settings.perspective and (slanted or sketch.shadow.darkness or spins):
                _add_depth(sketch, cutout.track[:, index])
    return Sketch(cutout.background / 255, cutout.occluders, usual, camera, objects)


def _ellipse(cutout: Cutout, index: int, turns: np.ndarray, zooms: np.ndarray) -> ObjectSketch:
    """Object `index` as a flat sprite, over its fullest views."""
    shares, sketch = cutout.shares[:, index], ObjectSketch(Rod.none(cutout.shares.shape[1]))
    areas = shares.sum(axis=(1, 2)) / zooms**2
    if not areas.any():
        return sketch
    fullest = np.flatnonzero(areas >= WHOLE * np.median(areas[areas > 0]))
    views = [_own_points(shares[frame], turns[frame], zooms[frame]) for frame in fullest]
    moments = np.array([np.cov([points.real, points.imag], aweights=weights, bias=True) for points, weights in views])
    moments += 0.02 * np.eye(2)
    sketch.spread = moments.mean(axis=0)
    sketch.solidity = np.clip(areas[fullest].mean() / (np.pi * sketch.radius**2) / SOLID, 0.3, 1)
    sketch.round = sketch.solidity == 1 and _is_round(views, moments, cutout.circular[index])
    sketch.colour = np.median(cutout.frames[shares > 0.75 * shares.max()], axis=0) / 255
    sketch.outline_rate = ALIASED_OUTLINE_RATE if cutout.aliased else 1.0
    return sketch


def _own_points(shares: np.ndarray, turn: float, zoom: float) -> tuple[np.ndarray, np.ndarray]:
    """The pixels of one view (H, W) as complex numbers in the object's own frame, and its share of each."""
    rows, columns = np.nonzero(shares)
    points, weights = (columns + 1j * rows) * np.exp(-1j * turn) / zoom, shares[rows, columns]
    return points - np.average(points, weights=weights), weights


def _is_round(views: list[tuple[np.ndarray, np.ndarray]], moments: np.ndarray, circular: bool) -> bool:
    """Whether the least stretched of the views, whose second moments are (V, 2, 2), show a disc.

    If its edge is `circular`, any corners are a shadow that the masks took in.
    """
    narrow, wide = np.linalg.eigvalsh(moments).T
    stretch = np.sqrt(wide / narrow)
    least = np.argsort(stretch)[: 1 + len(views) // 4]
    fourth = np.concatenate([views[index][1] * views[index][0] ** 4 for index in least])
    cornered = not circular and abs(fourth.sum()) >= SQUAREST_BALL * np.abs(fourth).sum()
    return bool(stretch[least].mean() < LONGEST_BALL and not cornered)


def _add_spin(
    sketch: ObjectSketch, frames: np.ndarray, positions: np.ndarray, turns: np.ndarray, camera: Camera
) -> None:
    """Let a ball at `positions` (T, 2) roll, or else spin steadily beyond its `turns` (T,), if its paint does so."""
    views = np.nan_to_num(positions - camera.centre) / camera.focal
    paint = MovingPaint(frames, positions, sketch.radius, views, turns)
    sketch.spin = paint.steady_spin()
    direction = line_direction(positions[np.isfinite(positions[:, 0])])
    rolling = np.array([np.cos(direction), np.sin(direction)]) / sketch.radius
    rolled = MovingPaint(frames, positions, sketch.radius, views, np.nan_to_num(positions) @ rolling)
    if rolled.match(np.zeros((1, 3))) > max(paint.match(sketch.spin[None])[0], LEAST_CORRELATION):
        sketch.spin, sketch.rolling = np.zeros(3), rolling


def _add_depth(sketch: ObjectSketch, positions: np.ndarray) -> None:
    """Make the sketch that of a body in a room, which was seen at `positions` (T, 2)."""
    sketch.in_depth, sketch.middle = True, np.nanmean(positions, axis=0)
    sketch.seen_range = np.nanquantile(positions, [0, 1], axis=0)
    if sketch.round:
        # Blur and perspective only ever stretch a ball's outline, so its narrowest width is the true one.
        sketch.spread = np.linalg.eigvalsh(sketch.spread)[0] * np.eye(2)
        sketch.outline_rate = 0.0
