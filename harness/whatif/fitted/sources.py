"""Make a world of a run folder, or of the output of `measure`."""

import functools
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from harness.data.layout import Dataset, open_dataset
from harness.errors import Refusal
from harness.measure.scene import read_scene
from harness.model import Observations
from harness.physics.camera import system_of_scene
from harness.physics.integrate import runge_kutta_step
from harness.physics.scale import ruler_scale
from harness.physics.system import System
from harness.physics.views import Slanted
from harness.runs.observing import observe
from harness.runs.reopen import SavedModel, SavedRun, read_run
from harness.vision.background import estimate_background
from harness.vision.cutouts import Cutouts, cut_out
from harness.vision.images import grow
from harness.vision.locate import read_track
from harness.whatif.fitted.episode import STEPS, STILL, Episode
from harness.whatif.fitted.figures import crossings
from harness.whatif.fitted.units import rounded
from harness.whatif.fitted.world import FittedWorld

HUES = {"red": 0, "orange": 30, "yellow": 58, "green": 120, "cyan": 180, "blue": 230, "purple": 280, "pink": 325}
HUE_RANGE = 35
"""Degrees from a hue within which someone might use its name."""
CORE = 0.3
"""The share of an object's pixels, from its centre out, that give its colour."""
SOFT_EDGE = 1.2
"""Pixels by which a cut-out is larger than its object."""
REWIND_STEPS = 8
"""Newton steps back to the moment of release. One would do without drag."""


def colour_names(colour: np.ndarray) -> list[str]:
    """What someone might call an RGB colour, the likeliest name first."""
    pixel = (colour / 255).astype(np.float32)[None, None]
    hue, saturation, value = cv2.cvtColor(pixel, cv2.COLOR_RGB2HSV)[0, 0].tolist()
    away = {name: abs((hue - centre + 180) % 360 - 180) for name, centre in HUES.items()}
    hues = [name for name in sorted(away, key=away.__getitem__) if away[name] <= HUE_RANGE]
    greys = ["black", "grey"] if value < 0.3 else ["grey", "white", "black"] if value < 0.7 else ["white", "grey"]
    if saturation < 0.2 or value < 0.15:
        return greys + hues if saturation > 0.08 else greys
    if "orange" in hues:
        hues.append("brown")
    return hues + greys if saturation < 0.4 or value < 0.3 else hues


