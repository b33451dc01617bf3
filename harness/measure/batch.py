"""Measure many clips with the same options, each into a folder of its own, and sum them up in summary.csv."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from harness.data.collections import videos_in
from harness.errors import Refusal, explain
from harness.measure.measurement import Measurement, Value
from harness.measure.start import measure
from harness.motion.options import Options, parse_options
from harness.physics import filmable_system
from harness.support.files import is_output, output_folder
from harness.support.processes import map_in_children
from harness.support.spelling import distinct
from harness.support.spreadsheet import write_spreadsheet

SUMMARY = "summary.csv"
MOST_JOBS = 8
"""A long clip takes up to 1 GB of memory."""
STATISTICS = {"mean": "mean", "standard deviation": "std", "standard error of the mean": "sem", "count": "count"}
"""The rows that sum up repeats, with pandas' name for each."""

Outcome = Measurement | Refusal


@dataclass(frozen=True)
class Job:
    video: Path
    system: str | None
    out: Path
    refine: bool
    options: dict[str, Any]


def clips_in(places: list[Path]) -> list[Path]:
    """The places, each once, with a folder replaced by the videos in it. A folder that has none holds pictures."""
    clips: dict[Path, Path] = {}
    for place in places:
        videos = [path for path in videos_in(place) if path.parent == place and not is_output(path)]
        clips |= {clip.resolve(): clip for clip in videos or [place]}
    if not clips:
        raise Refusal("Name at least one video.")
    return list(clips.values())


def _measure(job: Job) -> Outcome:
    """In a child. A refusal is returned and not raised, so that the child goes on to the next clip."""
    try:
        return measure(job.video, job.system, job.out, job.refine, **job.options)
    except Refusal as refusal:
        return refusal


def _row(job: Job, outcome: Outcome) -> dict[str, Any]:
    if isinstance(outcome, Refusal):
        return {"video": str(job.video), "refusal": str(outcome)}
    row: dict[str, Any] = {"video": str(job.video), "system": outcome.system}
    for name, found in outcome.parameters.items():
        row |= {name: found.value, f"{name}_stderr": found.stderr, f"{name}_unit": found.unit}
    return row | {"folder": job.out.name, "notes": " ".join(outcome.notes)}


def _clip_table(outcomes: list[tuple[Job, Outcome]]) -> pd.DataFrame:
    table = pd.DataFrame([_row(job, outcome) for job, outcome in outcomes])
    first, last = ["video", "system"], ["folder", "notes", "refusal"]
    return table.reindex(columns=[*first, *table.columns.difference(first + last, sort=False), *last])


def _values(clips: pd.DataFrame) -> pd.DataFrame:
    """The columns of the values that any of the clips gave."""
    names = [column.removesuffix("_stderr") for column in clips if column.endswith("_stderr")]
    return clips[names].astype(float).dropna(axis="columns", how="all")


def _unit(clips: pd.DataFrame, name: str) -> str:
    """All clips share their options, and so each value's unit."""
    return clips[f"{name}_unit"].dropna().iloc[0]


def _repeats(clips: pd.DataFrame) -> pd.DataFrame:
    """The mean and the spread of each value over the clips of each system, with the columns of `clips`."""
    rows = []
    for system, group in clips.groupby("system"):
        values = _values(group)
        units = {f"{name}_unit": _unit(group, name) for name in values}
        for label, statistic in STATISTICS.items():
            row = {"video": label, "system": system, **values.agg(statistic)}
            rows.append(row if statistic == "count" else row | units)
    return pd.DataFrame(rows, columns=clips.columns)


def describe_repeats(clips: pd.DataFrame) -> list[str]:
    """A line for each value that several clips gave."""
    lines = []
    for system, group in clips.groupby("system"):
        for name, values in _values(group).items():
            if values.count() > 1:
                mean = Value(values.mean(), values.sem(), _unit(group, name))
                lines.append(f"Mean {name} of {values.count()} clips of {system}: {mean}")
    return lines


def measure_all(
    videos: list[Path],
    system: str | None,
    out: Path,
    refine: bool,
    options: dict[str, Any],
    done: Callable[[Path, Outcome], None] = lambda video, outcome: None,
) -> pd.DataFrame:
    """A row for each video, with its values or the reason why it has none. `done` hears of each as it ends."""
    if system is not None:
        filmable_system(system)
    Options(**parse_options(options))
    _, *folders = distinct([SUMMARY, *(video.stem.lstrip(".") or "clip" for video in videos)])
    jobs = [Job(video, system, out / folder, refine, options) for video, folder in zip(videos, folders, strict=True)]
    outcomes: dict[Path, Outcome] = {}
    with output_folder(out, SUMMARY) as scratch:
        for job, call in map_in_children(_measure, jobs, min(os.cpu_count() or 1, MOST_JOBS, len(jobs)), reuse=True):
            error = call.exception()
            outcomes[job.out] = call.result() if error is None else Refusal(explain(error) or repr(error))
            done(job.video, outcomes[job.out])
        clips = _clip_table([(job, outcomes[job.out]) for job in jobs])
        write_spreadsheet(scratch / SUMMARY, pd.concat([clips.astype(object), _repeats(clips).astype(object)]))
    return clips
