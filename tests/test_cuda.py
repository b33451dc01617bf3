"""The GPU against the CPU, and what happens without one."""

import numpy as np
import pytest
import torch

from harness.support.devices import chosen_device
from ppi.training import Training
from tests.helpers import make_dataset, physvid, run, run_all, run_quickly

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@needs_gpu
@pytest.mark.parametrize("model", ["ppi", "paig", "latent_ode"])
def test_cuda_matches_the_cpu(model, bounce):
    cpu, cuda = run_all(model, *((bounce, device, f"device={device}") for device in ("cpu", "cuda")))
    np.testing.assert_allclose(cuda["positions"], cpu["positions"], atol=0.1)


@pytest.mark.slow
def test_ppi_trains_with_no_tensor_on_the_default_device(monkeypatch):
    """On a GPU, such a tensor would be on the CPU. Here it is on a device that holds no data, and raises as well."""
    train = Training.run

    def away_from_the_default(*arguments):
        with torch.device("meta"):
            train(*arguments)

    monkeypatch.setattr(Training, "run", away_from_the_default)
    room = make_dataset("room.h5", "pendulum", "style=room", "experiment.size=80", "experiment.test=1")
    assert np.isfinite(run_quickly("ppi", room, "out", "model.steps=2", "device=cpu")["positions"]).all()


@pytest.mark.parametrize("model", ["ppi", "paig"])
@pytest.mark.slow
def test_cuda_without_a_gpu_is_refused(model, bounce):
    result = run(f"model={model}", f"dataset={bounce}", "device=cuda", check=False, CUDA_VISIBLE_DEVICES="")
    assert result.returncode == 1 and "sees no GPU" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.slow
def test_the_doctor_asks_each_framework():
    lines = dict(line.split(maxsplit=1) for line in physvid("doctor", CUDA_VISIBLE_DEVICES="").stdout.splitlines())
    assert lines["torch"].startswith(torch.__version__)
    assert lines["torch"].endswith("no GPU") and lines["tensorflow"].endswith("no GPU")


def test_auto_says_when_it_cannot_use_a_gpu(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert chosen_device("auto", lambda: False, "TensorFlow") == "cpu" and not capsys.readouterr().err
    (tmp_path / "nvidia-smi").touch(mode=0o755)
    assert chosen_device("auto", lambda: False, "TensorFlow") == "cpu" and "sees no GPU" in capsys.readouterr().err
