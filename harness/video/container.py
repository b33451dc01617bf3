"""Read a video file with PyAV: its pictures as a player shows them, its timestamps, and its tags."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from av.sidedata.sidedata import Type

from harness.errors import Refusal
from harness.video.colours import RgbConverter
from harness.video.endings import is_cut_short

# Playlists and scripts, which FFmpeg also reads, would let a file name other files.
FORMATS = {"format_whitelist": "mov,avi,matroska,gif,mpeg,mpegts,asf,ogg,flv,mxf,dv,apng,yuv4mpegpipe,wav,mp3"}
MOST_PIXELS = 8192 * 4352
INDEXED = ("mov", "matroska")  # the containers that list every frame, so that one can be sought
SHORTEST_SEEK = 30  # frames: fewer are decoded in about the time that it takes to open the file again and seek
MOST_FRAMES = 100_000
CAPTURE_RATE_TAG = "com.android.capture.fps"
LENS_TAG = "camera.focal_length.35mm_equivalent"
# GIF has the coarsest tick to which a format rounds, in seconds. A longer tick, like AVI's, is the frame's own length.
COARSEST_ROUNDING = 0.01


@dataclass(frozen=True)
class Orientation:
    """How a stored picture becomes the shown one: transposed or not, then mirrored along each axis."""

    transpose: bool = False
    mirror_x: bool = False
    mirror_y: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> Orientation:
        matrix = frame.side_data.get(Type.DISPLAYMATRIX)
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].astype(float)
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def apply(self, picture: np.ndarray) -> np.ndarray:
        picture = cv2.transpose(picture) if self.transpose else picture
        if self.mirror_x or self.mirror_y:
            return cv2.flip(picture, -1 if self.mirror_x and self.mirror_y else int(self.mirror_x))
        return np.ascontiguousarray(picture)


def _tagged_number(tags: dict[str, str], name: str) -> float | None:
    """The positive number that starts a tag's value. Matroska writes the names of tags in capitals."""
    for key, value in tags.items():
        if name in key.lower() and (number := re.match(r"\d+(\.\d+)?", value)):
            return float(number[0]) or None
    return None


