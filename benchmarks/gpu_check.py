"""`make gpu-check`: the predictions and the time of each model, on the GPU with its host and on two cores alone."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
import typer

from benchmarks.timing import timed

MOST_APART = 0.25
"""Pixels by which the usual video's positions may differ. Training amplifies the devices' different rounding."""
CORES = 2


def _run(model: str, dataset: Path, device: str, videos: int) -> tuple[dict, np.ndarray]:
    """A run's metrics, and its predicted positions."""
    out = dataset.with_name(f"{model}-{device}")
    settings = [f"model={model}", f"dataset={dataset}", f"device={device}", f"test_videos={videos}", f"out={out}"]
    cores = sorted(os.sched_getaffinity(0))[: CORES if device == "cpu" else None]
    command = [sys.executable, "-m", "harness.run", *settings]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, preexec_fn=lambda: os.sched_setaffinity(0, cores))
    with h5py.File(out / "predictions.h5") as file:
        return json.loads((out / "metrics.json").read_text()), file["positions"][:]


def _compare(model: str, dataset: Path, videos: int) -> bool:
    """Print one model's line. Returns whether the devices agree."""
    (cpu, on_cpu), (gpu, on_gpu) = (_run(model, dataset, device, videos) for device in ("cpu", "cuda"))
    apart = np.nanmedian(np.linalg.norm(on_cpu - on_gpu, axis=-1).mean(axis=(1, 2)))
    slow, fast = (metrics["fit_seconds"] + metrics["predict_seconds"] for metrics in (cpu, gpu))
    errors = " and ".join(f"{metrics['scores']['position_error']['median']:.3f}" for metrics in (cpu, gpu))
    print(f"{model}: CPU {slow:.1f} s, GPU {fast:.1f} s; position errors {errors} px, {apart:.3f} px apart", flush=True)
    return bool(apart < MOST_APART)


def main(models: str = "ppi,paig,latent_ode", experiment: str = "bouncing_ball", videos: int = 100) -> None:
    with tempfile.TemporaryDirectory() as folder:
        dataset = Path(folder, "rooms.h5")
        timed("harness", "generate", experiment, "style=room", f"experiment.test={videos}", "--out", dataset)
        agreements = [_compare(model, dataset, videos) for model in models.split(",")]
    if not all(agreements):
        raise SystemExit("The GPU's predictions differ from the CPU's.")


if __name__ == "__main__":
    typer.run(main)
