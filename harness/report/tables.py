"""A table of text, and how figures are written in it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from harness.report.entries import MARKS, Entry
from harness.scoring.summary import HIGHER_IS_BETTER

NONE, FAILED = "–", "failed"
MEDIANS = "Medians over the videos, with 95% intervals. The best model is bold."
HEADINGS = {
    "position_error": "Position error (px)",
    "psnr_object": "PSNR around object (dB)",
    "psnr_visible": "PSNR, object visible (dB)",
    "psnr": "PSNR (dB)",
    "ssim": "SSIM",
    "mask_iou": "Mask IoU",
    "frames_on_track": "Frames on track",
}
FIXED_FORMS = {"psnr": ".1f", "psnr_object": ".1f", "psnr_visible": ".1f", "ssim": ".3f", "mask_iou": ".3f"}
"""Scores whose range is fixed. The others span orders of magnitude, and so get significant digits."""


class Bold(str):
    """A cell that holds the best figure of those that it is compared with."""


@dataclass(frozen=True)
class Table:
    """`rows` begin with the headings. The first `labels` columns are text, the others figures."""

    title: str
    rows: list[list[str]]
    note: str = ""
    labels: int = 1

    @classmethod
    def of_columns(cls, title: str, columns: list[list[str]], note: str, labels: int = 1) -> Table:
        return cls(title, [list(row) for row in zip(*columns, strict=True)], note, labels)


Page = tuple[Table, list[str]]
"""A table and the addresses of its pictures."""


def figure(value: float, form: str = ".1f") -> str:
    return format(value, form) if np.isfinite(value) else NONE


def significant(value: float) -> str:
    """Two significant digits, or a whole number if that has more."""
    return f"{value:,.0f}" if value == 0 or abs(value) >= 10 else f"{value:#.2g}".removesuffix(".")


def is_relative(entry: Entry, score: str) -> bool:
    return score not in HEADINGS and not any(score in run.metrics.get("absolute_errors", ()) for run in entry.runs)


def _number(value: float | None, score: str, relative: bool) -> str:
    if value is None or np.isinf(value):
        return FAILED
    if score in FIXED_FORMS:
        return format(value, FIXED_FORMS[score])
    return significant(100 * value if relative else value)


def score_cell(entry: Entry, score: str, interval: bool = True) -> str:
    """A median with its interval, such as `0.31% [0.22, 0.47]`."""
    value, relative = entry.median(score), is_relative(entry, score)
    if not np.isfinite(value):
        return NONE if np.isnan(value) else FAILED
    text = _number(value, score, relative) + ("%" if relative else "")
    if interval and (ends := entry.interval(score)):
        text += f" [{', '.join(_number(end, score, relative) for end in ends)}]"
    return text


def compared_cells(scored: Mapping[str, tuple[Entry, str]], interval: bool = True) -> dict[str, str]:
    """The cells of named entries, each with its score. The best are bold, but never the fixed guess."""
    cells = {name: score_cell(entry, score, interval) for name, (entry, score) in scored.items()}
    costs = {
        name: entry.median(score) * (-1 if score in HIGHER_IS_BETTER else 1)
        for name, (entry, score) in scored.items()
        if not entry.is_guess and cells[name] != NONE
    }
    if len(costs) < 2 or not np.isfinite(min(costs.values())):
        return cells
    # Medians that read the same are equally good.
    best = cells[min(costs, key=costs.__getitem__)].split()[0]
    return {name: Bold(cell) if name in costs and cell.split()[0] == best else cell for name, cell in cells.items()}


def legend(marks: Iterable[str]) -> str:
    """A sentence that explains the marks in use, or nothing."""
    used = set("".join(marks))
    meanings = [f"{mark} = {meaning}" for mark, meaning in MARKS.items() if mark in used]
    return f" Given beside the observed frames: {', '.join(meanings)}." if meanings else ""
