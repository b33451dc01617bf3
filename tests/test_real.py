"""Conversion, and each collection's layout on a small folder that the test writes."""

import hashlib
import json
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image

from benchmarks.filming import save
from harness.data.collections import find_setups, setup_of
from harness.data.convert import convert
from harness.data.download import fetch_clips, fetch_study
from harness.data.layout import open_dataset
from harness.data.takes import Source, Take, choose_framing
from harness.errors import Refusal
from harness.motion.options import Options
from harness.physics import get_system
from harness.runs.observing import observe
from tests.helpers import arrays, make_clip, medians, physvid, run, run_quickly, shoot


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


@pytest.mark.slow
def test_a_converted_clip_maps_back_and_is_predicted():
    shot = make_clip("clip.mp4", "sliding_block")
    physvid("convert", "clip.mp4", "--system", "sliding_block", "--pixels-per-metre", 200, "--out", "clip.h5")
    data = arrays("clip.h5")
    assert {name.split("/")[0] for name in data} == {"test"} and data["test/source/pixels_per_metre"][0] == 200
    resize = data["test/source/resize"][0]
    assert resize[0] == pytest.approx(resize[1], rel=0.01)
    in_clip = data["test/positions"][0, :, 0] / resize + data["test/source/crop"][0, :2]
    np.testing.assert_allclose(in_clip, shot.path(data["test/source/frames"][0] / 30), atol=0.7)
    for model in ("track", "ppi"):
        run_quickly(model, "clip.h5", model)
        assert medians(model)["position_error"] < medians(model)["object_radius"] / 2


@pytest.mark.slow
def test_later_frames_change_nothing_that_a_model_gets(monkeypatch):
    def convert_pictures(name, frames):
        Path(name).mkdir()
        for number, frame in enumerate(frames):
            Image.fromarray(frame).save(f"{name}/{number:03}.png", compress_level=1)
        source = Source(Path(name), Options(capture_fps=30, pixels_per_metre=100))
        convert([source], get_system("sliding_block"), Path(f"{name}.h5"))
        stored = arrays(f"{name}.h5")
        with open_dataset(Path(f"{name}.h5")) as dataset:
            return observe(dataset, "test", 1, "given"), stored

    # The crop and the frames count as the camera's, so the second conversion is given those of the first.
    framings = []

    def first_framing(takes, style):
        framings.append(replace(choose_framing(takes, style), length=18, observed=10))
        return framings[0]

    monkeypatch.setattr("harness.data.convert.choose_framing", first_framing)
    monkeypatch.setattr(Take, "videos", lambda take, *_: np.searchsorted(take.motion.rows, [range(6, 24)]))
    frames = np.array(shoot("sliding_block", drift=3, seconds=1.0)[1])
    shown, first = convert_pictures("first", frames)
    later = first["test/source/frames"][0, shown.times.shape[1]]
    frames[later:] = np.roll(frames[later:], 2, axis=2) * 0.85
    frames[later + 4] = np.median(frames[later:], axis=0)
    changed, second = convert_pictures("second", frames)

    assert (shown.masks.sum(axis=(2, 3)) > 50).all() and not np.array_equal(first["test/masks"], second["test/masks"])
    np.testing.assert_equal(vars(changed) | {"system": None}, vars(shown) | {"system": None})
    unseen = np.isnan(second["test/positions"][0, :, 0, 0])
    assert second["test/source/frames"][0, unseen].tolist() == [later + 4]


@pytest.mark.slow
def test_a_long_recording_gives_several_videos_of_a_large_enough_object():
    make_clip("clip.mp4", "sliding_block", fps=120, radius=14, seconds=1.0)
    source = Source(Path("clip.mp4"), Options(scale=(20, 30, 220, 30, 2)), {"acceleration": 1.5})
    convert([source], get_system("sliding_block"), Path("clip.h5"))
    data = arrays("clip.h5")
    numbers, resize, corner = data["test/source/frames"], data["test/source/resize"][0], data["test/source/crop"][0, :2]
    assert len(numbers) == 3 and len(np.unique(numbers)) == numbers.size
    assert np.median(data["test/masks"].any(axis=3).sum(axis=2)) >= 12
    np.testing.assert_allclose(data["test/ruler"][0, :4].reshape(2, 2) / resize + corner, [[20, 30], [220, 30]])
    assert data["test/ruler"][0, 4] == 2 and data["test/parameters/acceleration"][0] == 1.5
    with open_dataset(Path("clip.h5")) as dataset:
        np.testing.assert_allclose(dataset.camera.centre / resize + corner, [120, 90], atol=1)


