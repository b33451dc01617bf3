"""Lay frames out for people to look at."""

import cv2
import numpy as np

TILE = 96
GAP = 2


def spread(total: int, count: int) -> np.ndarray:
    """At most `count` indices, evenly spread from the first of `total` to the last."""
    return np.unique(np.linspace(0, total - 1, count).round().astype(int))


def enlarge(picture: np.ndarray, side: int = TILE) -> np.ndarray:
    """The picture at a mean side of about `side`, with its pixels kept square and sharp."""
    factor = side / np.sqrt(picture.shape[0] * picture.shape[1])
    factor = round(factor) if factor > 0.75 else factor
    return cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_NEAREST)


def outline(frame: np.ndarray, mask: np.ndarray) -> np.ndarray:
    contours = cv2.findContours((mask > 0).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    return cv2.drawContours(frame.copy(), contours, -1, (0, 255, 0))


def mosaic(tiles: np.ndarray) -> np.ndarray:
    """One picture from tiles (rows, columns, H, W, 3), with grey lines between them."""
    padded = np.pad(tiles, ((0, 0), (0, 0), (0, GAP), (0, GAP), (0, 0)), constant_values=128)
    rows, columns, height, width, _ = padded.shape
    return padded.swapaxes(1, 2).reshape(rows * height, columns * width, 3)[:-GAP, :-GAP]
