import base64
import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from harness.data.layout import Videos
from harness.errors import Refusal
from harness.report.comparison import paired_test
from harness.report.page import write_report
from harness.report.tables import significant
from harness.runs.config import load_config
from harness.runs.failures import record_failure
from harness.scoring.pictures import close_up_strip
from harness.scoring.summary import summarise
from tests.helpers import run_quickly

VIDEOS = 8
STEPS = np.arange(VIDEOS)


def write_run(folder, psnr=60, position=1, gravity=0.2, **facts):
    """The metrics.json of a run with these scores on each video."""
    scores = {"psnr": psnr, "psnr_visible": psnr, "psnr_object": psnr, "position_error": position}
    scores |= {"gravity_error": gravity, "object_radius": 5}
    scores = {name: np.broadcast_to(value, VIDEOS) for name, value in scores.items()}
    metrics = {"format_version": 1, "model": str(folder), "seed": 0, "settings_digest": "a", "videos": VIDEOS}
    metrics |= {"experiment": "bouncing_ball", "style": "default", "dataset": "bounce.h5", "dataset_sha256": "0"}
    metrics["scores"] = {name: summarise(values) for name, values in scores.items()}
    metrics["failed_videos"] = metrics["scores"]["position_error"]["failed"]
    Path(f"runs/{folder}").mkdir(parents=True)
    Path(f"runs/{folder}/metrics.json").write_text(json.dumps(metrics | facts))


def report(*options):
    write_report([Path("runs")], Path("report"), *options)
    return {path.suffix: path.read_text("utf-8-sig") for path in Path("report").glob("[!.]*")}


def rows(*options):
    """The rows of all Markdown tables, by their first cell. Of equal ones, the first stays."""
    lines = [line.replace("\\", "") for line in report(*options)[".md"].splitlines() if line.startswith("| ")]
    return {cells[0]: cells[1:] for cells in (line[2:-2].split(" | ") for line in reversed(lines))}


def test_names_stay_text():
    write_run("one", model=r"=<b>é|$\x_{1}$%&[")
    files = report()
    assert "=&lt;b&gt;é|" in files[".html"] and "<b>" not in files[".html"]
    (row,) = csv.DictReader(files[".csv"].splitlines())
    assert (row["model"], row["psnr"]) == (r"'=<b>é|$\x_{1}$%&[", "60.0")
    assert r"=\<b\>é\|\$\\x\_{1}\$%\&\[" in files[".md"]
    assert r"=\textless{}b\textgreater{}é\textbar{}\$\textbackslash{}x\_\{1\}\$\%\&{[}" in files[".tex"]


def test_models_are_ranked_by_parameter_error_with_intervals_marks_and_the_best_in_bold():
    guess = {"gravity_error": summarise(np.zeros(VIDEOS))}
    given = {"masks": "found", "uses": {"masks": True, "training_videos": True}, "training": {"videos": 0}}
    write_run("exact", 30, 0.5, 3.1e-5, fixed_guess=guess, doubtful_videos=[4], doubts={"4": "it is <off>"}, **given)
    write_run("pretty", 50, 0.1 * (1 + STEPS), 0.02, uses={"masks": True, "training_videos": True})
    found = rows(["parameters", "position_error", "psnr", "doubtful"], {"exact": "Ours", "psnr": "dB"})
    assert list(found)[::-1][:4] == ["Model", "Ours", "pretty", "fixed guess"]
    assert found["Model"] == ["Given", "gravity error", "Position error (px)", "dB", "Doubtful"]
    assert found["Ours"] == ["m", "**0.0031% [0.0031, 0.0031]**", "0.50 [0.50, 0.50]", "30.0", "1"]
    assert found["pretty"] == ["MT", "2.0% [2.0, 2.0]", "**0.45 [0.20, 0.70]**", "**50.0**", "–"]
    assert found["fixed guess"][1] == "0% [0, 0]"
    assert found["Ours and pretty"][0] == "**Ours, p = 0.0078**" and found["Ours and pretty"][1].startswith("p = ")
    files = report()
    assert r"\textbf{0.0031\%" in files[".tex"] and r"\label{tab:bouncing-ball-8-test-videos" in files[".tex"]
    assert "<strong>0.0031%" in files[".html"] and "it is &lt;off&gt;" in files[".html"]


@pytest.mark.parametrize(("options", "named"), [((["psrn"],), "Did you mean 'psnr'"), (((), {"won": "x"}), "'won'")])
def test_an_unknown_column_or_label_is_refused(options, named):
    write_run("one")
    with pytest.raises(Refusal, match=named):
        report(*options)


def test_figures_keep_two_significant_digits():
    values = (0, 0.000_031, 0.5, 9.97, 20376)
    assert list(map(significant, values)) == ["0", "3.1e-05", "0.50", "10", "20,376"]


