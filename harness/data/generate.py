"""Synthetic datasets: sample, simulate, render and write, a block of videos at a time."""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path

import numpy as np
from filelock import FileLock

from harness.config import Experiment, Style, digest
from harness.data.layout import SPLITS, Packed, Videos, create_dataset, pack, stored_settings, write_videos
from harness.data.render import render, to_whole_pixels
from harness.data.sample import check_experiment, sample_scenes
from harness.data.sheet import write_contact_sheet
from harness.errors import Refusal
from harness.physics import get_system
from harness.physics.integrate import euler
from harness.progress import progress

GENERATOR_VERSION = 1
"""Raise this when the same settings come to give other videos, so that cached files are rebuilt."""
BLOCK_PIXELS = 8_000_000
BLOCKS_SAMPLED = 64


def make_videos(experiment: Experiment, style: Style, scenes: np.ndarray) -> Videos:
    """The videos of packed scenes (N, P)."""
    system = get_system(experiment.system)
    values = system.unpack(scenes)
    times = np.tile(np.arange(experiment.frames) * experiment.dt, (len(scenes), 1))
    if style.euler_steps is None:
        poses = system.poses(np, values, times)
    else:
        path = euler(np, system, values, times, style.euler_steps, experiment.velocity_first)
        poses = system.place(np, values, path)
        if experiment.whole_pixels:
            poses = to_whole_pixels(poses, experiment.look)
    frames, masks = render(poses, experiment.size, experiment.look, style.hard_edges, system.cue)
    return Videos(frames, times, masks, poses[..., :2], system.report(values))


def _blocks(experiment: Experiment, style: Style, seed: int) -> Iterator[tuple[str, int, Packed]]:
    """Each block's split, first row and videos, made on all cores with few blocks in memory."""
    size = max(1, BLOCK_PIXELS // (experiment.frames * experiment.size**2))
    workers = min(os.cpu_count() or 1, 8)
    waiting: deque[Future[tuple[str, int, Packed]]] = deque()

    def build(split: str, first: int, scenes: np.ndarray) -> tuple[str, int, Packed]:
        return split, first, pack(make_videos(experiment, style, scenes))

    with ThreadPoolExecutor(workers) as pool:
        for index, split in enumerate(SPLITS):
            # One stream a split: the test videos do not depend on how many others there are.
            random, count = np.random.default_rng([seed, index]), getattr(experiment, split)
            scenes = np.empty(0)
            for first in progress(range(0, count, size), f"{experiment.name} {split}"):
                if not len(scenes):
                    scenes = sample_scenes(experiment, min(size * BLOCKS_SAMPLED, count - first), random)
                waiting.append(pool.submit(build, split, first, scenes[:size]))
                scenes = scenes[size:]
                if len(waiting) > workers:
                    yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def ensure_dataset(experiment: Experiment, style: Style, seed: int, folder: Path, path: Path | None = None) -> Path:
    """The dataset with these settings, at `path` or in the cache `folder`. It is built if it is not there."""
    check_experiment(experiment)
    if seed < 0:
        raise Refusal("data_seed must not be negative.")
    if style.euler_steps is not None and not 1 <= style.euler_steps <= 1000:
        raise Refusal("style.euler_steps must lie from 1 to 1000.")
    settings = {
        "generator": GENERATOR_VERSION,
        "experiment": asdict(experiment),
        "style": asdict(style),
        "seed": seed,
    }
    # Jobs that share the cache wait for each other, so that a missing dataset is built once.
    lock = nullcontext() if path else FileLock(folder / f".{digest(settings)}.lock")
    path = path or folder / f"{experiment.name}-{style.name}-{digest(settings)}.h5"
    if stored_settings(path) == settings:
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with lock:
        if stored_settings(path) != settings:
            labels = {"experiment": experiment.name, "style": style.name}
            with create_dataset(path, experiment.system, experiment.observed_frames, settings, **labels) as file:
                for split, first, packed in _blocks(experiment, style, seed):
                    write_videos(file, split, getattr(experiment, split), first, packed)
            write_contact_sheet(path)
    return path
