"""What a model is shown of a dataset. Nothing here reads a test video's later frames, or hands over any truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from harness.data.layout import Dataset
from harness.model import Model, Observations
from harness.motion.found_masks import found_masks

BATCH_BYTES = 2**30
"""The most frames that one batch of training or validation videos holds."""


def mask_source(dataset: Dataset, wanted: str | None) -> str:
    """`given` or `found`. Rooms stand for filmed video, which comes without masks, so theirs are found by default."""
    if not dataset.has("test/masks"):
        return "found"
    return wanted or ("found" if dataset.text("style").startswith("room") else "given")


def observe(
    dataset: Dataset, split: str, count: int, masks: str | None, first: int = 0, whole: bool = False
) -> Observations:
    """The observed frames of `count` videos of a split, or with `whole` all their frames.

    `masks` is `given` for the file's own if it has any, `found` for masks computed from these frames, or None.
    """
    videos = dataset.videos(split, count, None if whole else dataset.observed_frames, first)
    times = videos.times - videos.times[:, :1]
    given = videos.masks if masks == "given" else None
    shown = Observations(dataset.system, videos.frames, times, given, videos.rulers, dataset.camera)
    if not masks or given is not None:
        return shown
    found = [found_masks(*video, shown.system, shown.may_shake) for video in zip(videos.frames, times, strict=True)]
    return replace(shown, masks=np.array(found))


@dataclass(frozen=True)
class Batches(Sequence[Observations]):
    """The first `videos` videos of a split, in batches of `size` that are read when they are indexed."""

    dataset: Dataset
    split: str
    videos: int
    size: int
    masks: str | None
    whole: bool

    def __len__(self) -> int:
        return -(-self.videos // self.size)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        first = range(0, self.videos, self.size)[index]
        return observe(self.dataset, self.split, min(self.size, self.videos - first), self.masks, first, self.whole)


def _batches(dataset: Dataset, split: str, wanted: int, size: int, masks: str | None, whole: bool) -> Batches | None:
    """Up to `wanted` videos of a split in batches of `size`, where 0 asks for a single batch. None without videos."""
    videos = dataset.count(split) if wanted is True else min(wanted, dataset.count(split))
    if not videos:
        return None
    _, length, height, width, _ = dataset.shape(split)
    video_bytes = (length if whole else dataset.observed_frames) * height * width * 3
    largest = max(1, BATCH_BYTES // video_bytes)
    if not size:
        size = videos = min(videos, largest)
    return Batches(dataset, split, videos, min(size, largest), masks, whole)


def training_data(model: Model, dataset: Dataset, masks: str | None) -> tuple[Batches | None, Batches | None]:
    """The training and the validation videos that a model asks for, as far as the dataset has them."""
    return (
        _batches(dataset, "train", model.training_videos, model.training_batch, masks, model.whole_videos),
        _batches(dataset, "valid", model.validation_videos, 0, masks, model.whole_videos),
    )
