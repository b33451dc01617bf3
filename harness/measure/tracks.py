"""`track`: every moving object's path, with no equation."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness.errors import Refusal
from harness.measure.folder import TRACKS, result_folder
from harness.measure.overlay import Marks, write_overlay
from harness.measure.table import Table, kinematic_columns, measured_table, track_file, write_tables
from harness.motion.footage import read_footage
from harness.motion.lost import is_cut, lost
from harness.motion.movers import Movers, find_movers
from harness.motion.objects import ObjectTrack
from harness.motion.options import Options, parse_options
from harness.motion.scale import flat_scale
from harness.support.files import write_json
from harness.video.decode import Recording

FOR_EQUATIONS = ("length", "slanted", "field_of_view", "inclination")
"""The options of `measure` that mean nothing without a system."""


@dataclass(frozen=True)
class Tracking:
    """A table for each of a video's `objects`, the clearest first. See docs/track.md for the columns."""

    video: str
    objects: list[pd.DataFrame]
    pixels_per_metre: float | None
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        objects = [{"file": track_file(index), "frames": frames_of(one)} for index, one in enumerate(self.objects)]
        return {"format_version": 1, **vars(self), "objects": objects}

    def __str__(self) -> str:
        lines = [f"Moving objects in {self.video}: {len(self.objects)}"]
        for index, table in enumerate(self.objects):
            (first, stop), (x, y) = frames_of(table), table[["x_px", "y_px"]].iloc[0]
            lines.append(f"  {track_file(index):<12} frames {first}:{stop}, from {x:.0f},{y:.0f}")
        return "\n".join(lines + [f"Note: {note}" for note in self.notes])


def frames_of(table: pd.DataFrame) -> tuple[int, int]:
    """A table's first frame, and one past its last."""
    return int(table["frame"].iloc[0]), int(table["frame"].iloc[-1]) + 1


def _table(movers: Movers, track: ObjectTrack, pixels_per_metre: float | None) -> Table:
    clip, seen = movers.clip, np.isfinite(track.location.positions[:, 0])
    rows, positions = track.rows[seen], track.location.positions[seen]
    size, unit = (clip.zoom / pixels_per_metre, "m") if pixels_per_metre else (clip.zoom, "px")
    return measured_table(clip, rows, positions) | kinematic_columns(clip, rows, positions, size, unit)


def _draw(folder: Path, movers: Movers, tracks: list[ObjectTrack]) -> None:
    rows, objects = np.unique(np.concatenate([track.rows for track in tracks])), []
    for track in tracks:
        positions = np.full((len(rows), 2), np.nan)
        positions[np.isin(rows, track.rows)] = track.location.positions
        objects.append(Marks(positions, positions, track.location.extent.max()))
    write_overlay(folder, movers.clip, rows, objects)


def tracking_of(movers: Movers, folder: Path | None) -> Tracking:
    """The tables of what moves. With a folder, they and an overlay are written there."""
    clip, tracks = movers.clip, movers.wanted_tracks
    if all(is_cut(clip, track.location) for track in tracks):
        raise lost(clip)
    scale = flat_scale(clip, movers.options, tracks[0].location)
    tables = [_table(movers, track, scale) for track in tracks]
    if folder is not None:
        write_tables(folder, tables)
        _draw(folder, movers, tracks)
    return Tracking(clip.recording.path.name, list(map(pd.DataFrame, tables)), scale, list(clip.source.notes))


def track(video: Path, out: Path | None, options: dict[str, Any]) -> Tracking:
    """Follow every moving object of a video, or of a folder of pictures. `options` are those of the command."""
    parsed = parse_options(options)
    for name in sorted(parsed.keys() & set(FOR_EQUATIONS)):
        raise Refusal(f"--{name.replace('_', '-')} needs an equation, so it is an option of measure and not of track.")
    given = Options(**parsed)
    recording = Recording(video, given.capture_fps)
    with result_folder(out, TRACKS) as folder:
        tracking = tracking_of(find_movers(read_footage(recording, given), given), folder)
        if folder is not None:
            write_json(folder / TRACKS, tracking.as_json())
    return tracking
