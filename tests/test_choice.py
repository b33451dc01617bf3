"""Choosing a system, measuring two objects, and `track`, on small drawn clips."""

import json
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pandas as pd
import pytest

import physvid
from benchmarks.filming import save
from benchmarks.room_clips import filmed_clip
from harness.data.convert import convert
from harness.data.takes import Source
from harness.errors import Refusal
from harness.fitting import stretch
from harness.measure import measure
from harness.motion import choice
from harness.motion.objects import ObjectTrack
from harness.motion.pairs import find_pair
from harness.physics import get_system
from harness.physics.camera import Camera, Pinhole
from harness.video.decode import Recording
from harness.vision.contacts import untangled
from harness.vision.locate import centre_of_mass
from harness.vision.location import Location
from tests import helpers

FPS, RADIUS = 30, 7


def clip_of(seconds, *paths, name="clip.mp4"):
    """A clip of like balls, each on a path that gives x and y of the time."""
    frames = []
    for time in np.arange(0, seconds, 1 / FPS):
        frame = np.full((4 * 150, 4 * 200, 3), 170, np.uint8)
        for path in paths:
            centre = np.round(16 * (4 * np.array(path(time)) - 0.5)).astype(int).tolist()
            cv2.circle(frame, centre, 64 * RADIUS, (200, 30, 30), cv2.FILLED, shift=4)
        frames.append(cv2.resize(frame, (200, 150), interpolation=cv2.INTER_AREA))
    return save(Path(name), frames, FPS)


def after(time, moment):
    return max(time - moment, 0)


def hitter(time):
    """It meets a ball of twice its mass at 0.71 s, with an elasticity of 0.8."""
    return 15 + 100 * time - 120 * after(time, 0.71), 75


def struck(time):
    return 86 + 2 * RADIUS + 60 * after(time, 0.71), 75


@pytest.mark.parametrize(
    ("system", "value", "seconds", "path"),
    [
        ("uniform_motion", 200, 0.8, lambda t: (20 + 200 * t, 70)),
        ("rolling_ball", 500, 0.8, lambda t: (20 + 240 * t**2, 40 + 70 * t**2)),
        ("thrown_ball", 600, 0.6, lambda t: (100, 15 + 300 * t**2)),
        ("terminal_fall", 150, 0.9, lambda t: (100, 12 + 150 * t - 18 * (1 - np.exp(-t / 0.12)))),
        ("rotation", 7, 1.0, lambda t: (100 + 70 * np.cos(7 * t), 75 + 35 * np.sin(7 * t))),
    ],
)
@pytest.mark.slow
def test_the_simplest_system_is_chosen(system, value, seconds, path):
    found = measure(clip_of(seconds, path))
    assert found.system == system
    main = next(iter(found.parameters.values()))
    assert main.value == pytest.approx(value, rel=0.02, abs=main.stderr) and main.stderr < 0.05 * value
    assert any("--system sliding_block" in note for note in found.notes) == (system == "rolling_ball")


@pytest.mark.slow
def test_a_collision_of_like_balls_is_measured_converted_and_asked_about():
    found = measure(clip_of(1.5, hitter, struck), out="out")
    values = {name: one.value for name, one in found.parameters.items()}
    expected = dict(mass_ratio=2, elasticity=0.8, energy_kept=0.76, velocity_x1_before=100, velocity_x2_after=60)
    assert found.system == "collision"
    assert {name: values[name] for name in expected} == pytest.approx(expected, rel=0.04)
    second = pd.read_csv("out/track_2.csv")
    np.testing.assert_allclose(second["x_px"].dropna(), [struck(t)[0] for t in second.dropna()["time_s"]], atol=0.7)
    assert physvid.ask("out", "What if the second ball were twice as heavy?").changes

    convert([Source(Path("clip.mp4"))], get_system("collision"), Path("clip.h5"))
    data = helpers.arrays("clip.h5")
    centres = np.stack([centre_of_mass(data["test/masks"] == number) for number in (1, 2)], axis=2)
    assert np.nanmedian(np.abs(centres - data["test/positions"]), axis=(0, 1)).max() < 1


def test_the_faster_ball_at_the_impact_is_object_1_whatever_the_perspective():
    def seen(x, y):
        depth = 1 + (100 - x) / 600  # The left ball is farther away, and so starts more slowly in the picture.
        return 100 + (x - 100) / depth, y

    # The right ball has twice the mass, and the elasticity is 0.8.
    left, right = lambda t: 23 + 100 * t - 228 * after(t, 0.7), lambda t: 170 - 90 * t + 114 * after(t, 0.7)
    found = measure(clip_of(1.2, lambda t: seen(left(t), 75), lambda t: seen(right(t), 75)), "collision")
    assert found.parameters["velocity_x1_before"].value > 0
    assert found.parameters["mass_ratio"].value == pytest.approx(2, rel=0.1)
    assert any("equally fast" in note for note in found.notes)


def test_a_fall_that_flutters_sideways_is_chosen_and_called_rough(monkeypatch):
    monkeypatch.setitem(globals(), "RADIUS", 5)

    def fluttering(time):
        return 100 + 4.3 * np.sin(16 * time), 12 + 130 * time - 6.5 * (1 - np.exp(-time / 0.05))

    found = measure(clip_of(1.0, fluttering))
    assert found.system == "terminal_fall", found
    speed = found.parameters["terminal_speed"]
    assert speed.value == pytest.approx(130, abs=2 * speed.stderr)
    assert any("only rough" in note for note in found.notes)


