import json
import shutil
from pathlib import Path

import av
import numpy as np
import pytest

from harness.errors import Refusal
from harness.measure import measure
from harness.whatif import Remove, ask
from tests.helpers import arrays, make_clip, make_dataset, physvid, python, run_quickly


def decibels(first, second):
    return -10 * np.log10(np.mean(((first - second.astype(float)) / 255) ** 2))


@pytest.mark.parametrize(("model", "least"), [("ppi", 38), ("paig", 33), ("track", 33)])
@pytest.mark.slow
def test_a_run_draws_what_the_generator_would(bounce, model, least):
    run_quickly(model, bounce, "the run (1)")
    shown = physvid("whatif", "the run (1)", "What if it were on Mars?", "--video", 2, "--out", "out").stdout
    truth = arrays(make_dataset("mars.h5", "bouncing_ball", "experiment.constants.gravity=3.71"))["test/frames"][2]
    assert decibels(arrays("out/outcome.h5")["changed/frames"], truth) > least
    answer = json.loads(Path("out/answer.json").read_text(encoding="utf-8"))
    assert answer["changes"]["gravity"]["to"] == pytest.approx(3.71, rel=0.02)
    assert answer["answer"] in shown and "as on Mars" in shown
    with av.open("out/whatif.mp4") as video:
        assert video.streams.video[0].cctx.width > 1.8 * video.streams.video[0].cctx.height


@pytest.mark.slow
def test_an_unguarded_script_asks_a_model_in_a_child_process(bounce):
    run_quickly("ppi", bounce, "run")
    Path("script.py").write_text(
        "import sys\nfrom harness.whatif import Remove, ask\n"
        "print(ask('run', Remove(), out='out').answer, 'torch' in sys.modules)"
    )
    assert python("script.py").stdout == "Nothing is left to move. False\n"
    assert arrays("out/outcome.h5")["changed/frames"].max() < 10


@pytest.mark.slow
def test_a_measured_bounce_is_asked_in_metres_without_its_clip():
    shot = make_clip("clip.mp4", "bouncing_ball", seconds=2.6)
    measure("clip.mp4", "bouncing_ball", "measured", refine=False, pixels_per_metre=shot.truth["gravity"] / 9.81)
    Path("clip.mp4").unlink()
    physvid("whatif", "measured", "--set", "height=50cm", "--place", "moon", "--out", "out")
    figures = json.loads(Path("out/answer.json").read_text(encoding="utf-8"))["figures"]
    assert figures["first_impact"]["to"] == pytest.approx(np.sqrt(1 / 1.62), rel=0.02)
    assert figures["rebound_height"]["to"] == pytest.approx(0.5 * shot.truth["elasticity"] ** 2, rel=0.04)

    ask("measured", Remove(), "empty")
    outcome = arrays("empty/outcome.h5")
    x, y = outcome["original/positions"][10, 0].astype(int)
    change = np.abs(outcome["original/frames"][10].astype(int) - outcome["changed/frames"][10]).sum(axis=-1)
    assert change[y, x] > 60 and (change > 30).sum() < 6 * shot.radius**2

    Path("measured/scene.npz").write_bytes(b"cut")
    with pytest.raises(Refusal, match="damaged"):
        ask("measured", Remove())


@pytest.mark.slow
def test_refusals_write_nothing(bounce):
    run_quickly("track", bounce, "run")
    result = physvid("whatif", "run", "What if it were made of cheese?", "--out", "out", check=False)
    assert result.returncode == 1 and "'cheese'" in result.stderr and "you can:" in result.stderr
    assert "Traceback" not in result.stderr and not Path("out").exists()
    run_quickly("static", bounce, "still")
    for folder, options, message in [
        ("still", {}, "no fitted scene"),
        ("run", {"video": 3}, "holds 3"),
        (".", {}, "not the folder"),
    ]:
        with pytest.raises(Refusal, match=message):
            ask(folder, Remove(), **options)
    shutil.copy("run/metrics.json", "answer.json")
    with pytest.raises(Refusal, match="not as physvid wrote it"):
        ask("run", Remove(), ".")
