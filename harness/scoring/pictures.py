"""A run's pictures: a strip of truth, prediction and error, an animation, and the trajectories."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from harness.data.layout import Videos
from harness.model import Prediction
from harness.video.mosaic import GAP, enlarge, mosaic, spread

SHOWN_VIDEOS = 4
STRIP_COLUMNS = 10
ANIMATION_FRAMES = 120
MARGIN = 16


def _tiles(true: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Truth, prediction and their difference, (3, T, H, W, 3)."""
    error = np.abs(true.astype(np.int16) - predicted).max(axis=-1, keepdims=True).repeat(3, axis=-1)
    return np.array([[enlarge(frame) for frame in row] for row in (true, predicted, error.astype(np.uint8))])


def _labelled(tiles: np.ndarray, columns: list[str]) -> Image.Image:
    grid, (height, width) = mosaic(tiles), tiles.shape[2:4]
    picture = Image.new("RGB", (grid.shape[1] + 4 * MARGIN, grid.shape[0] + MARGIN), "white")
    picture.paste(Image.fromarray(grid), (4 * MARGIN, MARGIN))
    draw = ImageDraw.Draw(picture)
    for row, label in enumerate(("truth", "prediction", "error")):
        draw.text((4, MARGIN + (row + 0.5) * (height + GAP)), label, "black", anchor="lm")
    for column, label in enumerate(columns):
        draw.text((4 * MARGIN + (column + 0.5) * (width + GAP), MARGIN / 2), label, "black", anchor="mm")
    return picture


def _trajectories(path: Path, prediction: Prediction, truth: Videos, observed: int) -> None:
    assert truth.positions is not None
    count = min(SHOWN_VIDEOS, len(truth.times))
    figure = Figure(figsize=(max(2.6 * count, 5), 3.8), layout="constrained")
    grid = figure.subplots(2, count, sharex="col", squeeze=False)
    for (axis, video), axes in np.ndenumerate(grid):
        times, true = truth.times[video] - truth.times[video, 0], truth.positions[video, :, :, axis]
        axes.axvspan(0, times[observed - 1], color="0.92", label="observed")
        axes.plot(times, true, ".", color="black", markersize=4)[0].set_label("truth")
        if prediction.positions is not None:
            lines = axes.plot(times[observed:], prediction.positions[video, :, :, axis], color="tab:red")
            lines[0].set_label("prediction")
        side = truth.frames.shape[3 - axis]
        axes.set_ylim((side, 0) if axis else (0, side))
        axes.set(**({"xlabel": "time (s)"} if axis else {"title": f"video {video}"}))
        axes.set_ylabel(f"{'xy'[axis]} (px)" if video == 0 else "")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=90)


def draw_run(folder: Path, prediction: Prediction, truth: Videos, observed: int) -> None:
    """Write strip.png and animation.gif, if there are frames, and trajectory.png."""
    _trajectories(folder / "trajectory.png", prediction, truth, observed)
    if prediction.frames is None:
        return
    true, predicted = truth.frames[:SHOWN_VIDEOS, observed:], prediction.frames[:SHOWN_VIDEOS]
    steps = spread(predicted.shape[1], STRIP_COLUMNS)
    labels = [f"frame {observed + step}" for step in steps]
    _labelled(_tiles(true[0, steps], predicted[0, steps]), labels).save(folder / "strip.png")
    labels = [f"video {video}" for video in range(len(true))]
    steps = spread(predicted.shape[1], ANIMATION_FRAMES)
    first, *rest = (_labelled(_tiles(true[:, step], predicted[:, step]), labels).quantize(method=2) for step in steps)
    first.save(folder / "animation.gif", save_all=True, append_images=rest, duration=120, loop=0)
