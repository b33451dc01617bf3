"""Starting values from the masks. They matter because pixel loss is flat once the drawn object misses the true one."""

from dataclasses import dataclass, replace

import numpy as np

from harness.fitting.least_squares import Tracks
from harness.fitting.perspective import SceneFit, fit_scenes
from harness.fitting.search import fit_tracks
from harness.fitting.strays import with_strays
from harness.model import Observations
from harness.physics.camera import Pinhole
from harness.physics.recipes import Stepped
from ppi.mask_start import learned_values, start_from_masks
from ppi.settings import Settings
from ppi.sketch import Cutout, Sketch, cut_out, sketch_video

MATTE_NOISE, OCCLUDED_NOISE = 0.005, 0.1
"""The least error of a track, in pixels, when the object is in full view and when something hides part of it."""


@dataclass(frozen=True)
class Start:
    """Where the fit of N videos starts. The scenes of `fit` come from the `tracks` of the videos' `cutouts`."""

    cutouts: list[Cutout]
    sketches: list[Sketch]
    tracks: Tracks
    fit: SceneFit


def find_start(observations: Observations, settings: Settings, scenes: np.ndarray | None = None) -> Start:
    """Starting values for each video alone. Given `scenes` (N, P), the physics starts there, all free."""
    system, masks = observations.system, observations.masks
    assert masks is not None
    cutouts = [cut_out(system, *video, settings) for video in zip(observations.frames, masks, strict=True)]
    positions = np.array([cutout.track for cutout in cutouts])
    tracks = Tracks(observations.times, positions, lasting_error=observations.lasting_error)
    if scenes is not None:
        fit = SceneFit(system, scenes, np.ones(scenes.shape, bool))
    elif settings.search:
        fit = search(observations, tracks, cutouts, settings)
    else:
        fit = _unsearched(observations, tracks, settings)
    slanted = fit.free @ np.isin(fit.system.names, "yaw")
    videos = zip(cutouts, fit.system.simulate(fit.scenes, observations.times), slanted, strict=True)
    sketches = [sketch_video(system, observations.camera, *video, settings) for video in videos]
    return Start(cutouts, sketches, tracks, fit)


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
    if observations.filmed_with:
        fit = with_strays(fit, tracks)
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
