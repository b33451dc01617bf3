"""A run's model, loaded in a child process that hands back arrays."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from omegaconf import OmegaConf

from harness.config import Config, load_config, typed
from harness.data.generate import ensure_dataset
from harness.data.layout import open_dataset
from harness.errors import Refusal
from harness.failures import METRICS
from harness.files import read_json
from harness.latents.representation import Representation, Subject
from harness.latents.subjects import of_dataset
from harness.loading import load_model
from harness.physics.drawing import readings
from harness.physics.system import System
from harness.processes import child_process
from harness.protocol import observe, restore
from harness.scoring.run_folder import CHECKPOINT

RENDERED_BYTES = 2**27
_child: dict[str, Any] = {}


def _open(config: Config, path: Path, videos: int, video: int) -> dict[str, Any]:
    """In the child: load the model, and return what it makes of one test video."""
    with open_dataset(path) as dataset:
        config = restore(config, dataset)
        model = load_model(config.model, config.seed, config.device)
        model.load(Path(str(config.checkpoint)) / CHECKPOINT)
        times, frames = dataset.times("test", videos), dataset.videos("test", video + 1).frames[video:]
        later = times[:, dataset.observed_frames :] - times[:, :1]
        scenes = model.predict(observe(dataset, "test", videos, model.uses_masks), later).scenes
    _child.update(model=model, videos=videos, video=video)
    found: dict[str, Any] = {"scene": {name: values[video] for name, values in scenes.items()}}
    for method in ("encode", "features"):
        with suppress(NotImplementedError):
            found[method] = getattr(model, method)(frames)[0]
    return found


def _render(poses: np.ndarray) -> np.ndarray:
    """In the child: frames of poses (M, K, ·). A model draws all its videos, so the others get no object."""
    states = np.full((_child["videos"], *poses.shape), np.nan)
    states[_child["video"]] = poses
    return _child["model"].render(states)[_child["video"]]


@dataclass(frozen=True)
class Fitted:
    subject: Subject
    representations: list[Representation]


def _dataset_of(run: Path, metrics: dict[str, Any]) -> Path:
    if not (run / "config.yaml").is_file():
        raise Refusal(f"{run} holds scores of outside predictions, and no model to analyse.")
    config = typed(Config, OmegaConf.to_container(OmegaConf.load(run / "config.yaml")))
    places = [Path(config.dataset).expanduser()] if config.dataset else [Path(config.data_dir) / metrics["dataset"]]
    if places[0].is_file():
        return places[0]
    if config.experiment and not config.experiment.real:
        # A run folder must not choose a module to import, or a place to write.
        experiment = replace(config.experiment, module=None)
        return ensure_dataset(replace(config, experiment=experiment, data_dir=Config.data_dir))
    raise Refusal(f"{run} was run on {places[0]}, which is not there. Say where it is with --dataset.")


def _state(
    name: str, found: dict[str, Any], system: System, subject: Subject, child: Executor, videos: int
) -> Representation:
    """The objects' poses, from the encoder if there is one; as features, with the fitted equation's velocities."""
    times, scene = subject.times, found["scene"]
    moving = bool(scene) and set(scene) == set(system.names) and np.isfinite(list(scene.values())).all()
    posed = "encode" in found and found["encode"].shape[1] == system.objects * (3 if system.cue else 2)
    if not (moving or posed):
        raise Refusal(f"model={name} has no state for this video: no encoder, and no fitted scene.")

    def physics(when: np.ndarray) -> np.ndarray:
        order = np.argsort(when)
        return system.simulate(system.pack(scene), when[order])[np.argsort(order)]

    poses = physics(times) if moving else np.zeros((len(times), system.objects, 4 if system.cue else 3))
    if posed:
        read = np.insert(found["encode"].reshape(len(times), system.objects, -1), 2, np.nan, axis=-1)
        poses = np.where(np.isnan(read), poses, read)
    features = [readings(np, poses)]
    if moving:
        # Over one frame, so that a velocity weighs as much as a position.
        features.append(readings(np, physics(times + 1e-4) - physics(times)) * np.median(np.diff(times)) / 1e-4)

    def decode(states: np.ndarray) -> np.ndarray:
        assert subject.frames is not None
        parts = np.array_split(
            states, min(len(states), 1 + len(states) * videos * subject.frames[0].nbytes // RENDERED_BYTES)
        )
        return np.concatenate(list(child.map(_render, parts))) / np.float32(255)

    state = Representation(
        f"{name} state", np.concatenate(features, axis=-1).reshape(len(times), -1), poses, (1, system.objects)
    )
    with suppress(NotImplementedError):
        decode(poses[:1])
        state.decode = decode
    return replace(state, physics=physics, default_path="physics") if moving else state


@contextmanager
def open_run(
    run: Path, dataset_path: Path | None, video: int, reduction: str, config_dir: Path | None
) -> Iterator[Fitted]:
    """The video and the representations of a run. Their decoders work until the block ends."""
    metrics = read_json(run / METRICS)
    if not isinstance(metrics, dict) or not {"model", "videos", "dataset", "dataset_sha256"} <= metrics.keys():
        raise Refusal(f"{run / METRICS} is not the metrics of a physvid run.")
    if video >= metrics["videos"]:
        raise Refusal(f"--video {video}: {run} holds {metrics['videos']} videos, counted from 0.")
    path, name = dataset_path or _dataset_of(run, metrics), metrics["model"]
    if not name.isidentifier():
        raise Refusal(f"{run} holds model '{name}', which has no config.")
    config = replace(load_config([f"model={name}"], config_dir), checkpoint=str(run))
    with open_dataset(path) as dataset, child_process() as child:
        if dataset.checksum != metrics["dataset_sha256"]:
            raise Refusal(f"{path} is not the dataset that {run} was run on.")
        opened = child.submit(_open, config, path, metrics["videos"], video)
        subject, found = of_dataset(dataset, video), opened.result()
        representations = [_state(name, found, dataset.system, subject, child, metrics["videos"])]
        if "features" in found:
            representations.append(Representation.of_maps(f"{name} features", found["features"], reduction))
        yield Fitted(subject, representations)
