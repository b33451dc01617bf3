"""Lists of the pixels that are worth decoding. A list is an array (T, M, 12), with M pixels of each of T frames."""

import cv2
import numpy as np

POINT = slice(0, 2)
"""The columns of a pixel's centre."""
COUNTS = 2
"""The column that is 1 for a pixel, and 0 for the padding that makes the frames' lists equally long."""
BACKGROUND = slice(3, 6)
COLOUR = slice(6, 9)
"""The columns of the colour in the empty scene and in the frame, from 0 to 1."""
PAINT = slice(9, 12)
"""The columns of what the paint of a ball adds to its mean look there, as a share of its brightness."""


def _rounded_up(count: int) -> int:
    """One of four lengths between two powers of 2, since JAX compiles anew for every length of a list."""
    step = 2 ** max(count.bit_length() - 3, 0)
    return (count // step + 1) * step


def list_pixels(chosen: np.ndarray, background: np.ndarray, frames: np.ndarray | None) -> np.ndarray:
    """The `chosen` pixels (T, H, W) of uint8 frames (T, H, W, 3). Without frames, their colour is 0."""
    pixels = np.zeros((len(chosen), _rounded_up(int(chosen.sum(axis=(1, 2)).max())), 12), np.float32)
    for index, mask in enumerate(chosen):
        rows, columns = np.nonzero(mask)
        listed = pixels[index, : len(rows)]
        listed[:, POINT], listed[:, COUNTS] = np.c_[columns, rows] + 0.5, 1
        listed[:, BACKGROUND] = background[rows, columns]
        listed[:, COLOUR] = 0 if frames is None else frames[index, rows, columns] / 255
    return pixels


def nearest_objects(pixels: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """Which of the objects at poses (T, K, ·) is nearest to each listed pixel, (T, M). Padding has −1."""
    gaps = np.linalg.norm(pixels[:, :, None, POINT] - poses[:, None, :, :2], axis=-1)
    return np.where(pixels[..., COUNTS] > 0, gaps.argmin(axis=-1), -1)


def paste(pictures: np.ndarray, pixels: np.ndarray, colours: np.ndarray) -> None:
    """Write the colours (T, M, 3) of a list of pixels into pictures (T, H, W, 3)."""
    counts = pixels[..., COUNTS] > 0
    columns, rows = pixels[counts][:, POINT].astype(int).T
    pictures[np.nonzero(counts)[0], rows, columns] = colours[counts]


def stacked(arrays: list[np.ndarray]) -> np.ndarray:
    """Arrays (T, ...) of several videos as one (N, T, ...). Shorter lists of pixels are padded."""
    result = np.zeros((len(arrays), *np.max([array.shape for array in arrays], axis=0)), arrays[0].dtype)
    for row, array in zip(result, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return result


def in_own_axes(picture: np.ndarray, centre: np.ndarray, turn: float, step: float, cells: int) -> np.ndarray:
    """A square of `cells` cells, `step` pixels apart, round the array index `centre` (x, y), with the turn undone."""
    axes = step * np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    to_picture = np.c_[axes, centre - axes.sum(axis=1) * (cells - 1) / 2]
    return cv2.warpAffine(picture, to_picture, (cells, cells), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
