"""`import physvid`, as a researcher uses it."""

import gc
import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

import physvid
from harness.physics import systems
from harness.physics.shapes import check_shapes
from harness.physics.thrown_ball import ThrownBall
from tests.helpers import arrays, python


class Oracle:
    """A model that is no subclass of ours. It is told the answers, and misses them by `offset` pixels."""

    def __init__(self, dataset, offset):
        self.positions, self.offset = arrays(dataset)["test/positions"][:, 12:], offset

    def predict(self, observations, times):
        return physvid.Prediction(positions=self.positions[: len(times)] + np.array([self.offset, 0]))


@pytest.mark.slow
def test_a_data_loader_with_workers_gives_the_files_videos(bounce):
    from torch.utils.data import DataLoader

    videos, stored = physvid.load(bounce, "train"), arrays(bounce)
    assert (len(videos), videos.system, videos.observed_frames) == (32, "bouncing_ball", 12)
    batches = list(DataLoader(videos, batch_size=16, num_workers=2))
    for name in ("frames", "times", "masks", "positions"):
        np.testing.assert_array_equal(np.concatenate([batch[name] for batch in batches]), stored[f"train/{name}"])
    np.testing.assert_array_equal(batches[1]["parameters"]["gravity"], stored["train/parameters/gravity"][16:])
    np.testing.assert_array_equal(videos[-1]["frames"], videos[30:][1]["frames"])
    with h5py.File(bounce):
        assert len(list(physvid.load(bounce))) == 3


@pytest.mark.slow
def test_an_object_is_scored_and_reported_without_leaving_files(bounce):
    near, far = (physvid.evaluate(Oracle(bounce, offset), bounce, test_videos=2) for offset in (0.5, 2.0))
    np.testing.assert_allclose(near.scores["position_error"], [0.5, 0.5], atol=1e-5)
    assert not any(Path().iterdir())
    again = physvid.score(far.folder / "predictions.h5", bounce, "scored", name="far")
    assert again.scores.equals(far.scores) and again.metrics["model"] == "far"
    assert "Oracle (settings 2)" in physvid.report([near, far], "report").read_text()
    folder = near.folder
    del near
    gc.collect()
    assert not folder.exists()


class FloatFrames(physvid.Model):
    def predict(self, observations, times):
        return physvid.Prediction(frames=np.zeros((*times.shape, 32, 32, 3)))


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda data: physvid.load("none.h5"), "none.h5"),
        (lambda data: physvid.load(data, "tests"), "no split 'tests'"),
        (lambda data: physvid.generate("pendulm"), "Did you mean 'pendulum'"),
        (lambda data: physvid.evaluate("pip", data), "Did you mean 'ppi'"),
        (lambda data: physvid.evaluate("static", data, videos=2), "videos"),
        (lambda data: physvid.evaluate(FloatFrames, data), "an instance"),
        (lambda data: physvid.evaluate(FloatFrames(), data), "float64.*uint8"),
        (lambda data: physvid.evaluate(Oracle(data, 0), data, out=data / "run"), "bounce.h5"),
        (lambda data: physvid.measure("none.mp4", "pendulum"), "none.mp4"),
        (lambda data: physvid.ask(data.parent, "What if?"), "not the folder of a run"),
    ],
)
def test_what_a_command_refuses_raises_a_refusal(bounce, call, named):
    with pytest.raises(physvid.Refusal, match=named):
        call(bounce)


HYDRA_APP = """
import json, sys
from dataclasses import dataclass
import hydra
from hydra.core.config_store import ConfigStore

@dataclass
class Own:
    rate: float = 0.5

for name in ("config", "schema"):
    ConfigStore.instance().store(name=name, node=Own)
import physvid
assert not {"numpy", "pandas", "torch", "tensorflow"} & set(sys.modules)

@hydra.main(None, "config")
def main(config):
    run = physvid.evaluate("static", "data.h5", test_videos=2, out="run")
    assert "harness.baselines.static" not in sys.modules
    print(json.dumps([len(run.scores), config.rate, hydra.compose("schema").rate]))

main()
"""


@pytest.mark.slow
def test_a_named_model_runs_in_its_own_process_from_inside_another_hydra_app(bounce):
    shutil.copy(bounce, "data.h5")
    Path("app.py").write_text(HYDRA_APP)
    assert json.loads(python("app.py", "rate=2").stdout) == [2, 2.0, 0.5]


@pytest.mark.parametrize("name", systems())
def test_our_own_systems_have_the_right_shapes(name):
    assert check_shapes(systems()[name]) is None


@pytest.mark.parametrize(
    ("method", "body", "message"),
    [
        ("place", "return coordinates", r"Wrong.place returns shape \(11, 13, 2\), but must return \(11, 13, 1, 3\)"),
        ("acceleration", "return velocity[..., 0]", r"acceleration returns shape \(11,\), but must return \(11, 2\)"),
        ("acceleration", "return values['gravity'] * velocity", r"acceleration fails on .* \(11,\) .* \(11, 2\)"),
        ("start", "return values['x'], values['y']", r"start returns shape \(11,\), but must return \(11, D\)"),
        ("guess", "return {'gravity': times, 'x': positions[0, 0]}", r"guess returns shape \(2,\), .* \(13,\)"),
    ],
)
def test_a_wrong_shape_in_an_outside_system_is_named(method, body, message, monkeypatch, tmp_path):
    arguments = ", ".join(name for name in getattr(ThrownBall, method).__annotations__ if name != "return")
    Path(f"{tmp_path.name}.py").write_text(
        "from harness.physics.thrown_ball import ThrownBall\n"
        f"class Wrong(ThrownBall):\n    def {method}(self, {arguments}):\n        {body}\nSYSTEM = Wrong()\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PHYSVID_SYSTEMS", tmp_path.name)
    with pytest.raises(physvid.Refusal, match=message):
        systems()
