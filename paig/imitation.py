"""Build a decoder that already imitates the training videos, so that gradient descent has only the details to learn."""

import numpy as np
from scipy import stats

from harness.physics.camera import Pinhole, plane_axes
from harness.physics.system import System
from harness.vision.cast_shadow import DARK, MOST_FRAMES, Shadow, find_shadow
from harness.vision.drawing import zoom_and_gain
from harness.vision.locate import hiding_pixels
from harness.vision.rods import Rod, find_rod
from paig.bodies import GROWTH_PACE, SHUTTER_PACE, Layout
from paig.decoder import Decoder, sweeps_of
from paig.examples import Examples
from paig.pixels import in_own_axes
from paig.settings import Settings
from paig.sighting import Sighting
from paig.start import LEAST_NOISE, Start
from paig.templates import round_radii

MANY_VIEWS = 200
"""A template that is finer than the picture needs this many views, at many offsets within a pixel."""
NOISY_SCALE = 2
"""The most cells a pixel for noisy videos. Each cell of a finer template would average too few views."""
BLUR_EVIDENCE = 5.0
"""In standard errors: how clearly the objects must lengthen with their speed."""
FILMED_SHUTTER = 0.3
"""Where the shutter of noisy videos starts at least. A camera always blurs, but a rough matte may not show it."""
LONG_STREAK = 0.75
"""In radii. A template would keep so long a blur at every speed, so even a few views of a ball make a sphere."""
MOMENT_SPACING = 1.5
"""Pixels between the moments of a fast object's exposure."""
FEWEST_MOMENTS, MOST_MOMENTS = 3, 7
CONTACT_DARKNESS = 0.12
"""The share of the light that is missing where an object rests on something."""
IMITATED_VIEWS = 96


def imitating_decoder(examples: Examples, settings: Settings) -> Decoder:
    """A decoder for the examples' videos, with their objects where they were located."""
    start, system, setup = examples.start, examples.observations.system, examples.setup
    sightings, poses = examples.sightings, examples.poses(examples.located)
    shutter = 0.0
    if settings.blur and not system.cue:
        shutter = max(_shutter(sightings, poses), FILMED_SHUTTER * (start.noise > LEAST_NOISE))
    shadows, rods = _shadows_and_rods(start, sightings, poses, settings)
    view = setup.system if setup else system
    streaks = shutter * np.linalg.norm([sweeps_of(path) for path in poses], axis=-1)
    layout = _layout(start, view, sightings, streaks, settings)
    layout = layout._replace(
        moments=_moments(streaks) if shutter else 1,
        mixes_light=layout.depth and not layout.balls,
        contact=settings.shadows and layout.balls and _rests_on_something(sightings),
        shadows=any(shadow.darkness for shadow in shadows),
        rods=any(rod.found for rod in rods),
    )
    decoder = Decoder(start, system, layout, settings)
    decoder.surroundings.start_from(shadows, rods)
    bodies, middle = decoder.bodies, np.nanmean(poses[..., :2], axis=(0, 1, 2))
    bodies.middle.assign(middle)
    bodies.seen_range.assign((np.nanquantile(poses[..., :2], [0.03, 0.97], axis=(0, 1, 2)) - middle) / bodies.side)
    bodies.shutter.assign(shutter / SHUTTER_PACE)
    plane = np.eye(3)
    if setup and isinstance(view, Pinhole):
        sizes = view.magnification(np, view.unpack(setup.mean), (middle + np.eye(3, 2, -1))[None])[0]
        bodies.growth.assign((sizes[1:] / sizes[0] - 1) * bodies.side / GROWTH_PACE)
        plane = plane_axes(view.unpack(setup.mean))
    if system.cue:
        bodies.usual.assign(np.nanmedian(poses[..., 3]))
    elif system.objects == 1:
        decoder.clear.assign(1.0 - _occluders(sightings))
    bodies.start_from(_mean_views(decoder, sightings, poses), examples.observations.camera, plane)
    return decoder


def _layout(start: Start, view: System, sightings: list[Sighting], streaks: np.ndarray, settings: Settings) -> Layout:
    """The templates' fineness and parts, for a system as the search has found it and objects that blur by `streaks`."""
    many_views = len(sightings) * len(sightings[0].frames) >= MANY_VIEWS
    noisy = start.noise > LEAST_NOISE
    finest = min(settings.template_scale, NOISY_SCALE) if noisy else settings.template_scale
    # A short filmed path may not reveal the perspective that changes an object's look further on.
    depth = settings.perspective and not view.cue and (isinstance(view, Pinhole) or noisy)
    is_round = np.mean([np.isfinite(round_radii(one.shares.mean(axis=0))) for one in sightings], axis=0) > 0.5
    smeared = np.median(streaks) > LONG_STREAK * start.radius
    boxes, balls = bool(depth and not is_round.any()), bool(depth and is_round.all() and (many_views or smeared))
    return Layout(scale=finest if many_views else 1, many_views=many_views, depth=depth, boxes=boxes, balls=balls)


def _moments(streaks: np.ndarray) -> int:
    """At how many moments of an exposure objects must be drawn, if they move by `streaks` pixels in one."""
    return int(np.clip(np.ceil(np.quantile(streaks, 0.9) / MOMENT_SPACING), FEWEST_MOMENTS, MOST_MOMENTS))


