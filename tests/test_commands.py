"""`harness.run` as users call it: names, refusals and limits."""

import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import pytest
from hydra import initialize_config_dir

from harness.baselines.static import Static
from harness.errors import Refusal
from harness.runs.config import config_folder, load_config
from tests.helpers import ROOT, physvid, run, run_quickly


@pytest.mark.slow
def test_a_damaged_checkpoint_is_refused(bounce):
    run_quickly("ppi", bounce, "run")
    Path("run/checkpoint/ppi.npz").write_text("damaged")
    with pytest.raises(Refusal, match="damaged"):
        run_quickly("ppi", bounce, "again", "checkpoint=run")


@pytest.mark.slow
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
        ("model=pip experiment=pendulum", "Did you mean 'ppi'"),
        ("-m model=ppi experiment=pendulum,sprig", "Did you mean 'spring'"),
        ("model=static dataset=none.h5", "none.h5"),
        ("model=static experiment=pendulum_real", "physvid real"),
        ("model=static dataset=DATA device=tpu", "device"),
        ("model=static dataset=DATA seed=one", "seed"),
        ("model=static dataset=DATA sed=1", "sed"),
        ("model=ppi dataset=DATA model.steps=0", "model.steps"),
        ("model=paig dataset=DATA model.search=false", "learned_velocity"),
        ("model=static dataset=DATA checkpoint=nowhere", "nowhere"),
        ("model=ppi dataset=DATA model._target_=absent.Model", 'pip install ".[ppi]"'),
    ],
)
@pytest.mark.slow
def test_refusals_name_the_cause_without_a_traceback(bounce, arguments, named):
    result = run(*arguments.replace("DATA", str(bounce)).split(), check=False)
    assert result.returncode != 0 and named in result.stderr and "Traceback" not in result.stderr


def test_a_system_that_cannot_be_filmed_is_refused():
    Path("clip.mp4").touch()
    assert "cannot be followed" in physvid("measure", "clip.mp4", "--system", "spring", check=False).stderr


def test_a_config_is_composed_inside_another_hydra_program():
    with initialize_config_dir(str(config_folder())):
        assert load_config(["model=ppi"]).model["name"] == "ppi"


@pytest.mark.parametrize(
    ("shape", "more"),
    [((2, 42, 40_000, 40_000, 3), []), ((10**9, 42, 32, 32, 3), []), ((900, 42, 512, 512, 3), ["test_videos=900"])],
)
@pytest.mark.slow
def test_sizes_past_the_limits_are_refused_in_little_memory_and_time(shape, more):
    with h5py.File("huge.h5", "w") as file:
        file.attrs.update(format_version=1, system="pendulum", observed_frames=12)
        file.create_dataset("test/frames", shape, "uint8", chunks=(1, 1, 32, 32, 3))
        file.create_dataset("test/times", shape[:2], "float64", chunks=(1, 42))
    command = [sys.executable, "-m", "harness.run", "model=static", "dataset=huge.h5", *more]
    capped = ["sh", "-c", 'ulimit -d 1000000; ulimit -t 20; exec "$@"', "sh", *command]
    result = subprocess.run(capped, capture_output=True, text=True, env={"PYTHONPATH": str(ROOT)})
    assert result.returncode == 1 and "limit" in result.stderr and "Traceback" not in result.stderr


def test_a_model_that_asks_for_training_videos_with_true_gets_them_all(bounce, monkeypatch):
    counts = []
    monkeypatch.setattr(Static, "training_videos", True)
    monkeypatch.setattr(Static, "fit", lambda self, observations: counts.append(len(observations)))
    run_quickly("static", bounce, "run")
    assert counts == [32]
