"""Find saved runs, and group those that were scored on the same videos."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.errors import Refusal
from harness.files import read_json
from harness.scoring.run_folder import METRICS, RUN_FORMAT

REQUIRED = {
    "model",
    "seed",
    "experiment",
    "style",
    "dataset",
    "dataset_sha256",
    "videos",
    "scores",
    "failed_videos",
}


@dataclass(frozen=True)
class Run:
    folder: Path
    metrics: dict[str, Any]

    def median(self, score: str) -> float | None:
        return self.metrics["scores"].get(score, {}).get("median")

    @property
    def seconds(self) -> float | None:
        fit = self.metrics.get("fit_seconds")
        return None if fit is None else fit + self.metrics.get("predict_seconds", 0)

    @property
    def uses(self) -> str:
        uses = self.metrics.get("uses")
        return "" if uses is None else ", ".join(name.replace("_", " ") for name in uses if uses[name]) or "frames only"


def _read(path: Path) -> Run:
    metrics = read_json(path)
    if not isinstance(metrics, dict) or metrics.get("format_version") != RUN_FORMAT or not metrics.keys() >= REQUIRED:
        raise Refusal(f"{path} is not the metrics of a physvid run of format {RUN_FORMAT}.")
    return Run(path.parent, metrics)


def find_runs(folders: list[Path]) -> list[list[Run]]:
    """The finished runs under the folders: one list for each set of test videos, best first."""
    paths = set()
    for folder in folders:
        found = [
            path for path in folder.rglob(METRICS) if not any(part[0] == "." for part in path.relative_to(folder).parts)
        ]
        if not found:
            raise Refusal(f"{folder} holds no finished run.")
        paths |= {path.resolve() for path in found}
    groups = defaultdict(list)
    for run in map(_read, sorted(paths)):
        groups[tuple(run.metrics[key] for key in ("experiment", "style", "dataset_sha256", "videos"))].append(run)
    return [sorted(groups[key], key=lambda run: -(run.median("psnr_visible") or 0)) for key in sorted(groups)]
