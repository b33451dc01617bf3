"""Commands on datasets and runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harness.errors import Refusal


def generate(
    experiment: Annotated[str, Argument(help="Such as pendulum, sliding_block, bouncing_ball or thrown_ball.")],
    overrides: Annotated[list[str] | None, Argument(help="As in Hydra: style=blog experiment.size=64")] = None,
    out: Annotated[Path | None, Option(help="The file to write. By default, one in datasets/.")] = None,
) -> None:
    """Write a synthetic dataset and its contact sheet."""
    from harness.config import load_config

    config = load_config([f"experiment={experiment}", *(overrides or [])])
    if config.experiment is None or config.experiment.real:
        raise Refusal(f"'{experiment}' is not synthetic. Filmed datasets come from: physvid real")
    from harness.data.generate import ensure_dataset

    print(ensure_dataset(config.experiment, config.style, config.data_seed, Path(config.data_dir), out))


def score(
    predictions: Annotated[Path, Argument(help="An HDF5 file with frames, positions or parameters.")],
    dataset: Path,
    out: Annotated[Path, Option(help="The run folder to write.")],
    name: Annotated[str | None, Option(help="The model's name in reports. By default, the file's.")] = None,
) -> None:
    """Score predictions that any code made."""
    from harness.scoring.run_folder import describe, score_file

    print(describe(score_file(predictions, dataset, out, name or predictions.stem)))
    print(f"Wrote {out}")


def report(
    runs: Annotated[list[Path], Argument(help="Run folders, or folders that hold them.")],
    out: Annotated[Path, Option(help="The folder for index.html and the tables.")] = Path("reports"),
) -> None:
    """Compare saved runs on one self-contained page."""
    from harness.report.page import write_report

    print(f"Wrote {write_report(runs, out)}")
