"""Learn physics from video. See docs/python.md.

Each function imports what it needs when it is called, so importing this package is quick. Each raises `Refusal`
where its command would refuse.
"""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.errors import Refusal, errors_as_refusals
from harness.support.spelling import existing_path

if TYPE_CHECKING:
    from pandas import DataFrame

    from harness.data.sequence import VideoSequence
    from harness.measure import Measurement
    from harness.measure.tracks import Tracking
    from harness.model import Model, Observations, Prediction, Problem
    from harness.runs.results import Run
    from harness.whatif import Answer

__all__ = [
    "Model",
    "Observations",
    "Prediction",
    "Problem",
    "Refusal",
    "ask",
    "evaluate",
    "generate",
    "load",
    "measure",
    "measure_many",
    "report",
    "score",
    "track",
]

Place = str | PathLike[str]
"""A file or a folder. A `Run` stands for its folder."""


def __getattr__(name: str) -> Any:
    """The classes of the model's contract, which load NumPy and SciPy."""
    if name not in __all__:
        raise AttributeError(f"module 'physvid' has no attribute '{name}'")
    return getattr(import_module("harness.model"), name)


def _optional(place: Place | None) -> Path | None:
    return None if place is None else Path(place).expanduser()


@errors_as_refusals()
def load(dataset: Place, split: str = "test") -> VideoSequence:
    """The videos of one split of a dataset file, as a sequence of dicts that a torch DataLoader takes."""
    from harness.data.sequence import VideoSequence

    return VideoSequence(existing_path(dataset), split)


@errors_as_refusals()
def generate(
    experiment: str,
    overrides: Sequence[str] = (),
    *,
    out: Place | None = None,
    config_dir: Place | None = None,
    **settings: Any,
) -> Path:
    """The file of a synthetic dataset, which is written unless it exists.

    `overrides` are Hydra's, such as `["experiment.test=5"]`. `settings` are plain keys, such as `style="room"`.
    `config_dir` is a folder with further experiment/ and model/ files.
    """
    from harness.runs.job import as_overrides, generate_dataset

    return generate_dataset(experiment, as_overrides(overrides, settings), _optional(out), _optional(config_dir))


@errors_as_refusals()
def evaluate(
    model: str | Model,
    dataset: Place,
    overrides: Sequence[str] = (),
    *,
    out: Place | None = None,
    config_dir: Place | None = None,
    **settings: Any,
) -> Run:
    """Fit a model, and score what it predicts for a dataset's test videos.

    A model that is given by name runs in a process of its own, and an instance runs in this one. The other arguments
    are as in `generate`. Without `out`, the run's folder is temporary and lasts as long as the result.
    """
    from harness.runs.evaluation import evaluate_model
    from harness.runs.job import as_overrides

    return evaluate_model(
        model, existing_path(dataset), as_overrides(overrides, settings), _optional(out), _optional(config_dir)
    )


@errors_as_refusals()
def score(predictions: Place, dataset: Place, out: Place | None = None, name: str | None = None) -> Run:
    """Score a file of predictions that any code made. Reports call the model `name`, by default the file's."""
    from harness.runs.evaluation import score_predictions

    return score_predictions(existing_path(predictions), existing_path(dataset), _optional(out), name)


@errors_as_refusals()
def report(
    runs: Place | Sequence[Place],
    out: Place = "reports",
    columns: Sequence[str] = (),
    labels: dict[str, str] | None = None,
) -> Path:
    """Compare runs, or the runs in folders, and return the page. `labels` renames models, experiments and columns."""
    from harness.report.page import write_report

    folders = [runs] if isinstance(runs, str | PathLike) else runs
    return write_report(list(map(existing_path, folders)), Path(out).expanduser(), columns, labels)


@errors_as_refusals()
def measure(
    video: Place, system: str | None = None, out: Place | None = None, refine: bool = False, **options: Any
) -> Measurement:
    """Physical values with their standard errors. `options` are the command's, such as `pixels_per_metre=400`.

    Without a `system`, the simplest that fits is chosen.
    """
    from harness.measure.start import measure_with
    from harness.support.processes import ChildProcesses

    # The child loads torch, which must not share a process with a caller's TensorFlow.
    with ChildProcesses() as helper:
        return measure_with(helper, existing_path(video), system, _optional(out), refine, options)


@errors_as_refusals()
def measure_many(
    videos: Place | Sequence[Place], system: str | None, out: Place, refine: bool = False, **options: Any
) -> DataFrame:
    """Measure videos, or the videos in folders, on all cores. Returns a row for each, as in summary.csv."""
    from harness.measure.batch import clips_in, measure_all

    places = [videos] if isinstance(videos, str | PathLike) else videos
    clips = clips_in([Path(place).expanduser() for place in places])
    return measure_all(clips, system, Path(out).expanduser(), refine, options)


@errors_as_refusals()
def track(video: Place, out: Place | None = None, **options: Any) -> Tracking:
    """Every moving object's path, with no equation. The result's `objects` are a DataFrame for each."""
    from harness.measure import tracks

    return tracks.track(existing_path(video), _optional(out), options)


@errors_as_refusals()
def ask(run: Place, question: str, out: Place | None = None, **options: Any) -> Answer:
    """Answer a what-if question about the folder of a run or a measurement. `options` are `video` and `dataset`."""
    from harness.whatif import ask

    return ask(existing_path(run), question, _optional(out), **options)
