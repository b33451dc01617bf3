"""The dataset file: checking it, reading videos from it, and writing it. See docs/datasets.md."""

import functools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from harness.data.hdf5 import check_array, compress, create_hdf5, create_videos, is_as_written, open_hdf5, read, store
from harness.errors import Refusal
from harness.physics import get_system
from harness.physics.camera import Camera
from harness.physics.system import System
from harness.support.files import atomic_file, checksum, sole_writer
from harness.support.settings import digest

FORMAT_VERSION = 1
SPLITS = ("train", "valid", "test")
MOST_VIDEO_BYTES = 2**30
MOST_READ_BYTES = 2**32
MOST_VIDEOS = 10_000_000
FAINT_LEVEL, WHITE_LEVEL = 32, 64
"""Grey levels of a mask saved as a picture: JPEG's specks lie below the first, and the object from the second up."""


@dataclass(frozen=True)
class Videos:
    """Videos with their truth. Only the harness sees this; a model gets `Observations`."""

    frames: np.ndarray
    times: np.ndarray
    masks: np.ndarray | None = None
    positions: np.ndarray | None = None
    parameters: dict[str, np.ndarray] = field(default_factory=dict)
    labels: dict[str, np.ndarray] = field(default_factory=dict)
    """Further arrays to store, which nothing here reads back."""
    rulers: np.ndarray | None = None
    """(N, 5): x1, y1, x2, y2 in pixels, and the metres between those two points of the plane of motion."""


