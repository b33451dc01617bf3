"""The runs' median scores, as cells and as files."""

import csv
import re
from pathlib import Path

from harness.report.runs import Run

HEADINGS = {
    "psnr_visible": "PSNR, object visible (dB)",
    "psnr": "PSNR (dB)",
    "psnr_object": "PSNR around object (dB)",
    "ssim": "SSIM",
    "mask_iou": "Mask IoU",
    "position_error": "Position error (px)",
    "frames_on_track": "Frames on track",
}
FACTS = (
    "experiment",
    "style",
    "dataset",
    "model",
    "seed",
    "videos",
    "device",
    "fit_seconds",
    "predict_seconds",
)


def score_names(runs: list[Run]) -> list[str]:
    """The fixed scores, then the errors of whichever parameters these runs have."""
    errors = {name for run in runs for name in run.metrics["scores"] if name.endswith("_error")}
    return [*HEADINGS, *sorted(errors - HEADINGS.keys())]


def title(runs: list[Run]) -> str:
    metrics = runs[0].metrics
    return f"{metrics['experiment']}: {metrics['videos']} test videos of {metrics['dataset']}"


def _cell(run: Run, name: str) -> str:
    value = run.median(name)
    if value is None:
        return "–"
    if name == "psnr_visible" and (interval := run.metrics["scores"][name]["ci95"]):
        return f"{value:.1f} [{interval[0]:.1f}, {interval[1]:.1f}]"
    return f"{value:.1f}" if name.startswith("psnr") else f"{value:.3g}" if name in HEADINGS else f"{value:.4f}"


def table(runs: list[Run]) -> list[list[str]]:
    """A row of headings, then a row for each run."""
    names = score_names(runs)
    rows = [
        [
            "Model",
            "Seed",
            "Uses",
            *(HEADINGS.get(name, name.replace("_error", " error")) for name in names),
            "Failed",
            "Seconds",
        ]
    ]
    for run in runs:
        seed, seconds = run.metrics["seed"], run.seconds
        rows.append(
            [
                run.metrics["model"],
                "–" if seed is None else str(seed),
                run.uses,
                *(_cell(run, name) for name in names),
                str(len(run.metrics["failed_videos"])),
                "–" if seconds is None else f"{seconds:.1f}",
            ]
        )
    return rows


def _as_text(value: object) -> object:
    """Keep a spreadsheet from running a name as a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def write_csv(path: Path, runs: list[Run]) -> None:
    names = score_names(runs)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(map(_as_text, [*FACTS, "failed_videos", *names]))
        for run in runs:
            facts = [run.metrics.get(fact) for fact in FACTS]
            writer.writerow(map(_as_text, [*facts, len(run.metrics["failed_videos"]), *map(run.median, names)]))


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_<>|\[\]&])", r"\\\1", " ".join(text.split()))


def write_markdown(path: Path, groups: list[list[Run]]) -> None:
    lines = []
    for runs in groups:
        heading, *rows = ("| " + " | ".join(map(_markdown, row)) + " |" for row in table(runs))
        lines += [f"## {_markdown(title(runs))}", "", heading, "|---" * len(table(runs)[0]) + "|", *rows, ""]
    path.write_text("\n".join(lines), encoding="utf-8")
