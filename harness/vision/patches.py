"""Small windows that move with an object, cut from its frames and from the background."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from harness.vision.exposure import channel_gains, with_gains

LARGEST_BOX = 80  # pixels: a larger one is shrunk, which leaves an object of 20 to 40 pixels
MARGIN = 6  # pixels of a patch around the object, for its blur and the background beside it


@dataclass(frozen=True)
class Patches:
    """`pictures` and `backgrounds` are floats (T, h, w, 3), and `visible` (T, h, w) marks the pixels to be believed.

    The `clear` patches (T,) are those that are known to show the object alone, with no hand on it.
    Each patch has its top left corner at `corners` (T, 2) of a picture of `picture_size`, and each of its pixels is
    `step` of that picture's wide.
    """

    pictures: np.ndarray
    backgrounds: np.ndarray
    visible: np.ndarray
    clear: np.ndarray
    corners: np.ndarray
    step: int
    picture_size: np.ndarray

    @classmethod
    def cut(
        cls,
        frames: Iterable[np.ndarray],
        background: np.ndarray,
        centres: np.ndarray,
        clear: np.ndarray,
        box: np.ndarray,
        largest: int = LARGEST_BOX,
    ) -> Patches:
        """Patches that hold a `box` (width, height) around centres (T, 2), at each frame's exposure."""
        step = int(np.ceil(np.sqrt(box.prod()) / largest))
        size = np.ceil(box / step).astype(int) + 2 * MARGIN
        corners = np.round(centres - step * size / 2).astype(int)
        pictures, backgrounds = np.empty((2, len(corners), size[1], size[0], 3), np.float32)
        for row, (frame, corner) in enumerate(zip(frames, corners, strict=True)):
            pictures[row] = window(frame, corner, size, step)
            backgrounds[row] = with_gains(window(background, corner, size, step), channel_gains(frame, background))
        picture_size = np.array(background.shape[1::-1])
        starts = (corners[:, [axis]] + step * np.arange(size[axis]) for axis in (0, 1))
        columns, rows = (
            (start >= 0) & (start + step <= side) for start, side in zip(starts, picture_size, strict=True)
        )
        visible = rows[:, :, None] & columns[:, None]
        return cls(pictures, backgrounds, visible, clear, corners, step, picture_size)

    @property
    def size(self) -> np.ndarray:
        return np.array(self.visible.shape[:0:-1])

    def __getitem__(self, rows: np.ndarray | slice) -> Patches:
        stacks = (self.pictures, self.backgrounds, self.visible, self.clear, self.corners)
        pictures, backgrounds, visible, clear, corners = (stack[rows] for stack in stacks)
        return Patches(pictures, backgrounds, visible, clear, corners, self.step, self.picture_size)

    def batches(self, size: int) -> list[slice]:
        """Runs of at most about `size` patches, all of about one length."""
        parts = np.array_split(np.arange(len(self.clear)), 1 + len(self.clear) // size)
        return [slice(part[0], part[-1] + 1) for part in parts]

    def around(self, positions: np.ndarray, reach: np.ndarray) -> Patches:
        """Smaller patches, which extend `reach` (x, y) of their own pixels from positions (T, 2) of the picture."""
        width, height = size = np.minimum(np.ceil(2 * reach).astype(int), self.size)
        starts = np.clip(np.round(self.from_picture(positions) - size / 2).astype(int), 0, self.size - size)
        boxes = [np.s_[row, top : top + height, left : left + width] for row, (left, top) in enumerate(starts)]
        stacks = (self.pictures, self.backgrounds, self.visible)
        pictures, backgrounds, visible = (np.array([stack[box] for box in boxes]) for stack in stacks)
        corners = self.corners + self.step * starts
        return replace(self, pictures=pictures, backgrounds=backgrounds, visible=visible, corners=corners)

    def blurred(self, sigma: float) -> Patches:
        pictures, backgrounds = self.pictures.copy(), self.backgrounds.copy()
        for picture in (*pictures, *backgrounds):
            cv2.GaussianBlur(picture, (0, 0), sigma, dst=picture)
        return replace(self, pictures=pictures, backgrounds=backgrounds)

    def from_picture(self, positions: np.ndarray) -> np.ndarray:
        return (positions - self.corners) / self.step

    def to_picture(self, positions: np.ndarray) -> np.ndarray:
        return self.corners + self.step * positions


def pixel_centres(size: np.ndarray) -> np.ndarray:
    """The x and y (h, w, 2) of each pixel in a picture of `size` (w, h)."""
    return np.stack(np.meshgrid(np.arange(size[0]), np.arange(size[1])), axis=-1).astype(np.float32) + 0.5


def window(picture: np.ndarray, corner: np.ndarray, size: np.ndarray, step: int = 1) -> np.ndarray:
    """Floats of `size` (w, h) from a picture, shrunk `step` times. The picture's edge is continued outwards."""
    middle = corner + (step * size - 1) / 2
    cut = cv2.getRectSubPix(picture, (step * size).tolist(), middle.tolist(), patchType=cv2.CV_32F)
    return cut if step == 1 else cv2.resize(cut, size.tolist(), interpolation=cv2.INTER_AREA)
