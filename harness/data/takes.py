"""Choose what a dataset shows of its recordings: which frames, which part of the picture, and how large.

These choices look at the whole recording, and count as the camera's.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from harness.fitting.search import FEWEST_POINTS
from harness.motion.follow import follow
from harness.motion.options import Options
from harness.motion.tracked import TrackedMotion
from harness.physics.system import System
from harness.video.decode import Recording
from harness.video.mosaic import spread
from harness.vision.crop import Crop
from harness.vision.exposure import correct_exposure
from harness.vision.rigid import LONGEST_BODY, find_body
from harness.vision.template import VIEWS

LONGEST_VIDEO = 42
"""Frames, as in the study."""
FRAMES_A_CYCLE = 10
FEWEST_VIDEOS, MOST_VIDEOS = 3, 20
"""Of one recording. It gives fewer only if it has no frames to spare."""
MOST_OBSERVED = 0.72
"""The share of a video that may be observed, if its parameters do not show in the first half."""
OBJECT_WIDTH = 13.0
"""Pixels. The width is measured to within a pixel, and at 12 or more a prediction looks like the video."""
CLEARANCE = 0.8
"""In the object's widths: how much of its surroundings the crop keeps, for its shadow and its blur."""
SEARCHED_WIDTH = 10.0
"""Pixels. The tracked part is shrunk to this while the rest of the object is looked for."""
FEWEST_PIXELS, MOST_PIXELS = 128 * 96, 1280 * 720
"""Of a cropped picture: it is not shrunk below the first, and always to the second."""
BLOG_SIZE, BLOG_OBSERVED = 32, 12


@dataclass(frozen=True)
class Source:
    """A recording, and its known parameters. Their lengths are in metres if it has a scale, else in pixels."""

    path: Path
    options: Options = field(default_factory=Options)
    truth: dict[str, float] = field(default_factory=dict)


def _whole_object(motion: TrackedMotion) -> tuple[float, float]:
    """The `Take.width` and the `Take.reach` of a motion's objects, in its clip's pixels."""
    width, reach = motion.size.min(), np.hypot(*motion.size) / 2
    if motion.is_round or motion.masks or motion.system.objects > 1:
        return width, reach
    rows = motion.rows[spread(len(motion.rows), VIEWS)]
    poses = motion.poses(rows)[:, 0]
    crop = Crop.around(poses[:, :2], LONGEST_BODY * motion.size.max(), motion.clip.size, SEARCHED_WIDTH / width)
    frames = np.array([crop.picture(frame) for frame in motion.clip.read(rows)])
    body = find_body(correct_exposure(frames), crop.poses(poses), motion.size * crop.factor)[0]
    return max(width, body.size.min() / crop.factor.mean()), max(reach, body.reach / crop.factor.mean())


@dataclass(frozen=True)
class Take:
    """A source whose object has been followed. It holds no frames.

    The tracker may follow only a part of the object, such as the end of a cart. The whole of it is `width` pixels wide
    at its narrowest, and extends `reach` pixels from the track.
    """

    source: Source
    motion: TrackedMotion
    width: float
    reach: float

    @classmethod
    def of(cls, source: Source, system: System) -> Take:
        motion = follow(Recording(source.path, source.options.capture_fps), system, source.options)
        width, reach = _whole_object(motion)
        motion.clip.release()
        return cls(source, motion, width, reach)

    @property
    def notes(self) -> list[str]:
        """What was done to the recording's clock."""
        return [f"{self.source.path.name}: {note}" for note in self.motion.clip.source.notes]

    def step(self, style: str) -> int:
        """The tracked frames for each one of a video, which holds a whole passing motion, or four swings or turns."""
        if style == "blog":
            return 1
        motion, count = self.motion, len(self.motion.rows)
        system, values = motion.system, motion.system.unpack(motion.scene)
        period = system.period(values)
        if period is None and system.angular:
            period = 2 * np.pi / float(system.rate(values))
        if period is None:
            return -(-count // LONGEST_VIDEO)
        frames_a_cycle = period / np.median(np.diff(motion.times))
        return max(1, min(round(frames_a_cycle / FRAMES_A_CYCLE), count // LONGEST_VIDEO))

    def videos(self, style: str, length: int) -> np.ndarray:
        """The places (N, length) in the track of each video's frames. No two videos share a frame.

        Videos follow one another. If that gives too few, the frames that the step skips make further ones.
        """
        step, count = self.step(style), len(self.motion.rows)
        span = (length - 1) * step + 1
        starts = np.arange(0, count - span + 1, length * step)
        shifts = np.unique(np.linspace(0, step, -(-FEWEST_VIDEOS // len(starts)), endpoint=False).astype(int))
        starts = (starts[:, None] + shifts).ravel()
        return starts[starts + span <= count][:MOST_VIDEOS, None] + step * np.arange(length)

    def revealing_frames(self, style: str) -> int:
        """How many frames of a video must be watched before all its parameters have shown."""
        system = self.motion.system
        seconds = system.measuring.revealed_after(system.unpack(self.motion.scene))
        return int(np.searchsorted(self.motion.times[:: self.step(style)], seconds)) + 1


@dataclass(frozen=True)
class Framing:
    """How all takes of a setup are shown. They are decoded to at most `decoded_pixels`, and `crop` cuts from that."""

    decoded_pixels: int
    crop: Crop
    length: int
    observed: int


def _crop(takes: list[Take]) -> tuple[int, Crop]:
    """The pixels to decode, and one crop round the motion of all takes, so that their pictures show the same place."""
    clip = takes[0].motion.clip
    path = np.concatenate([take.motion.poses(take.motion.rows)[..., :2].reshape(-1, 2) for take in takes])
    width, reach = np.median([(take.width, take.reach) for take in takes], axis=0)
    margin = reach + CLEARANCE * width + max(take.motion.clip.drift for take in takes)
    pixels = Crop.around(path, margin, clip.size).size.prod()
    factor = min(max(OBJECT_WIDTH / width, np.sqrt(FEWEST_PIXELS / pixels)), np.sqrt(MOST_PIXELS / pixels))

    # The object was tracked in a smaller picture, so a small one needs more of the recording's own pixels.
    recordings = [take.motion.clip.recording for take in takes]
    recorded = min(recording.width * recording.height for recording in recordings)
    decoded = min(recorded, round(np.prod(clip.size) * max(1.0, factor) ** 2))
    picture = clip.recording.size_within(decoded)
    enlarged = picture[0] / clip.size[0]
    return decoded, Crop.around(path * enlarged, margin * enlarged, picture, factor / enlarged)


def choose_framing(takes: list[Take], style: str) -> Framing:
    """Half of each video is observed, or up to `MOST_OBSERVED` of it if the parameters show only later."""
    length = min(LONGEST_VIDEO, *(len(take.motion.rows) // take.step(style) for take in takes))
    half = max(FEWEST_POINTS, (length + 1) // 2)
    if style == "blog":
        picture = np.array(takes[0].motion.clip.size)
        squashed = Crop(np.zeros(2, int), picture, np.array([BLOG_SIZE, BLOG_SIZE]))
        return Framing(int(picture.prod()), squashed, length, min(half, BLOG_OBSERVED))
    revealing = np.median([take.revealing_frames(style) for take in takes])
    return Framing(*_crop(takes), length, max(half, int(min(revealing, MOST_OBSERVED * length))))