@pytest.mark.slow
def test_a_dataset_of_other_videos_is_kept():
    make_clip("first.mp4", "thrown_ball")
    make_clip("second.mp4", "thrown_ball", seed=1)
    for _ in range(2):
        convert([Source(Path("first.mp4"))], get_system("thrown_ball"), Path("clip.h5"))
    with pytest.raises(Refusal, match="other videos"):
        convert([Source(Path("second.mp4"))], get_system("thrown_ball"), Path("clip.h5"))
    assert arrays("clip.h5")["test/source/file"][0] == b"first.mp4"


@pytest.mark.slow
def test_blog_style_cuts_squashed_chunks():
    make_clip("clip.mp4", "pendulum")
    convert([Source(Path("clip.mp4"))], get_system("pendulum"), Path("clip.h5"), "blog")
    with h5py.File("clip.h5") as file:
        assert file["test/frames"].shape == (2, 42, 32, 32, 3) and file.attrs["observed_frames"] == 12
        assert (np.diff(file["test/source/frames"][:].ravel()) == 1).all()


@pytest.mark.slow
def test_repeats_are_split_by_recording_and_a_bad_file_is_skipped():
    for index in range(3):
        save(Path(f"{index}.mp4"), shoot("bouncing_ball", seconds=1.2 + 0.05 * index)[1])
        touch(f"raw/bouncing_ball/{index}.mp4")
        Path(f"{index}.mp4").replace(f"raw/bouncing_ball/{index}.mp4")
    touch("raw/bouncing_ball/broken.mp4")
    assert "broken.mp4" in physvid("real", "raw").stderr
    (path,) = Path("datasets").glob("*.h5")
    data = arrays(path)
    assert len(set(data["train/source/file"])) == 2 and not set(data["train/source/file"]) & set(
        data["test/source/file"]
    )
    assert data["test/frames"].shape[1] < 42
    run("model=track", "experiment=bouncing_ball_real", "out=run")
    assert medians("run")["position_error"] < 3


def test_the_studys_names_give_the_truth():
    touch(
        "raw/pendulum_45/a.mp4",
        "raw/pendulum_45/a_mask.avi",
        "raw/x/sliding_block_24_5/b.MP4",
        "raw/bouncing_ball/c.mp4",
    )
    ball, pendulum, block = (setup.sources for setup in find_setups(Path("raw")))
    assert pendulum == [
        Source(Path("raw/pendulum_45/a.mp4"), Options(masks="video"), {"length": 0.45, "g_over_l": 9.81 / 0.45})
    ]
    assert block[0].truth == pytest.approx({"inclination": 21.45}, abs=0.01) and ball[0].truth == {}