class Dataset:
    """An open dataset file whose layout has been checked."""

    def __init__(self, file: h5py.File) -> None:
        self.file, self.path = file, Path(file.filename)
        version = self._whole_number("format_version")
        if version != FORMAT_VERSION:
            raise Refusal(f"{self.path} has format_version {version}; this physvid reads {FORMAT_VERSION}.")
        try:
            self.system: System = get_system(self.text("system"))
        except Refusal as error:
            raise Refusal(f"{self.path}: attribute 'system': {error}") from error
        self.observed_frames = self._whole_number("observed_frames")
        self.splits = [split for split in SPLITS if split in file]
        if "test" not in self.splits:
            raise Refusal(f"{self.path} has no 'test' group.")
        for split in reversed(self.splits):
            self._check(split)
        if not self.count("test"):
            raise Refusal(f"{self.path}: 'test/frames' holds no video.")
        self.system = self.system.framed(*self.shape()[3:1:-1])

    def text(self, name: str, default: str = "") -> str:
        value = self.file.attrs.get(name, default)
        return value.decode(errors="replace") if isinstance(value, bytes) else str(value)

    @property
    def labels(self) -> dict[str, str]:
        """What runs on this file are listed under."""
        experiment = self.text("experiment", self.path.stem)
        return {"experiment": experiment, "dataset": self.path.name} | {
            name: self.text(name) for name in ("style", "conditions", "test_split")
        }

    @functools.cached_property
    def checksum(self) -> str:
        return checksum(self.path)

    @property
    def camera(self) -> Camera | None:
        """The camera of a converted recording, as `camera_attribute` stores it."""
        if "physvid_camera" not in self.file.attrs:
            return None
        numbers = np.asarray(self.file.attrs["physvid_camera"])
        if (
            numbers.shape != (6,)
            or numbers.dtype.kind not in "fiu"
            or not (np.isfinite(numbers).all() and numbers[2:].min() > 0)
        ):
            raise Refusal(
                f"{self.path}: the root attribute 'physvid_camera' must hold x, y, a focal length and three spreads."
            )
        x, y, *others = numbers.tolist()
        return Camera((x, y), *others)

    def has(self, name: str) -> bool:
        """Whether the file holds an optional array, such as `test/masks`."""
        return name in self.file

    def count(self, split: str) -> int:
        return len(self.file[split]["frames"]) if split in self.splits else 0

    def shape(self, split: str = "test") -> tuple[int, ...]:
        """(N, T, H, W, 3)."""
        return self.file[split]["frames"].shape

    def times(self, split: str, count: int, length: int | None = None, first: int = 0) -> np.ndarray:
        times = read(self.file[split]["times"], slice(first, first + count), slice(length)).astype(float)
        if not np.isfinite(times).all() or (np.diff(times) <= 0).any():
            raise Refusal(f"{self.path}: '{split}/times' must be finite and increase within each video.")
        return times

    def check_readable(self, split: str, count: int, length: int | None = None) -> None:
        total, frames, height, width, _ = self.shape(split)
        size = min(count, total) * min(length or frames, frames) * height * width * 3
        if size > MOST_READ_BYTES:
            raise Refusal(
                f"{self.path}: {min(count, total)} videos of '{split}' take {size / 2**30:.1f} GiB, and the "
                f"limit is {MOST_READ_BYTES / 2**30:.0f}. Use fewer videos (test_videos) or smaller pictures."
            )

    def videos(self, split: str, count: int, length: int | None = None, first: int = 0) -> Videos:
        """`count` videos of a split from the `first` on, cut to `length` frames."""
        group, cut = self.file[split], (slice(first, first + count), slice(length))
        self.check_readable(split, count, length)
        times = self.times(split, count, length, first)
        masks = None
        if "masks" in group:
            masks = read(group["masks"], *cut)
            if self.system.objects > 1 and masks.size and not 0 <= masks.min() <= masks.max() <= self.system.objects:
                raise Refusal(f"{self.path}: '{split}/masks' must number the objects from 1 to {self.system.objects}.")
            masks = (_lone_object(masks) if self.system.objects == 1 else masks).astype(np.uint8)
        positions = read(group["positions"], *cut).astype(float) if "positions" in group else None
        parameters = {name: read(array, cut[0]).astype(float) for name, array in group.get("parameters", {}).items()}
        rulers = self._rulers(split, cut[0]) if "ruler" in group else None
        return Videos(read(group["frames"], *cut), times, masks, positions, parameters, rulers=rulers)

    def _rulers(self, split: str, rows: slice) -> np.ndarray:
        rulers = read(self.file[split]["ruler"], rows).astype(float)
        ends_differ = (rulers[:, :2] != rulers[:, 2:4]).any(axis=1)
        if not (np.isfinite(rulers).all() and ends_differ.all() and (rulers[:, 4] > 0).all()):
            raise Refusal(f"{self.path}: each row of '{split}/ruler' needs two different points and a positive length.")
        return rulers

    def _whole_number(self, name: str) -> int:
        value = np.asarray(self.file.attrs.get(name, "missing"))
        if value.size != 1 or value.dtype.kind not in "iuf" or not float(value.item()).is_integer():
            raise Refusal(f"{self.path}: the root attribute '{name}' must be a whole number, but is {value}.")
        return int(value.item())

    def _check(self, split: str) -> None:
        group = self.file[split]
        if not isinstance(group, h5py.Group) or not isinstance(group.get("parameters", group), h5py.Group):
            raise Refusal(f"{self.path}: '{split}' and '{split}/parameters' must be groups.")
        frames = check_array(group, "frames", ("N", "T", "H", "W", 3), "u")
        count, length, height, width, _ = frames.shape
        where = f"{self.path}: '{split}/frames'"
        if frames.dtype != np.uint8:
            raise Refusal(f"{where} has type {frames.dtype}; it must hold uint8.")
        check_size(count, length, height, width, where)
        if not 2 <= self.observed_frames <= length - (split == "test"):
            raise Refusal(
                f"{where} has {length} frames a video and observed_frames is {self.observed_frames}. "
                "A video needs at least 2 observed frames and, in 'test', one more to predict."
            )
        if (height, width) != self.shape()[2:4]:
            raise Refusal(f"{where} has another picture size than 'test/frames'.")
        check_array(group, "times", (count, length), "fiu")
        if "masks" in group:
            check_array(group, "masks", (count, length, height, width), "uib")
        if "positions" in group:
            check_array(group, "positions", (count, length, self.system.objects, 2), "fiu")
        if "ruler" in group:
            check_array(group, "ruler", (count, 5), "fiu")
        for name in group.get("parameters", ()):
            check_array(group, f"parameters/{name}", (count,), "fiu")


def _is_lossy(masks: np.ndarray) -> bool:
    """Whether one video's masks (T, H, W) were saved as lossy or smoothed pictures, and so have faint specks.

    Masks of 1 with a few frames corrected in white are not: they have two levels, and marked frames without white.
    """
    brightest = masks.max(axis=(1, 2))
    if brightest.max() < WHITE_LEVEL:
        return False
    levels = np.unique(masks[masks > 0])
    is_always_white = (brightest[brightest > 0] >= WHITE_LEVEL).all()
    return bool(levels[0] < FAINT_LEVEL and (len(levels) > 2 or is_always_white))


