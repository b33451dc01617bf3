"""The contract that every model keeps, and each model's accuracy on tiny data."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch

from harness.config import config_folder, load_config
from harness.errors import Refusal
from harness.physics import get_system
from harness.protocol import run_model
from tests.helpers import arrays, edited, make_dataset, medians, run

MODELS = sorted(path.stem for path in (config_folder() / "model").glob("*.yaml"))
QUICK = {"paig": ["model.autoencoder_steps=20", "model.joint_steps=20"], "ppi": ["model.steps=60"]}


def run_quickly(model, dataset, out, *overrides, **environment):
    overrides = [f"model={model}", *QUICK.get(model, []), *overrides]
    if model == "paig":
        run(*overrides, f"dataset={dataset}", f"out={out}", **environment)
    else:
        run_model(load_config(overrides), Path(dataset), Path(out))
    return arrays(Path(out) / "predictions.h5")


@pytest.mark.parametrize("model", MODELS)
def test_the_future_and_the_truth_change_no_prediction(model, bounce):
    """Equal arrays from two runs also show that a seed repeats."""
    with edited(bounce, "changed.h5") as file:
        for split in ("train", "test"):
            file[f"{split}/frames"][:, 12:], file[f"{split}/masks"][:, 12:] = 77, 1
            for name in ("positions", "parameters/gravity", "parameters/elasticity"):
                file[f"{split}/{name}"][:] = 0.5
        del file.attrs["physvid_settings"]
    first = run_quickly(model, bounce, "first")
    np.testing.assert_equal(run_quickly(model, "changed.h5", "changed"), first)

    reloaded = run_quickly(model, bounce, "reloaded", "checkpoint=first")
    for name, value in first.items():
        np.testing.assert_allclose(reloaded[name], value, atol=1 if name == "frames" else 1e-6)

    assert first["frames"].shape == (3, 30, 32, 32, 3) and first["frames"].dtype == np.uint8
    assert {"metrics.json", "config.yaml", "strip.png", "animation.gif", "trajectory.png"} <= {
        path.name for path in Path("first").iterdir()
    }
    scenes = {name.removeprefix("scenes/"): value for name, value in first.items() if name.startswith("scenes/")}
    if scenes:
        again = get_system("bouncing_ball").poses(np, scenes, np.arange(12, 42) * 0.3)
        np.testing.assert_allclose(again[..., :2], first["positions"], atol=1e-6)
        assert medians("first")["gravity_error"] < 0.03


@pytest.mark.parametrize("experiment", ["pendulum", "sliding_block", "bouncing_ball", "thrown_ball", "oscillator"])
def test_ppi_solves(experiment):
    run_quickly("ppi", make_dataset("data.h5", experiment), "run", "model.steps=400")
    scores = medians("run")
    assert scores["psnr_visible"] > 45 and scores[f"{next(iter(get_system(experiment).units))}_error"] < 0.01


@pytest.mark.parametrize(("experiment", "backend"), [("pendulum", "tensorflow"), ("sliding_block", "torch")])
def test_paig_solves(experiment, backend):
    data = make_dataset("data.h5", experiment, "experiment.train=48")
    run_quickly("paig", data, "run", "model.autoencoder_steps=80", "model.joint_steps=60", KERAS_BACKEND=backend)
    assert medians("run")["psnr_visible"] > 42


def test_paig_follows_the_object_in_front_of_each_videos_own_scene(bounce):
    with edited(bounce, "rooms.h5") as file:
        for split in ("train", "test"):
            frames = file[f"{split}/frames"][:]
            scenes = (
                np.random.default_rng(len(frames)).uniform(0, 120, (len(frames), 1, 4, 4, 3)).repeat(8, 2).repeat(8, 3)
            )
            file[f"{split}/frames"][:] = frames + (1 - frames[..., :1] / 255) * scenes
    run_quickly("paig", "rooms.h5", "run", "model.autoencoder_steps=60", "model.joint_steps=60")
    assert medians("run")["psnr_visible"] > 35 and medians("run")["gravity_error"] < 0.01


def test_a_file_with_only_the_required_parts_runs_without_a_leak():
    frames = arrays(make_dataset("full.h5", "sliding_block", "experiment.look.background=[40,90,60]"))["test/frames"]
    with h5py.File("plain.h5", "w") as file:
        file.attrs.update(format_version=1, system="sliding_block", observed_frames=12)
        file["test/frames"], file["test/times"] = frames, np.tile(100 + 0.3 * np.arange(42), (3, 1))
    with edited("plain.h5", "changed.h5") as file:
        file["test/frames"][:, 12:] = 0
    first = run_quickly("ppi", "plain.h5", "first", "model.steps=200")
    np.testing.assert_equal(run_quickly("ppi", "changed.h5", "changed", "model.steps=200"), first)
    assert medians("first")["psnr_visible"] > 40


@pytest.mark.parametrize("model", ["ppi", "track"])
def test_a_video_with_an_empty_mask_fails_alone(model, bounce):
    with edited(bounce, "empty.h5") as file:
        file["test/masks"][1] = 0
    run_quickly(model, "empty.h5", "run")
    assert json.loads(Path("run/metrics.json").read_text())["failed_videos"] == [1]
    assert medians("run")["psnr_visible"] > 35


def test_ppi_fits_each_video_alone(bounce):
    together, alone = run_quickly("ppi", bounce, "all"), run_quickly("ppi", bounce, "one", "test_videos=1")
    np.testing.assert_allclose(alone["positions"], together["positions"][:1], atol=0.02)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_ppi_on_cuda_matches_the_cpu(bounce):
    cpu, cuda = (run_quickly("ppi", bounce, device, f"device={device}") for device in ("cpu", "cuda"))
    np.testing.assert_allclose(cuda["positions"], cpu["positions"], atol=0.05)


def test_a_sweep_gives_each_job_its_own_folder(bounce):
    shutil.copy(bounce, "copy (1).h5")
    run("-m", "model=static", f"dataset={bounce},copy (1).h5", "out=sweep")
    assert medians("sweep/0") == medians("sweep/1")


def test_a_damaged_checkpoint_is_refused(bounce):
    run_quickly("ppi", bounce, "run")
    Path("run/checkpoint/ppi.npz").write_text("damaged")
    with pytest.raises(Refusal, match="damaged"):
        run_quickly("ppi", bounce, "again", "checkpoint=run")


def test_any_file_name_works_and_an_earlier_run_is_kept(bounce):
    shutil.copy(bounce, "été (1), l'autre.h5")
    arguments = ("model=static", "dataset=été (1), l'autre.h5", "out=a [b]")
    run(*arguments)
    before = Path("a [b]/metrics.json").read_text()
    assert "already holds a run" in run(*arguments, check=False).stderr
    assert Path("a [b]/metrics.json").read_text() == before


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("model=ppi", "experiment=NAME"),
        ("model=pip experiment=pendulum", "pip"),
        ("model=static dataset=none.h5", "none.h5"),
        ("model=static experiment=pendulum_real", "physvid real"),
        ("model=static dataset=DATA device=tpu", "device"),
        ("model=static dataset=DATA seed=one", "seed"),
        ("model=ppi dataset=DATA model.steps=0", "model.steps"),
        ("model=static dataset=DATA checkpoint=nowhere", "nowhere"),
        ("model=ppi dataset=DATA model._target_=absent.Model", 'pip install ".[ppi]"'),
    ],
)
def test_refusals_name_the_cause_without_a_traceback(bounce, arguments, named):
    result = run(*arguments.replace("DATA", str(bounce)).split(), check=False)
    assert result.returncode != 0 and named in result.stderr and "Traceback" not in result.stderr
