"""The first pass over a recording, which decodes the frames that were asked for. It needs no SciPy."""

import math
from dataclasses import dataclass

from harness.motion.options import Options
from harness.video.clip import Clip
from harness.video.decode import Recording
from harness.video.repeats import Changes, find_changes

WORKING_PIXELS = 960 * 540  # larger pictures are shrunk to this, which still gives positions to 0.02% of their width
LONG_CLIP = 200  # frames: a longer clip is shrunk by a whole factor, which is three times as quick


@dataclass(frozen=True)
class Footage:
    """A `clip` at the size in which objects are looked for, and how its pictures change from frame to frame."""

    clip: Clip
    changes: Changes


def read_footage(recording: Recording, options: Options) -> Footage:
    frames, pixels = options.frame_range(recording), recording.width * recording.height
    options.check_points(recording)
    whole_factor = math.ceil(math.sqrt(pixels / WORKING_PIXELS))
    clip = Clip(recording, frames, pixels // whole_factor**2 if len(frames) > LONG_CLIP else WORKING_PIXELS)
    return Footage(clip, find_changes(clip))
