"""Frames of a recording at a working size, to be read several times but decoded once."""

import copy
import io
import math
from collections.abc import Iterator
from tempfile import TemporaryFile
from threading import Lock

import numpy as np

from harness.support.threads import read_ahead
from harness.video.decode import Recording

Rows = np.ndarray | range
MEMORY_BYTES, SPOOL_BYTES = 150_000_000, 900_000_000
MOST_SEARCHED = 400  # frames: a longer clip is searched in every few
SLOWEST_SEARCH = 30  # frames a second: with fewer, a fast object's blobs cannot be linked
LEAST_KEPT = 0.5  # of a pass through frames: if less of it fits, the room is left for the few that are read often


class _Spool:
    """Decoded frames of one `shape`, by number: in memory or, if `count` are many, in a temporary file."""

    def __init__(self, shape: tuple[int, int, int], count: int) -> None:
        self._shape, self._bytes = shape, int(np.prod(shape))
        self._in_memory = count * self._bytes < MEMORY_BYTES
        self.capacity = SPOOL_BYTES // self._bytes
        self._lock = Lock()
        self.clear()

    def __contains__(self, number: int) -> bool:
        return number in self._offsets

    def clear(self) -> None:
        self._file = io.BytesIO() if self._in_memory else TemporaryFile()  # noqa: SIM115
        self._offsets: dict[int, int] = {}

    def put(self, number: int, frame: np.ndarray) -> None:
        with self._lock:
            if len(self._offsets) < self.capacity and number not in self:
                self._offsets[number] = self._file.seek(len(self._offsets) * self._bytes)
                self._file.write(frame.data)

    def get(self, number: int) -> np.ndarray:
        frame = np.empty(self._shape, np.uint8)
        with self._lock:
            self._file.seek(self._offsets[number])
            self._file.readinto(frame.data)
        return frame


class Clip:
    """Part of a recording. A row is a place in the clip: `frames` (T,) gives each row's frame number in the
    recording, and `times` (T,) its real time. `notes` say what was done to the clock.

    `size` is the working (width, height), and `zoom` the full-size pixels for each working one, along x and y.
    """

    def __init__(self, recording: Recording, frames: range, pixels: int) -> None:
        self.recording, self.frames, self.size = recording, np.array(frames), recording.size_within(pixels)
        self.times, self.notes = recording.times[self.frames], recording.notes
        self.zoom = np.array([recording.width, recording.height]) / self.size
        self._spool = _Spool((self.size[1], self.size[0], 3), len(frames))

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def searched(self) -> range:
        """The rows in which to look for objects."""
        longest_step = round(1 / SLOWEST_SEARCH / np.median(np.diff(self.times))) if len(self) > 1 else 1
        return range(0, len(self), max(1, min(math.ceil(len(self) / MOST_SEARCHED), longest_step)))

    def retimed(self, rows: np.ndarray, times: np.ndarray, notes: list[str]) -> Clip:
        """The clip of just these rows, at new `times` (one for each), with further notes."""
        clip = copy.copy(self)
        clip.frames, clip.times, clip.notes = self.frames[rows], times, (*self.notes, *notes)
        return clip

    def release(self) -> None:
        """Drop the kept frames; later reads decode them again."""
        self._spool.clear()

    def prefetch(self, rows: Rows, also: Rows) -> list[np.ndarray]:
        """The frames at `rows`. Decoding passes by the rows `also`, so as many of those are kept as fit."""
        kept = np.asarray(also[: self._spool.capacity] if self._worth_keeping(also) else [], int)
        every = np.union1d(rows, self._absent(kept))
        return [frame for row, frame in zip(every, self.read(every), strict=True) if row in rows]

    def _worth_keeping(self, rows: Rows) -> bool:
        return self._spool.capacity >= LEAST_KEPT * len(rows)

    def _absent(self, rows: np.ndarray) -> np.ndarray:
        """The rows whose frames are not kept."""
        return rows[np.array([number not in self._spool for number in self.frames[rows]], bool)]

    def read(self, rows: Rows, needed_again: Rows | None = None) -> Iterator[np.ndarray]:
        """The frames at increasing rows. If they do not all fit, only those that are `needed_again` are kept."""
        rows = np.asarray(rows, int)
        absent = self._absent(rows)
        kept = rows if needed_again is None or len(rows) <= self._spool.capacity else needed_again
        keeps = np.isin(rows, kept) & self._worth_keeping(kept)
        decoded = read_ahead(self.recording.read(self.frames[absent], self.size), len(absent))
        for number, is_absent, keep in zip(self.frames[rows], np.isin(rows, absent), keeps, strict=True):
            frame = next(decoded) if is_absent else self._spool.get(number)
            if keep:
                self._spool.put(number, frame)
            yield frame
