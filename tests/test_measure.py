import csv
import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks.filming import SYSTEMS, save
from harness.errors import Refusal
from harness.fitting.least_squares import Tracks
from harness.fitting.noise import Circumstances
from harness.fitting.posterior import posterior
from harness.fitting.search import fit_tracks
from harness.measure import measure
from harness.measure.values import Estimate, reported_values
from harness.physics import get_system
from harness.physics.measuring import Derived
from harness.video.decode import Recording
from tests.helpers import make_clip, physvid, shoot


def values(system, frames=None, **options):
    path = "clip.mp4" if frames is None else save(Path("clip.mp4"), frames)
    return {name: found.value for name, found in measure(path, system, **options).parameters.items()}


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_held_start_a_shadow_drift_and_flicker(system):
    shot = make_clip("clip.mp4", system, hold=0.4, shadow=0.4, drift=2, flicker=0.05)
    found = values(system)
    for name in shot.truth.keys() - {"damping"}:
        assert found[name] == pytest.approx(shot.truth[name], rel=0.015)


def test_a_sideways_camera_and_an_elasticity_for_each_impact():
    shot, frames = shoot("bouncing_ball", seconds=2.6)
    found = values("bouncing_ball", map(np.rot90, frames))
    assert [found["elasticity_1"], found["elasticity_2"]] == pytest.approx([shot.truth["elasticity"]] * 2, rel=0.02)
    assert found["scale"] == pytest.approx(shot.truth["gravity"] / 9.81, rel=0.01)


def test_an_object_of_four_pixels():
    shot, frames = shoot("thrown_ball", radius=2)
    assert values("thrown_ball", frames)["gravity"] == pytest.approx(shot.truth["gravity"], rel=0.01)


def test_an_object_that_never_clears_its_own_place():
    _, frames = shoot("sliding_block", radius=32, seconds=1.2, path=lambda t: np.c_[95 + 20 * t**2, 85 + 5 * t**2])
    assert values("sliding_block", frames)["acceleration"] == pytest.approx(np.hypot(40, 10), rel=0.03)


def test_a_point_picks_one_of_two_objects():
    (first, left), (second, right) = shoot("oscillator", seed=1), shoot("oscillator", seed=2)
    frames = np.concatenate([left, right], axis=2)
    for shot, x in ((first, 108), (second, 348)):
        assert values("oscillator", frames, point=(x, 90))["k_over_m"] == pytest.approx(
            shot.truth["k_over_m"], rel=0.01
        )


def test_each_way_to_give_a_scale():
    gravity = make_clip("clip.mp4", "thrown_ball").truth["gravity"] / 60
    assert values("thrown_ball", pixels_per_metre=60)["gravity"] == pytest.approx(gravity, rel=0.005)
    assert values("thrown_ball", scale=(10, 10, 28, 34, 0.5))["gravity"] == pytest.approx(gravity, rel=0.005)
    assert values("thrown_ball", object_size=0.2)["gravity"] == pytest.approx(gravity, rel=0.05)


def test_derived_values():
    rate = make_clip("clip.mp4", "pendulum").truth["g_over_l"]
    found = values("pendulum")
    assert (found["period"], found["length"]) == pytest.approx((2 * np.pi / np.sqrt(rate), 9.81 / rate), rel=0.005)
    assert values("pendulum", length=0.5)["gravity"] == pytest.approx(rate / 2, rel=0.005)
    truth = make_clip("clip.mp4", "sliding_block").truth
    slope = np.radians(truth["inclination"])
    friction = np.tan(slope) - truth["acceleration"] / 300 / 9.81 / np.cos(slope)
    assert values("sliding_block", pixels_per_metre=300)["friction"] == pytest.approx(friction, abs=0.01)


def test_slow_motion_is_named():
    shot, frames = shoot("thrown_ball", fps=120)
    save(Path("clip.mp4"), frames, 30)
    options = {"pixels_per_metre": shot.truth["gravity"] / 9.81}
    assert "1/16" in measure("clip.mp4", "thrown_ball", **options).notes[0]
    assert not measure("clip.mp4", "thrown_ball", capture_fps=120, **options).notes


def test_a_slanted_view():
    def path(times):
        flat = np.c_[170 * (times - 0.5), 500 * (times - 0.5) ** 2 - 42]
        return np.array([120, 80]) + flat / (1 + flat[:, :1] / 350)

    _, frames = shoot("thrown_ball", path=path, seconds=1)
    result = measure(save(Path("clip.mp4"), frames), "thrown_ball", slanted=True)
    assert len(range(*result.frames)) >= 28 and result.misfit < 0.4
    assert result.parameters["gravity"].value == pytest.approx(1000, rel=0.04)


@pytest.mark.parametrize("source", ["video", "colour"])
def test_the_users_masks_choose_the_object(source):
    shot, frames = shoot("oscillator")
    times, masks = np.arange(len(frames)) / 30, np.zeros_like(frames)
    for time, frame, mask in zip(times, frames, masks, strict=True):
        centre = ((200 * 16), round(16 * (90 + 20 * np.cos(3 * time))))
        cv2.circle(frame, centre, 80, (255, 0, 255), -1, cv2.LINE_AA, 4)
        cv2.circle(mask, centre, 80, (255, 255, 255), -1, cv2.LINE_AA, 4)
    masks[:5] = 0
    save(Path("clip_mask.avi"), masks)
    options = {"colour_range": (200, 0, 200, 255, 80, 255)} if source == "colour" else {}
    assert values("oscillator", frames, masks=source, **options)["k_over_m"] == pytest.approx(9, rel=0.01)
    assert shot.truth["k_over_m"] > 12


