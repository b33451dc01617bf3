"""Read a recording as a player shows it: upright, with square pixels, in RGB, each frame at its own time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
from av.sidedata.sidedata import Type
from av.video.reformatter import VideoReformatter
from PIL import Image, ImageOps

from harness.errors import Refusal

VIDEO_SUFFIXES = {
    ".mp4",
    ".mov",
    ".m4v",
    ".avi",
    ".mkv",
    ".webm",
    ".gif",
    ".mpg",
    ".mpeg",
    ".mts",
    ".wmv",
    ".3gp",
    ".ogv",
}
PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp"}
# Playlists and scripts, which FFmpeg also reads, would let a file name other files.
FORMATS = {"format_whitelist": "mov,avi,matroska,gif,mpeg,mpegts,asf,ogg,flv,mxf,dv,apng,yuv4mpegpipe,wav,mp3"}
MOST_PIXELS = 8192 * 4352
MOST_FRAMES = 100_000


@dataclass(frozen=True)
class Orientation:
    """How a stored picture becomes the shown one: transposed or not, then mirrored along each axis."""

    transpose: bool = False
    mirror_x: bool = False
    mirror_y: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Orientation":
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


def _numbered(folder: Path) -> list[Path]:
    """A folder's pictures, with 2 before 10."""
    pictures = [path for path in folder.iterdir() if path.suffix.lower() in PICTURE_SUFFIXES and path.name[0] != "."]
    return sorted(pictures, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))


def _open_picture(path: Path) -> np.ndarray:
    try:
        with Image.open(path) as picture:
            upright = ImageOps.exif_transpose(picture)
            if upright.mode.startswith("I;16"):
                upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            return np.asarray(upright.convert("RGB"))
    except (OSError, Image.DecompressionBombError) as error:
        raise Refusal(f"{path} is not a readable picture: {error}") from error


