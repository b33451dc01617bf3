"""The picture of a track, its fit and their difference."""

from pathlib import Path

import numpy as np


def plot_fit(
    path: Path,
    title: str,
    scene: np.ndarray,
    size: tuple[int, int],
    times: np.ndarray,
    track: np.ndarray,
    fitted: np.ndarray,
) -> None:
    """`track` and `fitted` (T, 2) are in pixels of a picture of `size`, of which `scene` may be a smaller copy."""
    from matplotlib.figure import Figure  # slow to load, and wanted only in the helper

    figure = Figure(figsize=(11, 6), layout="constrained")
    axes = figure.subplot_mosaic("px;py;pr")
    axes["p"].imshow(scene, extent=(0, size[0], size[1], 0))
    axes["p"].plot(*track.T, ".", color="tab:cyan", markersize=4)
    axes["p"].plot(*fitted.T, color="tab:red", linewidth=1)
    axes["p"].set(xlabel="x (px)", ylabel="y (px)")
    for axis, name in enumerate("xy"):
        axes[name].plot(times, track[:, axis], ".", color="tab:cyan", markersize=4, label="track")
        axes[name].plot(times, fitted[:, axis], color="tab:red", linewidth=1, label="fit")
        axes[name].set_ylabel(f"{name} (px)")
        axes["r"].plot(times, (track - fitted)[:, axis], ".-", markersize=3, linewidth=0.5, label=name)
    axes["x"].legend(ncols=2)
    axes["y"].invert_yaxis()
    axes["r"].set(xlabel="time (s)", ylabel="track − fit (px)")
    axes["r"].legend(ncols=2)
    figure.suptitle(title, parse_math=False)
    figure.savefig(path, dpi=90)
