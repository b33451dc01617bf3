"""The picture of a track, its fit and their difference."""

from pathlib import Path

import numpy as np

MARGINS = {"left": 0.065, "right": 0.985, "bottom": 0.085, "top": 0.93, "wspace": 0.2, "hspace": 0.22}
"""Shares of the figure. Matplotlib's own layout would draw everything twice more."""


def plot_fit(
    path: Path,
    title: str,
    scene: np.ndarray,
    size: tuple[int, int],
    times: np.ndarray,
    track: np.ndarray,
    fitted: np.ndarray,
) -> None:
    """`track` and `fitted` (T, K, 2) are in pixels of a picture of `size`, of which `scene` may be a smaller copy."""
    from matplotlib.figure import Figure  # slow to load, and wanted only in the helper

    figure = Figure(figsize=(11, 6))
    axes = figure.subplot_mosaic("px;py;pr", gridspec_kw=MARGINS)
    axes["p"].imshow(scene, extent=(0, size[0], size[1], 0))
    axes["p"].plot(*np.moveaxis(track, -1, 0), ".", color="tab:cyan", markersize=4)
    axes["p"].plot(*np.moveaxis(fitted, -1, 0), color="tab:red", linewidth=1)
    axes["p"].set(xlabel="x (px)", ylabel="y (px)")
    for axis, name in enumerate("xy"):
        dots = axes[name].plot(times, track[..., axis], ".", color="tab:cyan", markersize=4)
        lines = axes[name].plot(times, fitted[..., axis], color="tab:red", linewidth=1)
        axes[name].set_ylabel(f"{name} (px)")
        for number, misses in enumerate((track - fitted)[..., axis].T, 1):
            label = f"{name}{number}" if len(dots) > 1 else name
            axes["r"].plot(times, misses, ".-", markersize=3, linewidth=0.5, label=label)
    axes["x"].legend([dots[0], lines[0]], ["track", "fit"], ncols=2)
    axes["y"].invert_yaxis()
    axes["r"].set(xlabel="time (s)", ylabel="track − fit (px)")
    axes["r"].legend(ncols=2)
    figure.suptitle(title, parse_math=False)
    figure.savefig(path, dpi=90, pil_kwargs={"compress_level": 2})
