"""The folder that `measure` or `track` writes."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from harness.support.files import ANSWER_FILES, output_folder

MEASUREMENT, TRACKS = "measurement.json", "tracks.json"
RESULT_FILES = ("track*.csv", TRACKS, "measurement.*", "scene.npz", "fit.png", "masks.png")
"""What `track` or `measure` may have left in a folder. A new result of either replaces all of it."""


def result_folder(out: Path | None, result: str) -> AbstractContextManager[Path | None]:
    """The folder in which to write the file `result` and what goes with it; None without an `out`."""
    return nullcontext() if out is None else output_folder(out, result, (*ANSWER_FILES, *RESULT_FILES))