class Recording:
    """A video file or a folder of numbered pictures.

    `width` and `height` are the shown picture's. `times` (T,) are real seconds from the first frame, and
    `playback_times` those that a player shows; they differ for slow motion.
    """

    def __init__(self, path: Path, capture_fps: float | None = None) -> None:
        if capture_fps is not None and not 0 < capture_fps < np.inf:
            raise Refusal("--capture-fps must be a positive number.")
        if not path.exists():
            raise Refusal(f"{path}: no such file.")
        self.path, self.pictures = path, _numbered(path) if path.is_dir() else None
        self.orientation = Orientation()
        tagged = None
        if self.pictures is None:
            tagged = self._probe_video()
        elif not self.pictures:
            raise Refusal(f"{path} holds no pictures.")
        elif capture_fps is None:
            raise Refusal(f"{path} is a folder of pictures, which have no times. Give --capture-fps.")
        else:
            self.height, self.width = _open_picture(self.pictures[0]).shape[:2]
            self.playback_times = np.arange(len(self.pictures)) / capture_fps
        if len(self) < 2:
            raise Refusal(f"{path} holds a single picture, not a video.")
        intervals = np.diff(self.playback_times)
        # Containers round their timestamps, so the usual interval is a mean, without the gaps.
        usual = intervals[np.abs(intervals / np.quantile(intervals, 0.5, method="lower") - 1) < 0.4].mean()
        self.playback_fps = float(1 / usual)
        # A tag that only repeats the playback rate says less than the timestamps do.
        rate = capture_fps or (tagged if tagged and abs(tagged * usual - 1) > 0.2 else self.playback_fps)
        self.times = self.playback_times * self.playback_fps / rate

    def __len__(self) -> int:
        return len(self.playback_times)

    @property
    def keyframes(self) -> list[int]:
        """The numbers of the frames that are coded without any other."""
        if self.pictures is not None:
            return []
        with self._stream() as (container, stream):
            stream.thread_type = "AUTO"
            return [index for index, frame in enumerate(container.decode(stream)) if frame.key_frame]

    def size_within(self, pixels: int) -> tuple[int, int]:
        """The picture's (width, height), shrunk if need be to at most about `pixels`."""
        factor = min(1.0, np.sqrt(pixels / (self.width * self.height)))
        return max(2, round(self.width * factor)), max(2, round(self.height * factor))

    def read(self, indices: np.ndarray | range, size: tuple[int, int] | None = None) -> Iterator[np.ndarray]:
        """uint8 frames (H, W, 3) at increasing `indices`, resized to `size` (width, height), one at a time."""
        size = size or (self.width, self.height)
        if self.pictures is not None:
            for index in indices:
                picture = _open_picture(self.pictures[index])
                if picture.shape[:2] != (self.height, self.width):
                    raise Refusal(f"{self.pictures[index]} has another size than {self.pictures[0].name}.")
                yield cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
            return
        width, height = size[::-1] if self.orientation.transpose else size
        wanted, reformatter = set(indices), VideoReformatter()
        with self._stream() as (container, stream):
            stream.thread_type = "AUTO"
            # Frames are counted as they decode: seeking by index is unreliable.
            for index, frame in enumerate(container.decode(stream)):
                if index in wanted:
                    shown = reformatter.reformat(frame, width, height, "rgb24", interpolation="AREA")
                    yield self.orientation.apply(shown.to_ndarray())
                if index >= indices[-1]:
                    return
        raise Refusal(f"{self.path} is cut short or damaged: frame {indices[-1]} does not decode.")

    @contextmanager
    def _stream(self) -> Iterator[tuple[av.container.InputContainer, av.VideoStream]]:
        try:
            with av.open(f"file:{self.path}", "r", container_options=FORMATS, metadata_errors="replace") as container:
                stream = container.streams.best("video")
                if not isinstance(stream, av.VideoStream):
                    raise Refusal(f"{self.path} has no picture, only sound.")
                yield container, stream
        except av.FFmpegError as error:
            raise Refusal(f"{self.path} is not a video, or is cut short or damaged ({error.strerror}).") from error

    def _probe_video(self) -> float | None:
        """Set the size, orientation and playback times. Returns the capture rate that a tag gives."""
        with self._stream() as (container, stream):
            if stream.width * stream.height > MOST_PIXELS:
                raise Refusal(f"{self.path} is {stream.width}×{stream.height}; the limit is 8K.")
            first, stamps = self._scan(container, stream)
            self.orientation = Orientation.of(first)
            size = (round(first.width * (stream.sample_aspect_ratio or 1)), first.height)
            self.width, self.height = size[::-1] if self.orientation.transpose else size
            if None in stamps or len(set(stamps)) < len(stamps):
                self.playback_times = np.arange(len(stamps)) / float(stream.guessed_rate or 25)
            else:
                # Stamps may come in the order of decoding, but frames always come in the order of their times.
                ticks = np.sort(np.array(stamps))
                self.playback_times = (ticks - ticks[0]) * float(stream.time_base or 0)
            tag = re.fullmatch(r"\d+(\.\d*)?", container.metadata.get("com.android.capture.fps", ""))
            return float(tag[0]) if tag else None

    def _scan(
        self, container: av.container.InputContainer, stream: av.VideoStream
    ) -> tuple[av.VideoFrame, list[int | None]]:
        """The first frame, and every frame's timestamp.

        Phones' containers hold one packet a frame, so they need no decoding. Others may hold fields or fillers.
        """
        indexed = container.format.name.startswith(("mov", "matroska"))
        first = None
        stamps: list[int | None] = []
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
            if len(stamps) > MOST_FRAMES:
                raise Refusal(f"{self.path} has more than {MOST_FRAMES:,} frames. Trim it to the motion first.")
        if first is None:
            raise Refusal(f"{self.path} has no frame that decodes.")
        if indexed and first.pts is not None:
            # A file that was cut between key frames starts with packets that give no picture.
            stamps = [stamp for stamp in stamps if stamp is None or stamp >= first.pts]
        return first, stamps
