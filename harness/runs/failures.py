"""failed.json, which stands in a run folder in place of metrics.json, so that a report can show the run as failed."""

from pathlib import Path
from typing import TYPE_CHECKING

from harness.support.files import atomic_file, write_json

if TYPE_CHECKING:
    from harness.runs.config import Config

RUN_FORMAT = 1
METRICS, FAILURE = "metrics.json", "failed.json"


def is_failure(path: Path) -> bool:
    """Whether `path` is a record that physvid wrote, and not someone's file of that name."""
    return path.is_file() and b'"physvid_failure"' in path.read_bytes()[:100]


def record_failure(folder: Path, config: Config, reason: str, **dataset: str) -> None:
    """`dataset` may give the `experiment`, `style` and `dataset` as the file itself names them."""
    if (folder / METRICS).exists() or ((folder / FAILURE).exists() and not is_failure(folder / FAILURE)):
        return
    name = Path(config.dataset).name if config.dataset else ""
    record = {
        "physvid_failure": reason,
        "format_version": RUN_FORMAT,
        "model": config.model["name"],
        "variant": config.variant,
        "seed": config.seed,
        "experiment": config.experiment.name if config.experiment else Path(name).stem,
        "style": config.style.name if config.experiment else "",
        "dataset": name,
    }
    with atomic_file(folder / FAILURE) as partial:
        write_json(partial, record | dataset)


def clear_failure(folder: Path) -> None:
    if is_failure(folder / FAILURE):
        (folder / FAILURE).unlink()