@pytest.mark.parametrize(
    ("filmed", "asked"),
    [
        ("pendulum", "thrown_ball"),
        ("pendulum", "sliding_block"),
        ("thrown_ball", "pendulum"),
        ("thrown_ball", "sliding_block"),
        ("bouncing_ball", "oscillator"),
    ],
)
def test_the_wrong_system_gives_no_number(filmed, asked):
    make_clip("clip.mp4", filmed)
    with pytest.raises(Refusal, match=asked):
        values(asked)


@pytest.mark.parametrize(
    ("asked", "path"),
    [
        ("thrown_ball", lambda t: np.c_[120 + 70 * np.sin(3 * t), 90 + 70 * np.cos(3 * t)]),
        ("pendulum", lambda t: np.c_[120 + 0 * t, 90 + 60 * np.cos(5 * t)]),
    ],
)
def test_motion_that_only_resembles_the_system_gives_no_number(asked, path):
    make_clip("clip.mp4", "oscillator", path=path, seconds=4)
    with pytest.raises(Refusal, match=asked):
        values(asked)


@pytest.mark.slow
def test_a_long_fast_oscillation_is_not_aliased():
    make_clip(
        "clip.mp4", "oscillator", path=lambda t: np.c_[60 + 0 * t, 45 + 25 * np.cos(35 * t)], seconds=20, size=(120, 90)
    )
    assert values("oscillator")["k_over_m"] == pytest.approx(35**2, rel=0.001)


def test_a_throw_gives_no_elasticity():
    shot = make_clip("clip.mp4", "thrown_ball")
    found = values("bouncing_ball")
    assert found["elasticity"] is None and found["gravity"] == pytest.approx(shot.truth["gravity"], rel=0.01)


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"path": lambda t: np.full((len(t), 2), 90.0)}, {}, "nothing moves"),
        ({"path": lambda t: np.c_[20 + 150 * t, 90 + 0 * t]}, {}, "determine gravity"),
        ({}, {"frames": "3:7"}, "too few"),
        ({}, {"frames": "5:900"}, "--frames"),
        ({}, {"start": 60}, "--start"),
        ({}, {"point": "900,2"}, "--point"),
        ({}, {"scale": "1,2,3"}, "--scale"),
        ({}, {"pixels_per_metre": -1}, "--pixels-per-metre"),
        ({}, {"length": 1}, "--length"),
        ({}, {"masks": "video"}, "clip_mask"),
    ],
)
def test_refusals(changes, options, message):
    make_clip("clip.mp4", "thrown_ball", **changes)
    with pytest.raises(Refusal, match=message):
        measure("clip.mp4", "thrown_ball", out="out", **options)
    assert not Path("out").exists()


@pytest.mark.parametrize("memory", [0, 0.9])
def test_intervals_hold_the_truth_under_correlated_noise(memory):
    system, times, random = get_system("thrown_ball"), np.arange(50) / 30, np.random.default_rng(0)
    scene = system.pack(dict(gravity=300, x=0, y=0, velocity_x=90, velocity_y=-200))
    noise = random.normal(0, 0.3, (60, 50, 1, 2))
    for step in range(1, 50):
        noise[:, step] = memory * noise[:, step - 1] + np.sqrt(1 - memory**2) * noise[:, step]
    tracks = Tracks(np.tile(times, (60, 1)), system.simulate(scene, times)[..., :2] + noise)
    fits = fit_tracks(system, tracks, noise=None).scenes
    found = [posterior(system, fit, tracks[row : row + 1], Circumstances()) for row, fit in enumerate(fits)]
    errors = [np.linalg.norm(np.vstack(list(one.errors(lambda scene: scene[:1]).values()))) for one in found]
    scores = np.abs([one.scene[0] - 300 for one in found]) / errors
    assert (scores < 1.96).mean() >= 0.88 and np.median(scores) > 0.25


def test_an_error_that_the_impacts_share_does_not_average_out():
    def overall(errors):
        parts = {f"elasticity_{n}": Estimate(Derived(0.8, ""), {"drag": row}) for n, row in enumerate(errors, 1)}
        gravity = Estimate(Derived(9.8, "m/s²"), {"drag": np.zeros(4)})
        return reported_values(get_system("bouncing_ball"), {"gravity": gravity, **parts})["elasticity"].stderr

    assert overall(np.full((4, 4), 0.005)) == pytest.approx(0.01, rel=0.01)
    assert overall(0.01 * np.eye(4)) == pytest.approx(0.005, rel=0.01)


def test_the_commands_write_their_files():
    shot = make_clip("été: $1 (a).mp4", "thrown_ball")
    printed = physvid("measure", "été: $1 (a).mp4", "--system", "thrown_ball", "--start", "0.1", "--out", "out").stdout
    result = json.loads(Path("out/measurement.json").read_text())
    gravity = result["parameters"]["gravity"]
    assert gravity["value"] == pytest.approx(shot.truth["gravity"], rel=0.01) and gravity["unit"] == "px/s²"
    assert "±" in printed and not result["refined_on_pixels"] and result["frames"][0] == 3
    track = np.array(
        [list(map(float, row)) for row in list(csv.reader(Path("out/track.csv").read_text().splitlines()))[1:]]
    )
    np.testing.assert_allclose(track[:, 2:4], shot.path(track[:, 1]), atol=0.6)
    assert len(Recording(Path("out/overlay.mp4"))) == len(track)
    physvid("preview", "été: $1 (a).mp4", "--out", "out")
    assert {"fit.png", "masks.png", "preview.png", "frame.png"} <= {path.name for path in Path("out").iterdir()}
