"""A first look at one video, with no learning: where its objects are, and a window round each."""

from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from harness.physics.system import System
from harness.vision.foreground import find_background
from harness.vision.images import distance, grow
from harness.vision.locate import centre_of_mass, with_prominence
from harness.vision.matte import mattes
from harness.vision.subpixel import locate_precisely
from paig.paint import Paint
from paig.start import Start, has_other_background, masks_over, mean_colours


@dataclass(frozen=True)
class Sighting:
    """One video of T frames and K objects. A window is a square of S pixels a side."""

    frames: np.ndarray
    """(T, H, W, 3), from 0 to 255."""
    background: np.ndarray
    """(H, W, 3), from 0 to 1: the common plate, or the video's own if it was filmed elsewhere."""
    masks: np.ndarray
    """(T, H, W), in which k marks the object of the k-th colour of the palette."""
    positions: np.ndarray
    """(T, K, 2), NaN where an object is not seen well enough."""
    corners: np.ndarray
    """The first column and row (T, K, 2) of each window."""
    shares: np.ndarray
    """How much of each pixel of its window an object covers, (T, K, S, S)."""
    paints: dict[int, Paint] = field(default_factory=dict)
    """By their numbers, the paint of the balls, once a decoder has shown what their mean look lacks."""

    def readings(self, cued: bool) -> np.ndarray:
        """The positions (T, K, 2), with the prominence as a third column if the system is `cued`."""
        return with_prominence(self.positions, self.shares) if cued else self.positions

    def windows(self, pictures: np.ndarray) -> np.ndarray:
        """The windows (T, K, S, S, ...) of pictures (T, H, W, ...), with zeros beyond their edges."""
        return cut_windows(pictures, self.corners, self.shares.shape[-1])

    def colours(self) -> tuple[np.ndarray, np.ndarray]:
        """The windows (T, K, S, S, 3) of the frames and of the background, from 0 to 1."""
        behind = np.broadcast_to(self.background.astype(np.float32), self.frames.shape)
        return self.windows(self.frames) / np.float32(255), self.windows(behind)


def cut_windows(pictures: np.ndarray, corners: np.ndarray, side: int) -> np.ndarray:
    """Squares (T, K, S, S, ...) of pictures (T, H, W, ...), from `corners` (T, K, 2) on."""
    height, width = pictures.shape[1:3]
    columns = corners[..., 0, None, None] + np.arange(side)
    rows = corners[..., 1, None, None] + np.arange(side)[:, None]
    windows = pictures[np.arange(len(pictures))[:, None, None, None], rows % height, columns % width]
    windows[(rows < 0) | (rows >= height) | (columns < 0) | (columns >= width)] = 0
    return windows


def sight(frames: np.ndarray, system: System, start: Start, own_scenes: bool) -> Sighting:
    """Look at one steady video (T, H, W, 3)."""
    background = start.plate
    if own_scenes and has_other_background(frames, start.plate, start.cover):
        background = find_background(frames, system) / 255
    masks = _in_palette_order(frames, masks_over(frames, system, 255 * background), start.palette)
    if system.cue:
        # Here the strength of the change is the motion, so it must not be scaled to the object's own colour.
        change = distance(frames, 255 * background) / 255
        shares = (grow(masks, 1) * (change - start.noise).clip(0) / start.contrast)[:, None]
        positions = centre_of_mass(shares)
    else:
        shares = mattes(frames, masks, 255 * background, system.objects)
        positions = locate_precisely(frames, masks, system.objects, 255 * background).positions
    corners = np.floor(np.nan_to_num(positions)).astype(int) - start.reach
    side = 2 * start.reach + 1
    windows = [cut_windows(shares[:, k], corners[:, k, None], side) for k in range(system.objects)]
    return Sighting(frames, background, masks, positions, corners, np.concatenate(windows, axis=1))


def _in_palette_order(frames: np.ndarray, masks: np.ndarray, palette: np.ndarray) -> np.ndarray:
    """The masks, numbered so that each object has the same number in every video."""
    colours = mean_colours(frames, masks, len(palette))
    numbers = linear_sum_assignment(distance(colours[:, None], palette) ** 2)[1] + 1
    return np.r_[0, numbers].astype(np.uint8)[masks]
