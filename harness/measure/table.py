"""track.csv: one object's position, velocity and acceleration in every frame, with standard errors."""

import csv
from pathlib import Path

import numpy as np

from harness.fitting.smoothing import smooth
from harness.motion.clip import StabilisedClip
from harness.vision.location import LEAST_NOISE, scatter

COLUMNS = ("smooth_{axis}{stderr}_{unit}", "v{axis}{stderr}_{unit}_per_s", "a{axis}{stderr}_{unit}_per_s2")
"""The names of the smoothed position, the velocity and the acceleration."""
Table = dict[str, np.ndarray]
"""Columns of one length, by name. A data frame would do, but pandas takes longer to load than a short clip to fit."""


def pixel_columns(prefix: str, points: np.ndarray) -> Table:
    return {f"{prefix}{axis}_px": column.round(3) for axis, column in zip("xy", points.T, strict=True)}


def measured_table(clip: StabilisedClip, rows: np.ndarray, positions: np.ndarray) -> Table:
    """Positions (T, 2) at `rows` (T,) of a clip, in full-size pixels. It has a line for every row between those."""
    every = np.arange(rows[0], rows[-1] + 1)
    measured = np.full((len(every), 2), np.nan)
    measured[rows - rows[0]] = positions * clip.zoom
    return {"frame": clip.frames[every], "time_s": clip.times[every].round(6), **pixel_columns("", measured)}


def kinematic_columns(
    clip: StabilisedClip, rows: np.ndarray, points: np.ndarray, size: np.ndarray | float, unit: str
) -> Table:
    """The smoothed columns of a `measured_table`. One of the units of `points` (T, 2) has this `size` in `unit`."""
    noise = np.nan_to_num(scatter(points), posinf=LEAST_NOISE)
    found = smooth(clip.times[rows], points, noise, clip.times[rows[0] : rows[-1] + 1])
    columns = {}
    for order, name in enumerate(COLUMNS):
        for stderr, numbers in (("", found.values), ("_stderr", found.stderrs)):
            for axis, column in zip("xy", (numbers[:, order] * size).T, strict=True):
                columns[name.format(axis=axis, stderr=stderr, unit=unit)] = column
    return columns


def track_file(index: int) -> str:
    """The file of the object with this index from 0."""
    return f"track_{index + 1}.csv" if index else "track.csv"


def write_tables(folder: Path, tables: list[Table]) -> None:
    """Write each object's file. An unknown number leaves its cell empty."""
    for index, table in enumerate(tables):
        numbers = np.column_stack(list(table.values()))
        cells = np.where(np.isnan(numbers), "", np.char.mod("%.8g", numbers))
        with (folder / track_file(index)).open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([list(table), *cells.tolist()])