def _lone_object(masks: np.ndarray) -> np.ndarray:
    """Where masks (N, T, H, W) show their one object: any value but 0, or over half the white of lossy ones."""
    thresholds = np.array([video.max() / 2 if _is_lossy(video) else 0 for video in masks])
    return masks > thresholds[:, None, None, None]


def camera_attribute(camera: Camera) -> list[float]:
    return [*camera.centre, camera.focal, camera.focal_spread, camera.slant_spread, camera.roll_spread]


def check_size(count: int, length: int, height: int, width: int, where: str) -> None:
    if min(height, width) < 8:
        raise Refusal(f"{where}: pictures must be at least 8×8, not {width}×{height}.")
    if count > MOST_VIDEOS or length * height * width * 3 > MOST_VIDEO_BYTES:
        raise Refusal(
            f"{where}: {count} videos of {length} frames at {width}×{height} pass the limits of "
            f"{MOST_VIDEOS:,} videos and {MOST_VIDEO_BYTES // 2**30} GiB a video."
        )


@contextmanager
def open_dataset(path: Path) -> Iterator[Dataset]:
    with open_hdf5(path) as file:
        yield Dataset(file)


def stored_settings(path: Path) -> Any:
    """The settings with which physvid wrote a file; None if it is absent, damaged or someone else's."""
    try:
        with open_hdf5(path) as file:
            return json.loads(file.attrs["physvid_settings"])
    except Refusal, KeyError:
        return None


def check_replaceable(path: Path, settings: dict[str, Any]) -> None:
    """A generated file may replace a generated one, and a converted file one made from some of the same recordings.

    A file that has been edited, or that carries no checksum to tell by, is never replaced.
    """
    if not path.exists():
        return
    stored = stored_settings(path)
    if stored is None:
        raise Refusal(f"{path} exists and is not a dataset that physvid wrote. Remove it or choose another name.")
    old, new = ({(one["file"], one["bytes"]) for one in each.get("sources", [])} for each in (stored, settings))
    if (old or new) and not old & new:
        raise Refusal(f"{path} holds a dataset of other videos. Remove it or choose another name.")
    if not is_as_written(path):
        raise Refusal(f"{path} may have been edited since physvid wrote it. Remove it or choose another name.")


@contextmanager
def create_dataset(
    path: Path, system: str, observed_frames: int, settings: Any, **attributes: Any
) -> Iterator[h5py.File]:
    """A new dataset file, which appears at `path` only once it is whole."""
    with sole_writer(path, path.with_name(f".{digest(path.name)}.lock")), atomic_file(path) as partial:
        check_replaceable(path, settings)
        with create_hdf5(partial) as file:
            file.attrs.update(format_version=FORMAT_VERSION, system=system, observed_frames=observed_frames)
            file.attrs.update(physvid_settings=json.dumps(settings), **attributes)
            yield file
        # Writing can take minutes, in which someone may have edited the earlier file.
        check_replaceable(path, settings)


@dataclass(frozen=True)
class Packed:
    """Videos whose pictures are compressed, ready to be stored."""

    pictures: dict[str, tuple[tuple[int, ...], list[bytes]]]
    numbers: dict[str, np.ndarray]


def pack(videos: Videos) -> Packed:
    pictures = {"frames": videos.frames, "masks": videos.masks}
    numbers = {
        "times": videos.times,
        **videos.labels,
        **{f"parameters/{name}": value for name, value in videos.parameters.items()},
    }
    if videos.positions is not None:
        numbers["positions"] = videos.positions.astype(np.float32)
    if videos.rulers is not None:
        numbers["ruler"] = videos.rulers
    return Packed({name: (a.shape[1:], compress(a)) for name, a in pictures.items() if a is not None}, numbers)


def write_videos(file: h5py.File, split: str, total: int, first: int, packed: Packed) -> None:
    """Store videos from row `first` on, in a split that will hold `total`."""
    group = file.require_group(split)
    for name, (shape, chunks) in packed.pictures.items():
        store(group[name] if name in group else create_videos(group, name, (total, *shape)), first, chunks)
    for name, values in packed.numbers.items():
        group.require_dataset(name, (total, *values.shape[1:]), values.dtype)[first : first + len(values)] = values
