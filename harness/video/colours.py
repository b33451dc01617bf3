"""Turn a decoded frame into an RGB picture of a given size."""

from functools import cache
from typing import cast

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

PLANAR_FORMATS = ("yuv420p", "yuvj420p")
"""The usual formats: a plane of brightness, and two of colour at half its size, with 8 bits each."""
BT_601, BT_709 = (0.299, 0.114), (0.2126, 0.0722)
LUMA_SHARES = {1: BT_709, 2: BT_601, 5: BT_601, 6: BT_601}
"""The shares of red and blue in the brightness, by FFmpeg's number of a colour space. 2 is one that is not stated."""


@cache
def _rgb_matrix(colour_space: int, colour_range: int) -> np.ndarray:
    """The affine map (3, 4) from Y, U and V to red, green and blue."""
    red, blue = LUMA_SHARES[colour_space]
    luma = np.array([red, 1 - red - blue, blue])
    to_yuv = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
    black, ranges = (0, (255, 255, 255)) if colour_range == ColorRange.JPEG else (16, (219, 224, 224))
    to_rgb = np.linalg.inv(to_yuv) * 255 / ranges
    return np.c_[to_rgb, -to_rgb @ (black, 128, 128)]


class RgbConverter:
    """Converts the frames of one video to pictures of `size` (width, height)."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size, self._reformatter = size, VideoReformatter()

    def convert(self, frame: av.VideoFrame) -> np.ndarray:
        """The uint8 picture (H, W, 3). Where its planes shrink by whole factors, OpenCV is several times as fast."""
        whole_factors = frame.width % (2 * self.size[0]) == 0 and frame.height % (2 * self.size[1]) == 0
        if whole_factors and frame.format.name in PLANAR_FORMATS and frame.colorspace in LUMA_SHARES:
            picture = cv2.merge([self._shrunk(plane) for plane in frame.planes])
            return cv2.transform(picture, _rgb_matrix(frame.colorspace, frame.color_range))
        return self._reformatter.reformat(frame, *self.size, "rgb24", interpolation="AREA").to_ndarray()

    def _shrunk(self, plane: av.video.plane.VideoPlane) -> np.ndarray:
        padded = np.frombuffer(cast(bytes, plane), np.uint8).reshape(plane.height, plane.line_size)
        return cv2.resize(padded[:, : plane.width], self.size, interpolation=cv2.INTER_AREA)
