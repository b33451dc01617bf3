"""Fetch the study's recordings and the public clips. Neither is part of physvid; each keeps its licence."""

import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pooch

from harness.data.collections import MANIFEST
from harness.errors import Refusal
from harness.files import atomic_file, read_json, write_json
from harness.video.decode import VIDEO_SUFFIXES

PUBLIC_CLIPS = Path(__file__).with_name("public_clips.json")
STUDY = "koramund/physics-inverse"


def _fetch_clip(clip: dict[str, Any], folder: Path) -> None:
    """Download one clip. Some addresses are zip archives that hold it."""
    pooch.get_logger().setLevel("WARNING")
    cached = Path(pooch.retrieve(clip["url"], f"sha256:{clip['url_sha256']}", path=folder / ".downloads"))
    with atomic_file(folder / clip["file"]) as partial:
        if not zipfile.is_zipfile(cached):
            shutil.copyfile(cached, partial)
            return
        with zipfile.ZipFile(cached) as archive:
            videos = [member for member in archive.infolist() if Path(member.filename).suffix.lower() in VIDEO_SUFFIXES]
            if not videos:
                raise ValueError("the archive holds no video")
            same_kind = [
                member for member in videos if member.filename.lower().endswith(Path(clip["file"]).suffix.lower())
            ]
            partial.write_bytes(archive.read(max(same_kind or videos, key=lambda member: member.file_size)))


def fetch_clips(folder: Path, fail: Callable[[Refusal], None], manifest: Path = PUBLIC_CLIPS) -> list[Path]:
    """Fetch the clips that `folder` lacks. Returns the folder, in a list, if it then holds any."""
    present = []
    for clip in read_json(manifest):
        try:
            if not (folder / clip["file"]).exists():
                _fetch_clip(clip, folder)
            present.append(clip)
        except (OSError, ValueError) as error:
            fail(
                Refusal(
                    f"Could not download ({type(error).__name__}). Save the video at {clip['url']} as {folder / clip['file']}"
                )
            )
    if present:
        with atomic_file(folder / MANIFEST) as partial:
            write_json(partial, present)
    return [folder] if present else []


def fetch_study(folder: Path, fail: Callable[[Refusal], None]) -> list[Path]:
    """The folder of the study's recordings, in a list: `folder` if the user filled it, else Kaggle's cache."""
    if folder.is_dir():
        return [folder]
    import kagglehub

    try:
        return [Path(kagglehub.dataset_download(STUDY))]
    except (OSError, ValueError, RuntimeError) as error:
        address = f"https://www.kaggle.com/datasets/{STUDY}"
        fail(Refusal(f"Could not download ({type(error).__name__}). Unpack the archive at {address} into {folder}"))
        return []
