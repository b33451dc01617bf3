"""The start of `measure`: check the arguments, and decode the clip while the rest of the code loads."""

from concurrent.futures import Executor, ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

from harness.measure.folder import MEASUREMENT, result_folder
from harness.measure.helper import preload
from harness.measure.measurement import Measurement


def measure_with(
    helper: Executor, video: Path, system: str | None, out: Path | None, refine: bool, options: dict[str, Any]
) -> Measurement:
    """`measure`, with the pixel fit and the plot left to `helper`.

    The imports are late so that the helper does not load them with this package.
    """
    from harness.motion.footage import read_footage
    from harness.motion.options import Options, parse_options
    from harness.physics import filmable_system
    from harness.video.decode import Recording

    named, given = None if system is None else filmable_system(system), Options(**parse_options(options))
    recording = Recording(video, given.capture_fps)
    if named is not None:
        given.check_system(named)
    with result_folder(out, MEASUREMENT) as folder:
        # SciPy takes about as long to load as a short clip takes to decode.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(import_module, "harness.measure.pipeline")
            footage = read_footage(recording, given)
            # Decoding fills both cores, and the steps after it leave one free.
            if out is not None or refine:
                helper.submit(preload, out is not None, refine)
        from harness.measure.pipeline import measure_footage

        return measure_footage(footage, named, given, folder, helper, refine)


def measure(
    video: str | Path, system: str | None = None, out: str | Path | None = None, refine: bool = False, **options: Any
) -> Measurement:
    """Measure the physics of `system` in a video, or a folder of pictures. Without a system, one is chosen.

    `options` are those of the command, such as `frames="10:50"` or `pixels_per_metre=400`. With `out`,
    the result, the track, a plot and an overlay are written there. Raises `Refusal` if the clip gives no answer.
    """
    # A thread, since starting a process would run the caller's script again.
    with ThreadPoolExecutor(1) as helper:
        return measure_with(helper, Path(video), system, None if out is None else Path(out), refine, options)
