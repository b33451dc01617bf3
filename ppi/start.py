"""Starting values from the masks. They matter because pixel loss is flat once the drawn object misses the true one."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from harness.fitting.least_squares import Tracks
from harness.fitting.perspective import SceneFit, fit_scenes
from harness.fitting.search import fit_tracks
from harness.fitting.strays import with_strays
from harness.model import Observations
from harness.physics.camera import Pinhole
from harness.physics.recipes import Stepped
from harness.support.processes import ChildProcesses
from harness.vision.images import grow
from harness.vision.stabilise import steady
from ppi.mask_start import learned_values, start_from_masks
from ppi.settings import Settings
from ppi.sketch import Cutout, Sketch, cut_out, sketch_video

MATTE_NOISE, OCCLUDED_NOISE = 0.005, 0.1
"""The least error of a track, in pixels, when the object is in full view and when something hides part of it."""
LEAST_PIXELS_A_PROCESS = 2**20
"""Fewer observed pixels take less time than starting a process for them does."""


@dataclass(frozen=True)
class Start:
    """Where the fit of N videos starts. The scenes of `fit` come from the `tracks`.

    `frames` (N, T, H, W, 3) are steadied, and `masked` (N, T, H, W) marks their pixels in or beside a mask.
    `unoccluded` (N, T) marks the frames that show the whole object.
    """

    frames: np.ndarray
    masked: np.ndarray
    unoccluded: np.ndarray
    sketches: list[Sketch]
    tracks: Tracks
    fit: SceneFit


def find_start(observations: Observations, settings: Settings, cores: int = 1) -> Start:
    """Starting values for each video alone. Many videos are shared out among `cores` processes."""
    processes = min(cores, len(observations), observations.frames[..., 0].size // LEAST_PIXELS_A_PROCESS)
    if processes > 1:
        parts = [observations[rows] for rows in np.array_split(np.arange(len(observations)), processes)]
        with ChildProcesses(processes, threads=1) as children:
            start = _joined(list(children.map(partial(_start_from_tracks, settings=settings), parts)))
    else:
        start = _start_from_tracks(observations, settings)
    if settings.search and observations.filmed_with:
        return replace(start, fit=with_strays(start.fit, start.tracks))
    return start


def _joined(parts: list[Start]) -> Start:
    """All their videos. If only some have a camera, it is held at neutral in the rest."""
    system = max((part.fit.system for part in parts), key=lambda each: len(each.names))
    fits = [part.fit.widened(system) for part in parts]
    times = np.vstack([part.tracks.times for part in parts])
    positions = np.vstack([part.tracks.positions for part in parts])
    return Start(
        frames=np.vstack([part.frames for part in parts]),
        masked=np.vstack([part.masked for part in parts]),
        unoccluded=np.vstack([part.unoccluded for part in parts]),
        sketches=[sketch for part in parts for sketch in part.sketches],
        tracks=replace(parts[0].tracks, times=times, positions=positions),
        fit=SceneFit(system, np.vstack([fit.scenes for fit in fits]), np.vstack([fit.free for fit in fits])),
    )


def start_at(scenes: np.ndarray, observations: Observations, settings: Settings) -> Start:
    """The start whose physics is `scenes` (N, P), all free."""
    cutouts, tracks = _located(observations, settings)
    fit = SceneFit(observations.system, scenes, np.ones(scenes.shape, bool))
    return _sketched(observations, cutouts, tracks, fit, settings)


def _start_from_tracks(observations: Observations, settings: Settings) -> Start:
    cutouts, tracks = _located(observations, settings)
    if settings.search:
        fit = search(observations, tracks, cutouts, settings)
    else:
        fit = _unsearched(observations, tracks, settings)
    return _sketched(observations, cutouts, tracks, fit, settings)


def _located(observations: Observations, settings: Settings) -> tuple[list[Cutout], Tracks]:
    frames, masks = observations.frames, observations.masks
    if settings.steady:
        frames, masks = steady(frames, masks, may_shake=observations.may_shake)
    assert masks is not None
    cutouts = [cut_out(observations.system, *video, settings) for video in zip(frames, masks, strict=True)]
    positions = np.array([cutout.track for cutout in cutouts])
    return cutouts, Tracks(observations.times, positions, lasting_error=observations.lasting_error)


def _sketched(
    observations: Observations, cutouts: list[Cutout], tracks: Tracks, fit: SceneFit, settings: Settings
) -> Start:
    slanted = fit.free @ np.isin(fit.system.names, "yaw")
    videos = zip(cutouts, fit.system.simulate(fit.scenes, observations.times), slanted, strict=True)
    return Start(
        frames=np.array([cutout.frames for cutout in cutouts]),
        masked=np.array([grow(cutout.masks, 1) for cutout in cutouts]),
        unoccluded=np.array([cutout.unoccluded for cutout in cutouts]),
        sketches=[sketch_video(observations.system, observations.camera, *video, settings) for video in videos],
        tracks=tracks,
        fit=fit,
    )


def search(observations: Observations, tracks: Tracks, cutouts: list[Cutout], settings: Settings) -> SceneFit:
    """The scenes that fit the tracks best, with a camera and drag where the settings and the tracks call for them."""
    system, camera = observations.system, observations.camera
    noise = np.array([OCCLUDED_NOISE if cutout.occluders.any() else MATTE_NOISE for cutout in cutouts])
    if isinstance(system, Stepped) or not (settings.perspective or settings.homography):
        flat = fit_tracks(system, tracks, noise)
        fit = SceneFit(system, flat.scenes, flat.free)
    elif settings.homography:
        fit = fit_scenes(system, tracks, camera.steep(), noise, real_camera=True)
    else:
        fit = fit_scenes(system, tracks, camera, noise, observations.real_camera)
    # An aliased track is too coarse to say that the object starts at rest, so the pixels decide.
    states = [quantity.role == "state" for quantity in fit.system.quantities]
    return replace(fit, free=fit.free | np.outer([cutout.aliased for cutout in cutouts], states))


def _unsearched(observations: Observations, tracks: Tracks, settings: Settings) -> SceneFit:
    system, size = observations.system, observations.frames.shape[3:1:-1]
    if settings.homography and not isinstance(system, Stepped):
        system = Pinhole(system, observations.camera.steep())
    videos = zip(tracks.times, tracks.positions, strict=True)
    scenes = np.array([start_from_masks(system, *video, size, settings) for video in videos])
    return SceneFit(system, scenes, np.tile(learned_values(system, settings), (len(scenes), 1)))
