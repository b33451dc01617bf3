"""One table over all the filmed clips, whose sizes and contrasts differ too much to compare their scores directly."""

from collections import defaultdict

import numpy as np

from harness.report.entries import Entry
from harness.report.layout import Layout
from harness.report.runs import is_filmed, median
from harness.report.tables import Table, figure

EMPTY_SCENE = "background"
NEAR, LOST = 0.5, 2.0
"""Position errors, in widths of the object."""
HEADINGS = ["Model", "Clips", "Gain (dB)", "Position error (widths)", "Within half a width", "Beyond two widths"]
NOTE = (
    f"The gain is in PSNR around the object, over that of '{EMPTY_SCENE}'. Each clip counts once, with its median over "
    "the videos and seeds, and the gain and the error are medians over the clips. A failed clip counts as the worst."
)


def _clip_scores(entry: Entry, empty: Entry) -> tuple[float, float]:
    """The gain in dB over the `empty` scene, and the position error in widths of the object."""
    width = 2 * median(empty.finished[0].metrics["scores"]["object_radius"]["per_video"])
    return entry.median("psnr_object") - empty.median("psnr_object"), entry.median("position_error") / width


def _row(name: str, clips: list[tuple[float, float]]) -> list[str]:
    gains, errors = np.transpose(clips)
    counts = [str(count) for count in ((errors < NEAR).sum(), (errors > LOST).sum())]
    return [name, str(len(clips)), figure(median(gains)), figure(median(errors), ".2f"), *counts]


def filmed_summary(entries: list[dict[str, Entry]], layout: Layout) -> list[Table]:
    """The table, if the empty scene was scored on several filmed datasets. `entries` holds those of each dataset."""
    with_empty = [each for each in entries if EMPTY_SCENE in each and each[EMPTY_SCENE].finished]
    clips = [each for each in with_empty if is_filmed(each[EMPTY_SCENE].runs[0])]
    scores = defaultdict(list)
    for each in clips:
        for name in each.keys() - {EMPTY_SCENE}:
            scores[layout.label(name)].append(_clip_scores(each[name], each[EMPTY_SCENE]))
    if len(clips) < 2 or not scores:
        return []
    return [Table("All filmed clips", [HEADINGS, *(_row(name, scores[name]) for name in sorted(scores))], NOTE)]