class VideoFile:
    """A video whose shown picture is `width` × `height`.

    `stamps` (T,) are its frames' timestamps in seconds, NaN where one is missing, and rounded to multiples of
    `rounding`. `stated_fps` is the header's rate. `tagged_fps` is the capture rate and `lens_mm` the 35 mm
    equivalent focal length, where tags give them.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._stream() as (container, stream):
            if stream.cctx.width * stream.cctx.height > MOST_PIXELS:
                raise Refusal(f"{path} is {stream.cctx.width}×{stream.cctx.height}; the limit is 8K.")
            if is_cut_short(path, container.format.name):
                raise Refusal(f"{path} is cut short: its end is missing. Copy or download it again.")
            first, ticks, key_ticks = self._scan(container, stream)
            self._orientation = Orientation.of(first)
            size = (round(first.width * (stream.sample_aspect_ratio or 1)), first.height)
            self.width, self.height = size[::-1] if self._orientation.transpose else size
            tick = float(stream.time_base or 0)
            self.stamps = np.array(ticks, float) * tick
            seekable = container.format.name.startswith(INDEXED) and len(set(ticks) - {None}) == len(ticks)
            self._ticks = sorted(one for one in ticks if one is not None) if seekable else []
            self._keys = np.union1d([0], np.flatnonzero(np.isin(self._ticks, key_ticks)))
            self.rounding = tick if tick <= COARSEST_ROUNDING and container.format.name != "avi" else 0.0
            self.stated_fps = float(stream.guessed_rate or 25)
            tags = container.metadata | stream.metadata
        self.tagged_fps = _tagged_number(tags, CAPTURE_RATE_TAG)
        self.lens_mm = _tagged_number(tags, LENS_TAG)

    def __len__(self) -> int:
        return len(self.stamps)

    def keyframes(self) -> list[int]:
        return [index for index, frame in enumerate(self._frames()) if frame.key_frame]

    def read(self, indices: np.ndarray | range, size: tuple[int, int]) -> Iterator[np.ndarray]:
        """The shown pictures at increasing `indices`. Long gaps between those are skipped, not decoded."""
        converter = RgbConverter(size[::-1] if self._orientation.transpose else size)
        indices = np.asarray(indices)
        skippable = self._key_before(indices[1:]) - indices[:-1]
        for run in np.split(indices, 1 + np.flatnonzero(skippable > SHORTEST_SEEK)):
            for frame in self._frames_at(run):
                yield self._orientation.apply(converter.convert(frame))

    def _key_before(self, indices: np.ndarray) -> np.ndarray:
        """For each frame, the latest one from which decoding can start."""
        return self._keys[np.searchsorted(self._keys, indices, "right") - 1]

    def _frames_at(self, indices: np.ndarray) -> Iterator[av.VideoFrame]:
        wanted = set(indices)
        for index, frame in self._numbered_frames(indices[0]):
            if index in wanted:
                yield frame
            if index >= indices[-1]:
                return
        raise Refusal(f"{self.path} is cut short or damaged: frame {indices[-1]} does not decode.")

    def _numbered_frames(self, first: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Each frame with its number, from a key frame before `first` if their timestamps tell the numbers."""
        if self._key_before(np.asarray(first)) > SHORTEST_SEEK:
            frames = self._frames(self._ticks[first])
            start = next(frames, None)
            if start is not None and start.pts in self._ticks[: first + 1]:
                return enumerate(chain([start], frames), self._ticks.index(start.pts))
        return enumerate(self._frames())

    def _frames(self, tick: int | None = None) -> Iterator[av.VideoFrame]:
        with self._stream() as (container, stream):
            stream.cctx.thread_type = "AUTO"
            if tick is not None:
                container.seek(tick, stream=stream)
            yield from container.decode(stream)

    @contextmanager
    def _stream(self) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
        try:
            with av.open(f"file:{self.path}", "r", container_options=FORMATS) as container:
                stream = container.streams.best("video")
                if not isinstance(stream, av.VideoStream):
                    raise Refusal(f"{self.path} has no picture, only sound.")
                if stream.cctx is None:
                    raise Refusal(f"{self.path} has a codec that FFmpeg cannot decode. Export it as H.264.")
                yield container, stream
        except av.FFmpegError as error:
            raise Refusal(f"{self.path} is not a video, or is cut short or damaged ({error.strerror}).") from error

    def _scan(
        self, container: av.container.InputContainer, stream: av.VideoStream
    ) -> tuple[av.VideoFrame, list[int | None], list[int]]:
        """The first frame, every frame's timestamp, and the timestamps of the key frames.

        Phones' containers hold one packet a frame, so they need no decoding. Others may hold fields or fillers.
        """
        indexed = container.format.name.startswith(INDEXED)
        first = None
        stamps: list[int | None] = []
        key_stamps = []
        for packet in container.demux(stream):
            if packet.is_corrupt:
                raise Refusal(f"{self.path} is cut short or damaged after {len(stamps)} frames.")
            frames = stream.decode(packet) if first is None or not indexed else []
            first = first or next(iter(frames), None)
            stamps += (
                [packet.pts] * (packet.size > 0 and not packet.is_discard)
                if indexed
                else [frame.pts for frame in frames]
            )
            if packet.is_keyframe and packet.pts is not None:
                key_stamps.append(packet.pts)
            if len(stamps) > MOST_FRAMES:
                raise Refusal(f"{self.path} has more than {MOST_FRAMES:,} frames. Trim it to the motion first.")
        if first is None:
            raise Refusal(f"{self.path} has no frame that decodes.")
        if indexed and first.pts is not None:
            # A file that was cut between key frames starts with packets that give no picture.
            stamps = [stamp for stamp in stamps if stamp is None or stamp >= first.pts]
        return first, stamps, key_stamps
