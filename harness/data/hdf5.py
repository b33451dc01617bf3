"""Opening other people's HDF5 files safely, and writing compressed ones quickly."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np

from harness.errors import Refusal


@contextmanager
def open_hdf5(path: Path) -> Iterator[h5py.File]:
    """Open without a lock, which read-only and network disks refuse, and follow no link out of the file."""
    if not path.is_file():
        raise Refusal(f"{path}: no such file.")
    try:
        file = h5py.File(path, "r", locking=False)
    except OSError as error:
        raise Refusal(f"{path} is not a whole HDF5 file: {error}") from error
    with file:
        try:
            outside = file.visititems_links(lambda name, link: name if _leaves(file, name, link) else None)
        except (OSError, KeyError, RuntimeError, ValueError, SystemError) as error:
            raise Refusal(f"{path} is corrupt: {error}") from error
        if outside:
            raise Refusal(f"{path}: '{outside}' links to another file. Store the data itself.")
        yield file


@contextmanager
def create_hdf5(path: Path) -> Iterator[h5py.File]:
    file = h5py.File(path, "w", locking=False)
    try:
        yield file
    finally:
        try:
            file.close()
        except RuntimeError as error:
            # This is how h5py reports a full disk on closing.
            raise OSError(f"Cannot write in {path.parent}: {error}") from error


def _leaves(file: h5py.File, name: str, link: object) -> bool:
    if isinstance(link, h5py.HardLink):
        item = file[name]
        return isinstance(item, h5py.Dataset) and bool(item.is_virtual or item.external)
    return isinstance(link, h5py.ExternalLink)


def read(array: h5py.Dataset, *index: slice) -> np.ndarray:
    try:
        return array[index]
    except OSError as error:
        raise Refusal(f"{array.file.filename}: '{array.name[1:]}' is corrupt: {error}") from error


def check_array(group: h5py.Group, name: str, shape: tuple[int | str, ...], kinds: str) -> h5py.Dataset:
    """The array `name`, if its NumPy kind is among `kinds` and it has `shape`, where a word is any size."""
    where = f"{group.file.filename}: '{f'{group.name}/{name}'.lstrip('/')}'"
    array = group.get(name)
    if not isinstance(array, h5py.Dataset):
        raise Refusal(f"{where} is missing.")
    found = array.shape or ()
    if len(found) != len(shape) or any(a != b and isinstance(b, int) for a, b in zip(found, shape, strict=True)):
        raise Refusal(f"{where} has shape {found}; it must be ({', '.join(map(str, shape))}).")
    if array.dtype.kind not in kinds:
        raise Refusal(f"{where} has type {array.dtype}; it must hold {'numbers' if 'f' in kinds else 'uint8'}.")
    return array


def create_videos(group: h5py.Group, name: str, shape: tuple[int, ...]) -> h5py.Dataset:
    """A uint8 array with one gzip chunk a video."""
    return group.create_dataset(name, shape, np.uint8, chunks=(1, *shape[1:]), compression="gzip")


def compress(videos: np.ndarray) -> list[bytes]:
    """Chunks for `store`. Unlike HDF5's own filter, this can run on several threads."""
    return [zlib.compress(np.ascontiguousarray(video).data, 1) for video in videos]


def store(array: h5py.Dataset, first: int, chunks: list[bytes]) -> None:
    for row, chunk in enumerate(chunks, first):
        array.id.write_direct_chunk((row,) + (0,) * (array.ndim - 1), chunk)
