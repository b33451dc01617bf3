"""Write a video that any player opens."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

ENCODER_OPTIONS = {"preset": "ultrafast", "qp": "23"}
"""A fixed quantiser saves the third of the time that x264 would take to share out its bits."""


def write_video(path: Path, frames: Iterable[np.ndarray], size: tuple[int, int], fps: float) -> None:
    """H.264 from RGB frames of `size` (width, height). An odd last row or column is dropped, as the codec needs."""
    width, height = (side - side % 2 for side in size)
    with path.open("wb") as file, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), ENCODER_OPTIONS)
        stream.cctx.thread_type = "FRAME"  # so that a frame is encoded while the next is drawn
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = width, height, "yuv420p"
        for frame in frames:
            # OpenCV converts the colours several times as fast as FFmpeg would.
            planes = cv2.cvtColor(frame[:height, :width], cv2.COLOR_RGB2YUV_I420)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        container.mux(stream.encode())