def test_a_system_whose_value_is_undetermined_gives_way_to_a_close_one(monkeypatch):
    def favouring_slides(explanations):
        return np.array([{"sliding_block": 0, "uniform_motion": 1}.get(one.system.name, 9) for one in explanations])

    monkeypatch.setattr(choice, "costs_of", favouring_slides)
    found = measure(clip_of(0.5, lambda t: (20 + 300 * t, 70)))
    assert found.system == "uniform_motion" and "--system sliding_block" in found.notes[0]


def test_a_search_of_all_systems_ends_once_a_motion_repeats(monkeypatch):
    fitted, fit_tracks = [], stretch.fit_tracks
    monkeypatch.setattr(
        stretch, "fit_tracks", lambda *given, **more: fitted.append(given) or fit_tracks(*given, **more)
    )
    times = np.arange(90) / FPS
    systems = [get_system(name) for name in ("thrown_ball", "terminal_fall", "oscillator")]
    found = stretch.find_stretches(systems, times, np.c_[0 * times, 50 * np.sin(8 * times)])
    assert found[-1].repeats and len(fitted) <= 2 * len(systems)


def test_a_double_pendulum_is_found_in_strong_perspective():
    system, camera = get_system("double_pendulum"), Camera.usual(480, 360)
    rods = dict(pivot_x=237, pivot_y=55, length=110, lower_length=89, lower_first=0)
    start = dict(angle1=0.87, angle2=0.09, angular_velocity1=-0.68, angular_velocity2=0.5)
    view, times = Pinhole(system, camera), np.arange(47) / FPS
    scene = view.pack(dict(g_over_l=23.3, mass_ratio=0.86, yaw=-0.29, pitch=0.23, focal=273, **rods, **start))
    paths = view.simulate(scene, times)[..., :2].swapaxes(0, 1)
    tracks = [ObjectTrack(np.arange(47), Location(path, np.ones(47), np.full(2, 20.0))) for path in paths]
    clip, calibration = SimpleNamespace(times=times), SimpleNamespace(camera=camera)
    found = find_pair(system, SimpleNamespace(tracks=tracks, wanted_tracks=tracks, clip=clip, calibration=calibration))
    assert len(found.stretch.points) == 47 and found.stretch.misfit < 0.5


def test_a_roll_in_strong_perspective_is_judged_by_its_fit_through_the_camera():
    clip = filmed_clip(Path("clip.mp4"), "rolling_ball", [41, 5])
    found = measure(clip.path, "rolling_ball", scale=clip.scale)
    assert found.parameters["acceleration"].value == pytest.approx(clip.truth["acceleration"], rel=0.03)


def test_the_other_of_two_objects_is_named_with_the_point_that_picks_it():
    clip = clip_of(0.8, lambda t: (20 + 200 * t, 40), lambda t: (170 - 120 * t, 110))
    first = measure(clip, "uniform_motion")
    (point,) = (note.split("--point ")[1] for note in first.notes if "--point" in note)
    second = measure(clip, "uniform_motion", point=point)
    assert [one.parameters["speed"].value for one in (first, second)] == pytest.approx([200, 120], rel=0.02)


@pytest.mark.slow
def test_a_motion_that_no_system_fits_still_gets_its_track():
    def scribble(time):
        return 100 + 50 * np.sin(5 * time) + 25 * np.sin(13 * time), 75 + 30 * np.sin(8 * time) + 20 * np.cos(17 * time)

    found = measure(clip_of(1.3, scribble), out="out")
    assert found.system is None and "No system fits" in str(found)
    assert json.loads(Path("out/measurement.json").read_text())["parameters"] == {}
    table = pd.read_csv("out/track.csv").dropna()
    np.testing.assert_allclose(table[["x_px", "y_px"]], np.transpose(scribble(table["time_s"])), atol=0.5)


@pytest.mark.parametrize("system", [None, "pendulum"])
def test_a_bob_that_is_mostly_out_of_view_is_refused_with_the_cause(system):
    clip = clip_of(3, lambda t: (100 + 140 * np.sin(0.6 * np.sin(4 * t)), 140 * np.cos(0.6 * np.sin(4 * t)) - 138))
    with pytest.raises(Refusal, match="mostly out of view"):
        measure(clip, system)


@pytest.mark.slow
def test_track_writes_each_objects_motion_in_metres():
    clip_of(1.5, hitter, struck, name="été (1).mp4")
    helpers.physvid("track", "été (1).mp4", "--scale", "0,10,200,10,2", "--out", "out")
    tables = [
        pd.read_csv(Path("out", one["file"])) for one in json.loads(Path("out/tracks.json").read_text())["objects"]
    ]
    for table, speeds in zip(tables, [(1, -0.2), (0, 0.6)], strict=True):
        assert list(table["frame"]) == list(range(45))
        np.testing.assert_allclose(table["vx_m_per_s"], np.where(table["time_s"] < 0.71, *speeds), atol=0.03)
        assert (table["vx_stderr_m_per_s"] < 0.03).all()
    assert len(Recording(Path("out/overlay.mp4"))) == 45
    assert len(physvid.track("été (1).mp4", point=(140, 75)).objects) == 1
    with pytest.raises(Refusal, match="--length"):
        physvid.track("été (1).mp4", length=1)


@pytest.mark.parametrize("gap", [0, 14])
def test_a_swap_at_an_impact_is_undone_and_a_passing_is_kept(gap):
    rows = np.arange(20)
    # With no gap between their centres, two objects pass each other. With one, they bounce.
    left = np.c_[np.minimum(6 * rows, 57 - 4 * (rows - 9.5)), 0 * rows]
    right = np.c_[np.maximum(57 - 4 * (rows - 9.5), 6 * rows) + gap, 0 * rows]
    followed = np.where(rows[:, None] < 10, [left, right], [right, left])
    found = untangled([Location(path, np.ones(20), np.full(2, 14.0)) for path in followed])
    np.testing.assert_array_equal([one.positions for one in found], [left, right] if gap else followed)