def _core_colour(sprite: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """The RGB colour at the middle of a cut-out (H, W, 4)."""
    rows, columns = np.indices(sprite.shape[:2]) + 0.5
    distance, opacity = np.hypot(columns - pose[0], rows - pose[1]), sprite[..., 3]
    reach = np.quantile(distance[opacity > 0], CORE) if opacity.any() else 0
    core = (opacity > 0.99) & (distance <= max(reach, 1))
    return np.median(sprite[core][:, :3], axis=0) if core.any() else np.zeros(3)


def _episode(view: System, scene: dict[str, float], times: np.ndarray, cutouts: Cutouts) -> Episode:
    # What was particular to the filmed impacts says nothing about other ones.
    undisturbed = {one.name: one.neutral or 0.0 for one in view.quantities if one.role == "disturbance"}
    colours = [colour_names(_core_colour(sprite, pose)) for sprite, pose in cutouts.objects]
    areas = [sprite[..., 3].sum() for sprite, _ in cutouts.objects]
    radii = [max(float(np.sqrt(area / np.pi)) - SOFT_EDGE, 0.5) for area in areas]
    height, width = cutouts.plate.shape[:2]
    return Episode(
        view, {name: scene[name] for name in view.names} | undisturbed, times, (width, height), colours, radii
    )


def _next_turn(episode: Episode, period: float) -> tuple[Episode, float] | None:
    """A swing from its next turning point on, and the time of that."""
    times = np.linspace(0, 2 * period, STEPS // 4)
    turns = crossings(times[1:] - times[1] / 2, np.diff(episode.trajectory(times)[:, 0]))
    return (episode.launched(episode.state(turns[0])[0], np.zeros(1)), turns[0]) if len(turns) else None


def _rewound(episode: Episode) -> tuple[Episode, float] | None:
    """A fall or a slide from where it had no speed along its pull, and the time of that, which is negative."""
    acceleration = functools.partial(episode.system.acceleration, np, episode.arrays)
    (position, velocity), time = episode.state(), 0.0
    pull = acceleration(position, 0 * velocity)
    if velocity @ pull <= 0:  # It was thrown, or nothing pulls it.
        return None
    for _ in range(REWIND_STEPS):
        step = -(velocity @ pull) / (pull @ pull)
        with np.errstate(all="ignore"):
            position, velocity = runge_kutta_step(acceleration, position, velocity, step)
        time += step
    if not abs(velocity @ pull) < STILL * episode.speeds.max() * np.linalg.norm(pull):  # As at a terminal speed.
        return None
    times = np.linspace(0, episode.times[-1] - time, len(episode.times))
    released = replace(episode.launched(position, velocity), times=times)
    near_picture = np.abs(released.poses(times[:1])[0, :, :2] / episode.size - 0.5) <= 0.75
    return (released, time) if near_picture.all() else None


def _from_release(episode: Episode) -> tuple[Episode, list[str]]:
    """A filmed episode from the moment at which it is let go, since its free motion was caught somewhere after that."""
    if episode.system.objects > 1 or not episode.velocities().any():
        return episode, []
    period = episode.system.period(episode.arrays)
    found = _next_turn(episode, period) if period else _rewound(episode)
    if found is None:
        return episode, []
    released, time = found
    when = f"{rounded(abs(time), 's')} {'after' if time > 0 else 'before'} the first frame that was fitted"
    return released, [f"The clock starts where the object is let go, {when}."]


def world_of_measurement(folder: Path) -> FittedWorld:
    saved = read_scene(folder)
    episode = _episode(saved.system, saved.values, saved.times, saved.cutouts)
    episode, notes = _from_release(replace(episode, scale=saved.metre, zoom=saved.zoom))
    return FittedWorld(episode, lambda: saved.cutouts, notes)


def _scale_of(dataset: Dataset, video: int) -> float | None:
    """Pixels a metre in a converted video that had a scale, and was not squashed."""
    source = dataset.file["test/source"]
    scale = source["pixels_per_metre"][video] * source["resize"][video]
    return float(scale.mean()) if np.isclose(scale[0], scale[1], rtol=0.05) else None


def _track_and_cutouts(video: Observations) -> tuple[np.ndarray, Cutouts]:
    """The track (T, K, ·) of one video's masks, and its objects, each cut from the frame that shows most of it."""
    assert video.masks is not None
    frames, masks, objects = video.frames[0], video.masks[0], []
    background, numbers = estimate_background(frames, masks), np.arange(1, video.system.objects + 1)
    track = read_track(video.system, masks[:, None] == numbers[:, None, None], frames, background)
    for number in numbers:
        fullest = (masks == number).sum(axis=(1, 2)).argmax()
        cut = grow(masks[fullest, None] == number, 1)[0] & np.isin(masks[fullest], (0, int(number)))
        objects.append(cut_out(frames[fullest], cut, np.insert(track[fullest, number - 1], 2, 0)))
    return track, Cutouts(background, objects, video.system.cue)


def _episode_of_run(run: SavedRun, dataset: Dataset) -> tuple[Episode, Cutouts, list[str]]:
    view, (height, width) = system_of_scene(dataset.system, run.scene), dataset.shape()[2:4]
    if "recede_x" in run.scene:
        view = Slanted.in_picture(view, width, height)
    if not run.scene.keys() >= set(view.names):
        raise Refusal(f"{run.folder}: '{run.model}' gives no fitted scene to simulate. ppi, paig and track do.")
    if not np.isfinite(list(run.scene.values())).all():
        raise Refusal(f"{run.folder}: the fit of video {run.video} failed. Choose another with --video.")
    observed = observe(dataset, "test", 1, masks=run.masks, first=run.video)
    times = dataset.times("test", run.video + 1)[-1]
    track, cutouts = _track_and_cutouts(observed)
    # The model numbers the objects in its own order.
    fitted = view.simulate(view.pack(run.scene), observed.times[0])
    distances = np.linalg.norm(fitted[:, :, None, :2] - track[:, None, :, :2], axis=-1)
    order = np.nansum(distances, axis=0).argmin(axis=1)
    cutouts = replace(cutouts, objects=[cutouts.objects[index] for index in order])
    episode, notes = _episode(view, run.scene, times - times[0], cutouts), list[str]()
    if "test/source/pixels_per_metre" in dataset.file:
        episode, notes = _from_release(replace(episode, scale=_scale_of(dataset, run.video)))
    if observed.rulers is not None:
        episode = replace(episode, scale=float(ruler_scale(run.scene, observed.rulers[0])))
    return episode, cutouts, notes


def world_of_run(
    folder: Path, video: int, dataset_path: Path | None, config_dir: Path | None, child: Executor
) -> FittedWorld:
    """A model that has no decoder is drawn with objects cut from its video."""
    run = read_run(folder, dataset_path, video)
    model = SavedModel(run, child, config_dir) if run.scene and run.has_model else None
    with open_dataset(run.dataset) as dataset:
        episode, cutouts, notes = _episode_of_run(run, dataset)
    return FittedWorld(episode, lambda: (model.painter() if model else None) or cutouts, notes)
