"""The trajectory picture, and the plot of path length by gap."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from harness.latents.representation import Subject


def draw_trajectory(path: Path, title: str, panels: dict[str, np.ndarray], subject: Subject) -> None:
    """Each panel is points (T, 2), coloured by frame. A name of the form `title: x, y` labels its axes."""
    figure = Figure(figsize=(3.3 * len(panels) + 0.9, 3.9), layout="constrained")
    numbers = np.arange(len(subject.times))
    hit = np.interp(subject.impacts, subject.times, numbers).round().astype(int)
    for axes, (name, points) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        axes.plot(*points.T, color="0.8", linewidth=0.8, zorder=0)
        dots = axes.scatter(*points.T, c=numbers, s=18)
        for rows, marker, colour, label in ((subject.keyframes, "s", "black", "keyframe"), (hit, "o", "red", "impact")):
            if len(rows):
                axes.scatter(*points[rows].T, s=80, marker=marker, facecolors="none", edgecolors=colour, label=label)
        heading, _, labels = name.partition(": ")
        across, _, up = labels.partition(", ")
        axes.set(title=heading, xlabel=across, ylabel=up)
        if not labels:
            axes.set(xticks=[], yticks=[])
    figure.colorbar(dots, ax=axes, label="frame")
    if subject.keyframes or subject.impacts:
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    figure.suptitle(title, parse_math=False)
    figure.savefig(path, dpi=90)


def draw_path_lengths(path: Path, title: str, rows: dict[str, dict[str, Any]], subject: Subject) -> None:
    figure = Figure(figsize=(7, 3), layout="constrained")
    axes = figure.subplots()
    for name, row in rows.items():
        axes.plot(np.array(row["by_gap"], float), ".-", label=name)
    for index, gap in enumerate(np.searchsorted(subject.times, subject.impacts) - 1):
        axes.axvspan(gap - 0.5, gap + 0.5, color="0.9", linewidth=0, label=None if index else "impact")
    axes.set(xlabel="the gap's first frame", ylabel="path length")
    axes.set_title(title, parse_math=False, fontsize=10)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=90)
