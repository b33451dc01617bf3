"""A saved run, with its scores as tables."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness.errors import Refusal
from harness.runs.failures import METRICS, RUN_FORMAT
from harness.scoring.summary import ranked_values
from harness.support.files import read_json

LABELS = {"model", "seed", "experiment", "style", "dataset"}
RESULTS = {"dataset_sha256", "videos", "scores", "failed_videos"}


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """`metrics` is the content of metrics.json or, for a run that failed, of failed.json."""

    folder: Path
    metrics: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> Run:
        """The run whose metrics.json or failed.json is `path`."""
        metrics = read_json(path)
        required = LABELS | RESULTS if path.name == METRICS else LABELS
        if not isinstance(metrics, dict) or metrics.get("format_version") != RUN_FORMAT or required - metrics.keys():
            raise Refusal(f"{path} is not the metrics of a physvid run of format {RUN_FORMAT}.")
        return cls(path.parent, metrics)

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"<run of {self.metrics['model']} on {self.metrics['experiment']} in {self.folder}>"

    @property
    def failure(self) -> str:
        """Why the whole run failed, or nothing."""
        return self.metrics.get("physvid_failure", "")

    @property
    def variant(self) -> str:
        return self.metrics.get("variant", "")

    @property
    def seconds(self) -> float | None:
        """The time for fitting and predicting."""
        fit = self.metrics.get("fit_seconds")
        return None if fit is None else fit + self.metrics.get("predict_seconds", 0)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each video and a column for each metric.

        A failed video holds the worst value, which is infinite. NaN marks a video that no model can be scored on.
        """
        table = self._table("scores", self.metrics.get("failed_videos", []))
        return table.drop(columns="object_radius", errors="ignore")

    @property
    def parameters(self) -> pd.DataFrame:
        """A row for each video and a column for each parameter that the model estimated."""
        return self._table("parameters", [])

    @property
    def fixed_guess(self) -> pd.DataFrame:
        """The parameter errors of always answering the median truth."""
        return self._table("fixed_guess", [])

    @property
    def errors(self) -> list[str]:
        """The names of its parameters' errors."""
        return [name for name in self.metrics.get("scores", ()) if name.endswith("_error") and name != "position_error"]

    def values(self, score: str) -> np.ndarray:
        """One column of `scores`, which is all NaN if the run has no such score."""
        if summary := self.metrics.get("scores", {}).get(score):
            return ranked_values(score, summary, self.metrics["failed_videos"])
        return np.full(self.metrics.get("videos", 0), np.nan)

    def _table(self, key: str, failed: list[int]) -> pd.DataFrame:
        columns = {name: ranked_values(name, summary, failed) for name, summary in self.metrics.get(key, {}).items()}
        return pd.DataFrame(columns, index=pd.RangeIndex(self.metrics.get("videos", 0), name="video"))
