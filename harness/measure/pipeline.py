"""`measure`: follow the object, fit, refine, and work out values and errors."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from harness.errors import Refusal
from harness.files import output_folder, write_json
from harness.measure.measurement import Measurement
from harness.measure.outputs import write_outputs
from harness.measure.pixels import refine_on_pixels
from harness.measure.uncertainty import scene_covariance
from harness.measure.values import find_values, notes_on
from harness.physics import get_system
from harness.physics.least_squares import Tracks
from harness.physics.system import Known, System
from harness.tracking.follow import follow
from harness.tracking.following import Following
from harness.tracking.options import Options, parse_options
from harness.video.decode import Recording

RESULT = "measurement.json"
# The pixel fit is kept only if it moves no value by more than this many of the track's standard errors.
TRUSTED_SHIFT = 1.5


def _measure(following: Following, system: System, options: Options, refine: bool) -> tuple[Measurement, np.ndarray]:
    """The measurement, and the scene behind it."""
    clip, filmed, scene = following.clip.clip, following.system, following.scene
    track = Tracks(following.times[None], following.positions[None, :, None], following.outlier)
    covariance = scene_covariance(filmed, scene, track, following.clip.drift)
    scale, scale_error = following.scale(options)
    units = (clip.zoom.mean(), Known(scale, options.length), scale_error)

    def values_of(scene: np.ndarray, units: tuple[float, Known, float]) -> dict[str, Any]:
        return find_values(system, filmed, scene, covariance, *units)

    plain = values_of(scene, (1.0, Known(), 0.0))
    main = next(iter(system.units))
    if plain[main].value is None:
        raise Refusal(f"{clip.recording.path}: the motion is too short, or too steady, to determine {main}.")
    refined = refine_on_pixels(following) if refine else None
    trusted = refined is not None and all(
        before.value is None
        or (after.value is not None and abs(after.value - before.value) <= TRUSTED_SHIFT * before.stderr)
        for before, after in zip(plain.values(), values_of(refined, (1.0, Known(), 0.0)).values(), strict=True)
    )
    scene = refined if refined is not None and trusted else scene
    values = values_of(scene, units)
    errors = following.positions - filmed.simulate(scene, following.times)[:, 0, :2]
    first, last = following.rows[[0, -1]] + clip.frames.start
    misfit = float(np.sqrt(np.nanmean(((errors * clip.zoom) ** 2).sum(axis=-1))))
    frames = (int(first), int(last) + 1)
    return Measurement(
        system.name,
        clip.recording.path.name,
        values,
        frames,
        scale,
        misfit,
        trusted,
        notes_on(values, filmed.unpack(scene)),
    ), scene


def measure(
    video: str | Path, system: str, out: str | Path | None = None, refine: bool = True, **options: Any
) -> Measurement:
    """Measure the physics of `system` in a video, or a folder of pictures.

    `options` are those of the command, such as `frames="10:50"` or `pixels_per_metre=400`. With `out`,
    the result, the track, a plot and an overlay are written there. Raises `Refusal` if the clip gives no answer.
    """
    chosen, given = get_system(system), Options(**parse_options(options))
    if given.length is not None and "length" not in chosen.names:
        raise Refusal(f"--length is the length of a pendulum, and '{system}' has none. Use --scale or --object-size.")
    recording = Recording(Path(video), given.capture_fps)
    with nullcontext() if out is None else output_folder(Path(out), RESULT) as folder:
        following = follow(recording, chosen, given)
        measurement, scene = _measure(following, chosen, given, refine)
        if folder is not None:
            write_outputs(folder, replace(following, scene=scene), measurement)
            write_json(folder / RESULT, measurement.as_json())
    return measurement