def _shutter(sightings: list[Sighting], poses: np.ndarray) -> float:
    """The share of the time for which the shutter is open, or 0 if no blur shows.

    A blur of length L adds L² / 12 to the second moment of a matte along the motion, and nothing across it.
    """
    shares = np.concatenate([sighting.shares for sighting in sightings])
    sweeps = np.concatenate([sweeps_of(path) for path in poses]) @ [1, 1j]
    mass = shares.sum(axis=(2, 3))
    whole = (np.abs(mass / np.median(mass, axis=0).clip(1e-6) - 1) < 0.25) & (sweeps != 0)
    # As complex numbers, squares hold the excess of one direction over the one across it.
    index, weights = np.arange(shares.shape[-1]), shares[whole] / mass[whole, None, None]
    points = index + 1j * index[:, None]
    elongation = (weights * points**2).sum(axis=(1, 2)) - (weights * points).sum(axis=(1, 2)) ** 2
    expected = sweeps[whole] ** 2 / 12
    if len(expected) < 4 or not expected.std():
        return 0.0
    x, y = (np.r_[part.real, part.imag] for part in (expected - expected.mean(), elongation - elongation.mean()))
    line = stats.linregress(x, y)
    return float(np.sqrt(min(line.slope, 1.0))) if line.slope > BLUR_EVIDENCE * line.stderr + 0.01 else 0.0


def _shadows_and_rods(
    start: Start, sightings: list[Sighting], poses: np.ndarray, settings: Settings
) -> tuple[list[Shadow], list[Rod]]:
    """Each object's shadow and rod, in frames from all the videos that have the first one's background."""
    background, objects = sightings[0].background, poses.shape[2]
    alike = np.array([sighting.background is background for sighting in sightings])
    views = np.argwhere(np.isfinite(poses).all(axis=(2, 3)) & alike[:, None])
    views = np.random.default_rng(0).permutation(views)[:MOST_FRAMES]
    frames = np.array([sightings[video].frames[frame] for video, frame in views])
    masks = np.array([sightings[video].masks[frame] for video, frame in views])
    scene, positions = (frames, masks, 255 * background), poses[*views.T][..., :2]
    shadows, rods = [Shadow.none()] * objects, [Rod.none(objects)] * objects
    if settings.shadows:
        shadows = [find_shadow(*scene, positions, start.radius)] * objects
    if settings.rods:
        rods = [find_rod(*scene, positions, k, start.radius) for k in range(objects)]
    return shadows, rods


def _rests_on_something(sightings: list[Sighting]) -> bool:
    """Whether the scene is nearly always darker at the same place just below an object."""
    colours, backgrounds = map(np.concatenate, zip(*(sighting.colours() for sighting in sightings), strict=True))
    clear = np.concatenate([sighting.shares for sighting in sightings]) < 0.1
    darkening = clear * (backgrounds - colours).mean(axis=-1) / (backgrounds.mean(axis=-1) + DARK / 255)
    seen = np.concatenate([np.isfinite(sighting.positions[..., 0]) for sighting in sightings])
    below = darkening[seen][:, darkening.shape[2] // 2 :]
    return bool(np.quantile(below, 0.1, axis=0).max() > CONTACT_DARKNESS)


def _occluders(sightings: list[Sighting]) -> np.ndarray:
    """The pixels (H, W) that hide a lone object in several of the videos, and hardly ever show it."""
    hiding = np.sum([hiding_pixels(one.masks > 0, one.frames, 255 * one.background) for one in sightings], axis=0)
    showing = np.sum([sighting.masks.any(axis=0) for sighting in sightings], axis=0)
    return hiding > 4 * showing + len(sightings) // 16


def _mean_views(decoder: Decoder, sightings: list[Sighting], poses: np.ndarray) -> np.ndarray:
    """Templates (K, S, S, 4): each object's mean look in its own axes, in views that show it whole."""
    bodies, each_pose = decoder.bodies, poses.reshape(-1, *poses.shape[2:])
    colours, backgrounds = map(np.concatenate, zip(*(sighting.colours() for sighting in sightings), strict=True))
    shares = np.concatenate([sighting.shares for sighting in sightings])
    centres = each_pose[..., :2] - 0.5 - np.concatenate([sighting.corners for sighting in sightings])
    zooms = decoder.zooms(each_pose)
    gains = zoom_and_gain(np, bodies.cue, each_pose, np.nanmedian(each_pose[..., -1]))[1]
    areas = shares.sum(axis=(2, 3)) / (zooms**2 * gains)
    templates, cells = np.zeros((bodies.objects, bodies.cells, bodies.cells, 4), np.float32), bodies.cells
    for k in range(poses.shape[2]):
        seen = np.flatnonzero(np.isfinite(each_pose[:, k]).all(axis=-1))
        whole = seen[areas[seen, k] >= 0.95 * np.median(areas[seen, k])]
        views = whole[:: 1 + len(whole) // IMITATED_VIEWS]
        for view in views:
            opacity = shares[view, k, ..., None]
            if bodies.cue:
                opacity = (opacity / np.median(opacity[opacity >= 0.5 * opacity.max()])).clip(0, 1)
            content = (colours[view, k] - backgrounds[view, k]) / gains[view, k] + opacity * backgrounds[view, k]
            cut_out = np.dstack([content * (opacity > 0), opacity]).astype(np.float32)
            turn = each_pose[view, k, 2] * bodies.turns
            step = zooms[view, k] / decoder.layout.scale
            templates[k] += in_own_axes(cut_out, centres[view, k], turn, step, cells) / len(views)
    return templates