def test_seeds_share_a_row_and_other_settings_do_not():
    for seed, decibels in enumerate((30, 50, 40)):
        write_run(seed, decibels, model="mine", seed=seed)
    write_run("other", 20, model="mine", settings_digest="b")
    found = rows(["psnr", "seeds"])
    assert (found["mine"], found["mine (settings 2)"]) == (["?", "**40.0**", "3"], ["?", "20.0", "1"])


def test_failing_on_the_hard_videos_does_not_help():
    write_run("honest", position=1.0 + STEPS)
    write_run("evasive", position=np.where(STEPS < 2, 1.0 + STEPS, np.inf))
    found = rows(["position_error", "failed"])
    assert found["honest"][1].startswith("**4.5") and found["evasive"][1:] == ["failed", "6 videos"]
    assert found["honest and evasive"] == ["**honest, p = 0.031**"]
    both_failed = pd.Series([np.inf] * VIDEOS)
    assert paired_test(both_failed, both_failed)[1] == 1


def test_a_failed_run_counts_as_the_worst_seed(bounce):
    for seed, decibels in enumerate((45, 55)):
        write_run(seed, decibels, model="static", seed=seed)
    write_run("elsewhere", experiment="other", dataset="other.h5")
    record_failure(Path("runs/bad"), load_config(["model=static", f"dataset={bounce}", "seed=2"]), "it <broke>")
    files = report()
    assert r"45.0 \[45.0, 45.0\] (1 run failed)" in files[".md"] and "it &lt;broke&gt;" in files[".html"]
    assert [row["failure"] for row in csv.DictReader(files[".csv"].splitlines()) if row["failure"]] == ["it <broke>"]


def test_rooms_and_filmed_clips_lead_and_each_row_shows_its_masks():
    masked = {"model": "mine", "uses": {"masks": True}}
    write_run("flat", masks="given", **masked)
    write_run("filmed", experiment="pendulum_real", dataset="clip.h5")
    write_run("room", experiment="thrown_ball", style="room", test_split="room-v1", masks="found", **masked)
    found = rows()
    assert found["Experiment"] == ["mine", "filmed (?)"]
    assert found["thrown_ball, room"][0].endswith("(m)") and found["bouncing_ball"][0].endswith("(M)")
    page = report()[".md"]
    assert page.index("| thrown_ball, room") < page.index("| pendulum_real") < page.index("| bouncing_ball")
    assert "8 test videos of room-v1" in page


def test_the_studys_table_and_the_ablations():
    write_run("mine", 38, style="blog")
    write_run("varied", 21, variant="no search")
    markdown = report()[".md"]
    assert "| PPI, the study | 35.78 | 20.24 | 19.78 | 20.72 |\n| mine | – | – | 38.0 | – |" in markdown
    assert "| no search | 1 | 20% | 21.0 |" in markdown


@pytest.mark.slow
def test_the_video_plays_beside_the_predictions_while_its_dataset_is_there(bounce):
    shutil.copy(bounce, "data.h5")
    for model in ("static", "background"):
        run_quickly(model, "data.h5", f"runs/{model}", "test_videos=1")
    address = report()[".html"].partition("data:image/webp;base64,")[2].partition('"')[0]
    animation = Image.open(io.BytesIO(base64.b64decode(address)))
    assert animation.n_frames > 20 and animation.width // animation.height == 2
    Path("data.h5").unlink()
    assert "data:image/gif" in report()[".html"]


def test_a_strip_zooms_in_on_a_small_object():
    masks, columns = np.zeros((1, 4, 90, 120), np.uint8), [10, 40, 70, 117]
    for frame, column in enumerate(columns):
        masks[0, frame, 40:44, column - 2 : column + 2] = 1
    frames = masks[..., None] * np.uint8([255, 0, 0])
    positions = np.array([[[[column, 42.0]] for column in columns]])
    positions[0, 0] = np.nan
    strip = close_up_strip({"truth": frames[0, 1:]}, Videos(frames, np.ones((1, 4)), masks, positions), 1)
    red_pixels = (np.array(strip) == [255, 0, 0]).all(axis=-1).sum()
    assert red_pixels == 3 * (4 * 7) ** 2


def test_filmed_clips_are_summed_up_against_the_empty_scene():
    for clip, (psnr, position) in enumerate([(30, 1), (26, 8), (-np.inf, np.inf)]):
        filmed = {"experiment": "thrown_ball_real", "dataset": f"{clip}.h5", "dataset_sha256": str(clip)}
        write_run(f"empty{clip}", psnr=20 - clip, model="background", **filmed)
        write_run(f"own{clip}", psnr, position, model="own", **filmed)
    assert rows()["own"] == ["3", "7.0", "0.80", "1", "1"]
