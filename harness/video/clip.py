"""A range of a recording at a working size, to be read several times but decoded once."""

import io
from collections.abc import Iterator
from tempfile import TemporaryFile

import numpy as np

from harness.video.decode import Recording

Rows = np.ndarray | range
MEMORY_BYTES, SPOOL_BYTES = 150_000_000, 1_500_000_000


class Clip:
    """`rows` count from the clip's start. Decoded frames are kept in a temporary file, up to `SPOOL_BYTES`."""

    def __init__(self, recording: Recording, frames: range, pixels: int) -> None:
        self.recording, self.frames, self.size = recording, frames, recording.size_within(pixels)
        self.times = recording.times[frames.start : frames.stop]
        self.zoom = np.array([recording.width, recording.height]) / self.size
        """Full-size pixels for each working one, along x and y."""
        self._bytes = self.size[0] * self.size[1] * 3
        self.release()

    def __len__(self) -> int:
        return len(self.frames)

    def release(self) -> None:
        """Drop the kept frames; later reads decode them again."""
        self._spool = io.BytesIO() if len(self) * self._bytes < MEMORY_BYTES else TemporaryFile()  # noqa: SIM115
        self._slots: dict[int, int] = {}

    def prefetch(self, rows: Rows, also: Rows) -> list[np.ndarray]:
        """The frames at `rows`. Decoding passes by the rows `also`, so as many of those are kept as fit."""
        every = np.union1d(rows, also[: SPOOL_BYTES // self._bytes])
        return [frame for row, frame in zip(every, self.read(every), strict=True) if row in rows]

    def read(self, rows: Rows) -> Iterator[np.ndarray]:
        """The frames at increasing rows."""
        missing = np.array([row for row in rows if row not in self._slots], int)
        decoded = self.recording.read(missing + self.frames.start, self.size)
        for row, absent in zip(rows, np.isin(rows, missing), strict=True):
            yield self._keep(row, next(decoded)) if absent else self._kept(row)

    def _keep(self, row: int, frame: np.ndarray) -> np.ndarray:
        offset = len(self._slots) * self._bytes
        if offset < SPOOL_BYTES and row not in self._slots:
            self._spool.seek(offset)
            self._spool.write(frame.data)
            self._slots[row] = offset
        return frame

    def _kept(self, row: int) -> np.ndarray:
        frame = np.empty((*self.size[::-1], 3), np.uint8)
        self._spool.seek(self._slots[row])
        self._spool.readinto(frame.data)
        return frame
