"""`measure`: follow the object, fit its motion through the camera, and work out values and errors."""

from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from harness.errors import Refusal
from harness.fitting.checks import NoAnswer
from harness.fitting.least_squares import Tracks
from harness.fitting.noise import Circumstances
from harness.fitting.posterior import posterior
from harness.measure.folder import MEASUREMENT
from harness.measure.measurement import Measurement
from harness.measure.notes import notes_on
from harness.measure.outputs import write_outputs
from harness.measure.result_page import write_result_page
from harness.measure.values import Estimate, estimate, reported_values, results_of
from harness.motion.choice import likely_motions, possible_systems
from harness.motion.follow import follow_footage
from harness.motion.footage import Footage
from harness.motion.movers import Movers, find_movers
from harness.motion.options import Options
from harness.motion.scale import scale_of
from harness.motion.tracked import TrackedMotion
from harness.physics.system import System
from harness.support.files import write_json

TRUSTED_SHIFT = 1.5
"""The fit to the pixels is kept only if it moves no value by more than this many standard errors."""


class Undetermined(Refusal):
    """A system fits, but the clip does not determine its main parameter."""


def _refined(
    motion: TrackedMotion, options: Options, before: dict[str, Estimate], helper: Executor
) -> np.ndarray | None:
    """The scene that best explains the pixels, if it can be trusted."""
    # Hydra and the model's contract are slow to load, and most measurements need neither.
    from harness.measure.pixels import refine_on_pixels

    scene = refine_on_pixels(motion, helper)
    if scene is None:
        return None
    after = results_of(motion, options, scene)
    moved = (abs(after[name].value - one.result.value) > TRUSTED_SHIFT * one.stderr for name, one in before.items())
    return None if any(moved) else scene


def evaluate(
    motion: TrackedMotion, system: System, options: Options, refiner: Executor | None = None
) -> tuple[Measurement, TrackedMotion]:
    """The measurement, and the motion with the scene behind it."""
    clip, track = motion.clip, Tracks(motion.times[None], motion.positions[None])
    found = posterior(motion.system, motion.scene, track, Circumstances(clip.drift, motion.size.max(), motion.is_round))
    motion, estimates = replace(motion, scene=found.scene), estimate(motion, options, found)
    refined = _refined(motion, options, estimates, refiner) if refiner else None
    if refined is not None:
        motion, results = replace(motion, scene=refined), results_of(motion, options, refined)
        estimates = {name: replace(one, result=results[name]) for name, one in estimates.items()}
    values, main = reported_values(system, estimates), next(iter(system.units))
    if values[main].value is None:
        reason = f"as a '{system.name}', the motion is too short, or too steady, to determine {main}"
        raise Undetermined(f"{clip.recording.path}: {reason}.")
    scale = scale_of(motion, options)
    errors = (motion.positions - motion.fitted) * clip.zoom
    measurement = Measurement(
        system=system.name,
        video=clip.recording.path.name,
        parameters=values,
        frames=(int(clip.frames[motion.rows[0]]), int(clip.frames[motion.rows[-1]]) + 1),
        pixels_per_metre=None if scale is None else options.pixels_per_metre or scale.pixels,
        misfit=float(np.sqrt(np.nanmean((errors**2).sum(axis=-1)))),
        refined_on_pixels=refined is not None,
        notes=[*clip.source.notes, *motion.notes, *notes_on(motion, options, values, estimates)],
    )
    return measurement, motion


def _evaluate_likeliest(
    movers: Movers, systems: list[System], refiner: Executor | None
) -> tuple[Measurement, TrackedMotion]:
    """The likeliest system whose main value the clip determines. A slide with no clear acceleration, say, gives way."""
    for system, motion in likely_motions(movers, systems):
        with suppress(Undetermined):
            return evaluate(motion, system, movers.options, refiner)
    raise NoAnswer("it is too short to determine the values of the closest one")


def _without_system(movers: Movers, folder: Path | None, reason: str) -> Measurement:
    """The result for a motion that no system fits. Its tracks are still written."""
    # It needs pandas, which is slow to load.
    from harness.measure.tracks import frames_of, tracking_of

    tracking = tracking_of(movers, folder)
    notes = [*tracking.notes, f"No system fits this motion: {reason}. Its track is all that was measured."]
    frames, scale = frames_of(tracking.objects[0]), tracking.pixels_per_metre
    return Measurement(None, tracking.video, {}, frames, scale, misfit=None, refined_on_pixels=False, notes=notes)


def _measure_into(
    folder: Path | None, footage: Footage, system: System | None, options: Options, helper: Executor, refine: bool
) -> Measurement:
    refiner = helper if refine else None
    if system is None:
        systems = possible_systems(options)
        movers = find_movers(footage, options, systems)
        try:
            measurement, motion = _evaluate_likeliest(movers, systems, refiner)
        except NoAnswer as error:
            return _without_system(movers, folder, str(error))
    else:
        measurement, motion = evaluate(follow_footage(footage, system, options), system, options, refiner)
    if folder is not None:
        write_outputs(folder, motion, measurement, options, helper)
    return measurement


def measure_footage(
    footage: Footage, system: System | None, options: Options, folder: Path | None, helper: Executor, refine: bool
) -> Measurement:
    """Measure the system, or else the one that fits best, and write all results into the `folder` if there is one."""
    measurement = _measure_into(folder, footage, system, options, helper, refine)
    if folder is not None:
        write_json(folder / MEASUREMENT, measurement.as_json())
        write_result_page(folder, measurement)
    return measurement
