"""Tables across experiments: the headline, the study's tables beside ours, and the ablations."""

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from harness.report.runs import Entry, Run, by_model, by_videos
from harness.report.tables import NONE, Table, figure, percent

STUDY = {
    "pendulum": (25.04, 35.78),
    "sliding_block": (39.6, 20.24),
    "bouncing_ball": (20.12, 19.78),
    "thrown_ball": (18.42, 20.72),
    "pendulum_real": (26.69, 24.78),
    "sliding_block_real": (26.53, 24.85),
    "bouncing_ball_real": (20.58, 17.13),
}
"""PSNR of PAIG and PPI in Tables 2 and 3 of Kienhuis, van der Voort and Warchocki, "Predicting Physics Videos"."""


def _cell(entry: Entry | None, text: Callable[[Entry], str]) -> str:
    if entry is None:
        return ""
    if not entry.finished:
        return "failed"
    return text(entry) + (f" ({entry.trouble})" if entry.trouble else "")


def _decibels(entry: Entry) -> str:
    framed = any("psnr" in run.metrics["scores"] for run in entry.finished)
    return figure(entry.median("psnr_visible")) if framed else "no frames"


def _seeds(entries: list[Entry]) -> str:
    counts = sorted({entry.seeds for entry in entries})
    return str(counts[0]) if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"


def _subjects(groups: list[list[Run]]) -> list[str]:
    """A short name for each set of videos: its experiment and style or, where that is not enough, its file."""
    labels = [group[0].metrics for group in groups]
    names = [one["experiment"] + f", {one['style']}" * (one["style"] not in ("", "default")) for one in labels]
    files = [Path(one["dataset"]).stem or name for name, one in zip(names, labels, strict=True)]
    parts = [f"{file}, {one.get('videos', 0)} videos" for file, one in zip(files, labels, strict=True)]
    counts = Counter(names), Counter(files)
    return [
        name if counts[0][name] == 1 else file if counts[1][file] == 1 else part
        for name, file, part in zip(names, files, parts, strict=True)
    ]


def headline(runs: list[Run]) -> list[Table]:
    groups = by_videos(runs)
    entries = list(map(by_model, groups))
    models = list(dict.fromkeys(name for each in entries for name in each))

    def table(title: str, text: Callable[[Entry], str]) -> Table:
        shown = [name for name in models if any(name in each and text(each[name]) != NONE for each in entries)]
        rows = [
            [subject, _seeds(list(each.values())), *(_cell(each.get(name), text) for name in shown)]
            for subject, each in zip(_subjects(groups), entries, strict=True)
        ]
        return Table(title, [["Experiment", "Seeds", *shown], *(row for row in rows if set(row[2:]) - {"", NONE})])

    tables = [
        table("PSNR of the frames that show the object (dB)", _decibels),
        table("Position error (px)", lambda entry: figure(entry.median("position_error"), ".3g")),
        table("Error of the worst parameter", lambda entry: percent(entry.largest_error)),
    ]
    return [one for one in tables if len(one.rows) > 1] if len(groups) > 1 else []


def beside_the_study(runs: list[Run]) -> list[Table]:
    tables = []
    for filmed, title in ((False, "The study's synthetic table"), (True, "The study's filmed table")):
        columns = [name for name in STUDY if name.endswith("_real") == filmed]
        ours = [run for run in runs if run.metrics["style"] == "blog" and run.metrics["experiment"] in columns]
        rows = [["Model", *columns]]
        rows += [
            [f"{model}, the study", *(str(STUDY[name][n]) for name in columns)]
            for n, model in enumerate(("PAIG", "PPI"))
        ]
        for model, entry in by_model(ours).items():
            cells = [Entry([run for run in entry.runs if run.metrics["experiment"] == name]) for name in columns]
            if np.isfinite(entry.median("psnr")) or not entry.finished:
                rows.append(
                    [model, *(_cell(one if one.runs else None, lambda e: figure(e.median("psnr"))) for one in cells)]
                )
        note = "PSNR in dB over all predicted frames, with style=blog. The study scores one video; ours is the median."
        if ours:
            tables.append(Table(title, rows, note + " Our recordings need not be the study's." * filmed))
    return tables


def ablations(runs: list[Run]) -> list[Table]:
    """A table for each model, with a row for each variant."""
    tables = []
    for model in sorted({run.metrics["model"] for run in runs}):
        cells: dict[str, dict[str, Entry]] = defaultdict(lambda: defaultdict(Entry))
        for run in runs:
            if run.metrics["model"] == model:
                cells[run.variant][run.metrics["experiment"]].runs.append(run)
        columns = sorted({name for row in cells.values() for name in row})
        rows = [["Variant", "Seeds", *(f"{name}: {unit}" for name in columns for unit in ("dB", "error"))]]
        for variant in sorted(cells, key=lambda name: (name != "default", name.lower())):
            row = cells[variant]
            texts = [
                (_cell(row.get(name), _decibels), percent(row[name].largest_error) if name in row else "")
                for name in columns
            ]
            rows.append([variant, _seeds(list(row.values())), *(text for pair in texts for text in pair)])
        note = "Medians over videos and seeds: PSNR of frames that show the object, and the worst parameter's error."
        tables.append(Table(f"Ablations of {model}", rows, note))
    return tables
