"""The page's pictures, as data addresses."""

import base64
import io
import mimetypes
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from harness.report.runs import Entry, Run, median

PICTURES = {
    "strip.png": "Truth, prediction and error in the first test video",
    "animation.gif": "The first test videos, animated",
    "trajectory.png": "True and predicted positions",
}
LEAST_ERROR = 1e-3


def _address(name: str, content: bytes) -> str:
    return f"data:{mimetypes.guess_type(name)[0]};base64,{base64.b64encode(content).decode()}"


def figure_address(figure: Figure) -> str:
    figure.savefig(content := io.BytesIO(), format="png", dpi=90)
    return _address("figure.png", content.getvalue())


def file_address(path: Path) -> str | None:
    """None for a link too, which could pull a private file into the page."""
    return _address(path.name, path.read_bytes()) if path.is_file() and not path.is_symlink() else None


def run_pictures(run: Run) -> list[tuple[str, str]]:
    """Captions and addresses."""
    return [(caption, address) for name, caption in PICTURES.items() if (address := file_address(run.folder / name))]


def horizon_picture(entries: dict[str, Entry], models: list[str]) -> str | None:
    """Each entry's position error against the number of frames ahead. A model's colour is its place in `models`."""
    figure = Figure(figsize=(6.4, 2.8))
    axes = figure.add_axes((0.11, 0.17, 0.6, 0.78))
    lines = {}
    for name, entry in entries.items():
        curves = [curve for run in entry.finished if (curve := run.metrics.get("position_error_by_horizon"))]
        errors = np.array([median(seeds) for seeds in zip(*curves, strict=True)])
        if np.isfinite(errors).any():
            colour = f"C{models.index(name) % 10}"
            lines[name] = axes.semilogy(np.arange(1, len(errors) + 1), errors.clip(LEAST_ERROR), color=colour)[0]
    if not lines:
        return None
    axes.set(xlabel="frames ahead", ylabel="position error (px)")
    low, high = np.log10(axes.get_ylim())
    axes.set_ylim(10 ** np.floor(low), 10 ** np.ceil(high))
    axes.minorticks_off()
    axes.grid(color="0.9")
    legend = axes.legend(lines.values(), lines, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure_address(figure)