def test_delfys75():
    touch(
        *(
            f"raw/output_selected/{kind}/s0/01/{name}.mp4"
            for kind in ("pendulum", "free_fall", "torricelli")
            for name in ("video", "masks")
        )
    )
    truth = {
        "pendulum": {"s0": {"length": {"mean": 0.9}, "damping": {"mean": -0.02}}},
        "bouncing_ball": {"s0": {"elasticity": {"mean": 0.7}}},
    }
    Path("raw/output_selected/parameters.json").write_text(json.dumps(truth))
    ball, pendulum = find_setups(Path("raw"))
    assert (ball.system, ball.sources[0].truth, len(ball.sources)) == ("thrown_ball", {}, 1)
    scaled = setup_of(Path("raw/output_selected/free_fall"), None, {"pixels_per_metre": 500.0})
    assert scaled.sources[0].truth == {"gravity": 9.81}
    assert pendulum.sources[0].truth == pytest.approx({"length": 0.9, "g_over_l": 10.9, "damping": 0.02})
    assert pendulum.sources[0].options.masks == "video"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_iris_names_are_angles_not_lengths_also_if_saved_on_windows(encoding):
    touch("raw/Pendulum/pendulum_45/01.mp4", "raw/Pendulum/pendulum_45/02.mp4")
    truth = {"pendulum": {"pendulum_45": {"rope_length": {"mean": 0.5}, "angle": {"mean": 45}}}}
    Path("raw/parameters.json").write_text(json.dumps(truth, indent=1), encoding, newline="\r\n")
    for folder in ("raw", "raw/Pendulum", "raw/Pendulum/pendulum_45"):
        (setup,) = find_setups(Path(folder))
        assert [source.truth["g_over_l"] for source in setup.sources] == [19.62] * 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_manifest_saved_on_windows(encoding):
    entry = {
        "file": "day 1\\é.mp4",
        "system": "thrown_ball",
        "options": {"frames": "2:9", "capture-fps": "240"},
    }
    Path("clips.json").write_text(json.dumps([entry], ensure_ascii=False, indent=1), encoding, newline="\r\n")
    assert find_setups(Path())[0].sources == [Source(Path("day 1/é.mp4"), Options(frames="2:9", capture_fps=240))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[{", "JSON"),
        ('[{"file": "a"}]', "clip 1"),
        ('[{"file": "a", "system": "pendulum", "options": {"fps": 3}}]', "fps"),
        ('[{"file": "a", "system": "pendulum", "option": {"capture_fps": 240}}]', "Did you mean 'options'"),
        ('[{"file": "a", "system": "pendulum", "Expected": {}}]', "Did you mean 'expected'"),
        ('[{"file": "a", "system": "pendulum", "capture-fps": 240}]', "inside 'options'"),
        ('[{"file": "a", "system": "pendulum", "expected": {"damping": {"value": NaN}}}]', "finite"),
    ],
)
def test_a_wrong_manifest_is_refused(text, message):
    Path("clips.json").write_text(text)
    with pytest.raises(Refusal, match=message):
        find_setups(Path())


def test_a_manifest_may_hold_remarks_and_null_values_and_finds_decomposed_names():
    stored = "e\u0301te\u0301/bille\u0301.mp4"
    touch(stored)
    expected = {"gravity": {"value": 9.8, "source": "a table"}, "elasticity": {"value": None}}
    entry = {"file": "\xe9t\xe9/bill\xe9.mp4", "system": "bouncing_ball", "expected": expected, "filmed_by": "Ana"}
    Path("clips.json").write_text(json.dumps([entry]))
    (source,) = find_setups(Path())[0].sources
    assert source.path.samefile(stored) and source.truth == {"gravity": 9.8}


def test_kagglehubs_own_errors_are_reported_and_stop_nothing(monkeypatch):
    from kagglehub.exceptions import UnauthenticatedError

    def refuse(_):
        raise UnauthenticatedError

    monkeypatch.setattr("kagglehub.dataset_download", refuse)
    failures = []
    assert fetch_study(Path("study"), failures.append) == []
    assert "UnauthenticatedError" in str(failures[0])


def test_downloads_are_checked_unpacked_and_explained():
    Path("plain.mp4").write_bytes(b"plain")
    with zipfile.ZipFile("packed.trz", "w") as archive:
        archive.writestr("videos/toss.mp4", b"packed")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=Path.cwd())) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        clips = [
            {
                "file": file,
                "system": "pendulum",
                "url": f"http://127.0.0.1:{server.server_port}/{name}",
                "url_sha256": hashlib.sha256(Path(summed).read_bytes()).hexdigest(),
            }
            for file, name, summed in [
                ("a.mp4", "plain.mp4", "plain.mp4"),
                ("b.mp4", "packed.trz", "packed.trz"),
                ("c.mp4", "packed.trz?", "plain.mp4"),
            ]
        ]
        Path("public.json").write_text(json.dumps(clips))
        failures = []
        setups = fetch_clips(Path("raw"), failures.append, Path("public.json"))
        server.shutdown()
    assert {path.name: path.read_bytes() for path in Path("raw").glob("*.mp4")} == {
        "a.mp4": b"plain",
        "b.mp4": b"packed",
    }
    assert [setup.name for setup in setups] == ["a", "b"]
    assert len(failures) == 1 and "raw/c.mp4" in str(failures[0]) and clips[2]["url"] in str(failures[0])
