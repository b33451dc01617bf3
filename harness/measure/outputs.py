"""What `measure` writes beside its result: the tracks, a plot, the fit over the clip, the masks and the scene."""

from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

import numpy as np

from harness.measure.close_ups import write_close_ups
from harness.measure.measurement import Measurement
from harness.measure.overlay import Marks, write_overlay
from harness.measure.plot import plot_fit
from harness.measure.scene import write_scene
from harness.measure.table import Table, kinematic_columns, measured_table, pixel_columns, write_tables
from harness.motion.options import Options
from harness.motion.scale import scale_of
from harness.motion.tracked import TrackedMotion
from harness.physics.camera import to_plane


def _table(motion: TrackedMotion, options: Options, index: int) -> Table:
    """One object's track. In metres it lies in the plane of the motion, as the fitted camera sees that."""
    clip, rows, positions = motion.clip, motion.rows, motion.positions[:, index]
    times = clip.times[rows[0] : rows[-1] + 1] - clip.times[rows[0]]
    fitted = motion.system.simulate(motion.scene, times)[:, index, :2]
    if scale := scale_of(motion, options):
        in_plane = np.transpose(to_plane(np, motion.system.unpack(motion.scene), *positions.T))
        smoothed = kinematic_columns(clip, rows, in_plane, 1 / scale.metre, "m")
    else:
        smoothed = kinematic_columns(clip, rows, positions, clip.zoom, "px")
    return measured_table(clip, rows, positions) | pixel_columns("fit_", fitted * clip.zoom) | smoothed


def write_outputs(
    folder: Path, motion: TrackedMotion, measurement: Measurement, options: Options, helper: Executor
) -> None:
    """The plot is left to `helper`, and the overlay to a thread, so that they are drawn while the rest is written."""
    fitted, clip = motion.fitted, motion.clip
    title = f"{measurement.system} in {measurement.video}"
    size = (clip.recording.width, clip.recording.height)
    series = (clip.times[motion.rows], motion.positions * clip.zoom, fitted * clip.zoom)
    plotting = helper.submit(plot_fit, folder / "fit.png", title, clip.background, size, *series)
    widths = [location.extent.max() for location in motion.locations]
    marks = list(map(Marks, fitted.swapaxes(0, 1), motion.positions.swapaxes(0, 1), widths, strict=True))
    with ThreadPoolExecutor(1) as thread:
        filming = thread.submit(write_overlay, folder, clip, motion.rows, marks)
        write_tables(folder, [_table(motion, options, index) for index in range(motion.system.objects)])
        write_close_ups(folder / "masks.png", motion)
        write_scene(folder, motion, measurement, options)
    filming.result()
    plotting.result()
