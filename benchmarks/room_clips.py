"""Ray-cast phone clips with exact truth, from a camera that is tilted and sometimes held by hand."""

import functools
import itertools
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typer
import yaml

from benchmarks.filming import SYSTEMS, save
from harness.runs.config import config_folder
from harness.simulation.rooms.camera import Camera, aim_camera, held_by_hand
from harness.simulation.rooms.furniture import furnish
from harness.simulation.rooms.motion import Motion
from harness.simulation.rooms.motions import draw_motion
from harness.simulation.rooms.paints import toy
from harness.simulation.rooms.recording import Sensor, develop, expose, grains, margin_for, read_ruler, swayed
from harness.simulation.rooms.suite import HUE_STEP
from harness.simulation.rooms.view import View
from harness.simulation.sample import constant_ranges
from harness.simulation.settings import Light

CLIP_CONSTANTS = {"gravity": 9.81, "radius": [0.03, 0.055], "length": [0.5, 0.85], "slope": [18, 27], "side": [-1, 1]}
"""Where clips differ from a room dataset, in which gravity varies and the apparatus does not."""
STEPS = 39
"""A clip lasts as long as a video of the room dataset, which has this many steps of its experiment's dt."""
ROLL_PER_TILT = 3 / 20
HAND_HELD_SHARE, BARE_SHARE = 0.25, 0.35
ALIKE_SHARE = 0.3
"""Of the clips with two objects, those in which both have the same paint."""


@dataclass(frozen=True)
class FilmedClip:
    """A clip and its truth.

    `truth` holds the system's parameters and all the motion's constants, in metres, seconds and degrees. `camera`
    holds the arguments of `aim_camera`, the `sway` in degrees, the frame rate, and whether the room is `bare` of
    vertical edges. `scale` is a ruler in the first frame, as `--scale` takes it. `times` (T,), `centres` (T, 2) and
    `widths` (T,) are those of the frames and the first object, in seconds and pixels.
    """

    path: Path
    system: str
    truth: dict[str, float]
    camera: dict[str, float]
    scale: str
    times: np.ndarray
    centres: np.ndarray
    widths: np.ndarray


def _draw_motion(system: str, random: np.random.Generator) -> Motion:
    staging = yaml.safe_load((config_folder() / "experiment" / f"{system}.yaml").read_text("utf-8"))["room"]
    # A constant of 0, such as the slope of an air track, stays as it is.
    constants = {name: usual and CLIP_CONSTANTS.get(name, usual) for name, usual in staging["constants"].items()}
    return draw_motion(system, constant_ranges(constants), STEPS * staging["dt"], random)


def filmed_clip(
    path: Path,
    system: str,
    seed: int | list[int],
    tilt: float = 20,
    hand_held: bool | None = None,
    size: tuple[int, int] = (480, 360),
    ruler_on_path: bool = False,
) -> FilmedClip:
    """Write one H.264 clip whose camera has a yaw and a pitch of up to `tilt` degrees. With 0 it is square-on.

    Unless `hand_held` says otherwise, a quarter of the tilted clips are filmed by hand. The ruler lies where the room
    has it or, with `ruler_on_path`, from the first object's start to its end.
    """
    random = np.random.default_rng(seed)
    motion = _draw_motion(system, random)
    yaw, pitch, roll = tilt * random.uniform(-1, 1, 3) * [1, 1, ROLL_PER_TILT]
    aim = {"yaw": yaw, "pitch": pitch, "roll": roll, "field_of_view": random.uniform(50, 80)}
    by_chance, bare = random.random(2) < [HAND_HELD_SHARE if tilt else 0, BARE_SHARE]
    sway = random.uniform(0.7, 2) * (by_chance if hand_held is None else hand_held)
    # A brief motion is sometimes filmed at the higher rate, as its owner might choose.
    fps = int(random.choice([30, 60 if motion.seconds < 1.5 else 30]))
    times = np.arange(0, motion.seconds, 1 / fps)

    tripod = aim_camera(size, **aim)
    cameras = held_by_hand(tripod, times, sway, random) if sway else [tripod] * len(times)
    source = tripod.widened(margin_for(tripod, sway))
    view = View(source, furnish(random, bare), motion.props(), Light(), samples=2)
    sensor = Sensor(exposure=random.uniform(0.1, 0.5) / fps, samples=7, noise=random.uniform(1.5, 5))
    hue = random.random()
    step = HUE_STEP if motion.object_count > 1 and random.random() > ALIKE_SHARE else 0.0
    paints = [toy(hue + step * index) for index in range(motion.object_count)]
    pictures = expose(view, functools.partial(motion.moving, paints=paints), times, sensor)
    if sway:
        pictures = map(swayed, pictures, itertools.repeat(source), cameras)
    frames = map(develop, (picture.colours for picture in pictures), grains(tripod, sensor.noise, random), strict=False)
    save(path, frames, fps, quality=int(random.integers(20, 28)))

    truth = {name: float(value) for name, value in {**motion.constants, **motion.parameters(tripod)}.items()}
    setup = {name: float(value) for name, value in {**aim, "sway": sway, "fps": fps, "bare": bare}.items()}
    ends = motion.centres(times[[0, -1]])[:, 0] if ruler_on_path else motion.ruler()
    ruler = ",".join(f"{number:.2f}" for number in read_ruler(ends, cameras[0], size[0], random))
    return FilmedClip(path, system, truth, setup, ruler, times, *_centres_and_widths(motion, times, cameras))


def _centres_and_widths(motion: Motion, times: np.ndarray, cameras: list[Camera]) -> tuple[np.ndarray, np.ndarray]:
    solid = motion.objects(times)[0]
    frames = list(zip(cameras, solid.centre, strict=True))
    centres = [camera.project(centre) for camera, centre in frames]
    widths = [2 * solid.half.max() * camera.focal / camera.depth(centre) for camera, centre in frames]
    return np.array(centres), np.array(widths)


def main(out: Path, clips: int = 40, square_on: int = 10, seed: int = 1) -> None:
    """Write tilted and square-on clips, each with its true centres as CSV, and a clips.json that lists them."""
    out.mkdir(parents=True, exist_ok=True)
    manifest = []
    for index in range(clips + square_on):
        system, kind = SYSTEMS[index % len(SYSTEMS)], "tilted" if index < clips else "square"
        path = out / f"{kind}_{system}_{index:03}.mp4"
        clip = filmed_clip(path, system, [seed, index], tilt=20 if index < clips else 0)
        table = np.column_stack([clip.times, clip.centres, clip.widths])
        np.savetxt(path.with_suffix(".csv"), table, "%.4f", ",", header="time,x,y,width", comments="")
        main_value = next(name for name in ("acceleration", "k_over_m", "gravity") if name in clip.truth)
        expected = {main_value: {"value": clip.truth[main_value], "tolerance": 0.04}}
        entry = {"file": path.name, "system": system, "options": {"scale": clip.scale}, "expected": expected}
        manifest.append(entry | {"truth": clip.truth, "camera": clip.camera})
    (out / "clips.json").write_text(json.dumps(manifest, indent=1))


if __name__ == "__main__":
    typer.run(main)
