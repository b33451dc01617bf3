"""Fitting the videos of one setup together."""

import numpy as np
import pytest

from harness.fitting.least_squares import Tracks
from harness.fitting.setup import find_setup, fit_in_setup, search_alone
from harness.physics import get_system
from harness.physics.camera import Camera, Pinhole

THROW = get_system("thrown_ball")
CAMERA = Camera.usual(128, 96)
VIEW = Pinhole(THROW.with_drag(), CAMERA)
TIMES = np.arange(40) / 56


def throws(count, seed, gravity_spread=100, yaw=0.25):
    """Noisy tracks of the first 24 frames, and the whole true paths."""
    random = np.random.default_rng(seed)
    side = random.choice([-1, 1], count)
    values = {
        "gravity": 750 + gravity_spread * random.uniform(-1, 1, count),
        "x": 64 - side * random.uniform(25, 35, count),
        "y": random.uniform(70, 80, count),
        "velocity_x": side * random.uniform(70, 100, count),
        "velocity_y": random.uniform(-300, -260, count),
    }
    paths = VIEW.simulate(VIEW.pack(values | {"drag": 0.001, "yaw": yaw, "pitch": 0.15}), TIMES)[..., :2]
    noisy = paths[:, :24] + random.normal(0, 0.08, paths[:, :24].shape)
    return Tracks(np.tile(TIMES[:24], (count, 1)), noisy), paths


def future_errors(setup, scenes, paths):
    return np.linalg.norm(setup.system.simulate(scenes, TIMES)[..., :2] - paths, axis=-1)[:, 24:].mean(axis=(1, 2))


@pytest.mark.parametrize("gravity_spread", [0, 100])
def test_a_constant_is_shared_only_if_the_videos_agree(gravity_spread):
    setup, scenes = find_setup(THROW, throws(12, 0, gravity_spread)[0], CAMERA, real_camera=True)
    values = setup.system.unpack(scenes)
    assert values["gravity"].std() == pytest.approx(0.58 * gravity_spread, rel=0.4, abs=2)
    assert values["yaw"].std() < 0.01 and values["yaw"].mean() == pytest.approx(0.25, abs=0.08)


def test_the_setup_foretells_a_new_video_better_than_its_track_alone():
    setup = find_setup(THROW, throws(16, 0)[0], CAMERA, real_camera=True)[0]
    tracks, paths = throws(8, 1)
    pooled = fit_in_setup(setup, search_alone(setup, THROW, tracks), tracks).scenes
    alone = [find_setup(THROW, tracks[row : row + 1], CAMERA, real_camera=True)[1][0] for row in range(8)]
    assert future_errors(setup, pooled, paths).mean() < 0.6 * future_errors(setup, np.array(alone), paths).mean()


def test_a_video_of_another_setup_keeps_its_own_constants():
    setup = find_setup(THROW, throws(8, 0, gravity_spread=0)[0], CAMERA, real_camera=True)[0]
    tracks, paths = throws(3, 1, gravity_spread=300, yaw=-0.3)
    scenes = fit_in_setup(setup, search_alone(setup, THROW, tracks), tracks).scenes
    assert np.abs(setup.system.simulate(scenes, TIMES)[:, :24, :, :2] - paths[:, :24]).max() < 0.3


def test_unusable_tracks_get_no_scene_and_spoil_no_other():
    tracks, paths = throws(10, 0)
    tracks.positions[0] = np.nan
    tracks.positions[1] = np.random.default_rng(0).uniform(0, 96, (24, 1, 2))
    setup, scenes = find_setup(THROW, tracks, CAMERA, real_camera=True)
    assert np.isnan(scenes[:2]).all() and np.median(future_errors(setup, scenes[2:], paths[2:])) < 0.5
    assert find_setup(THROW, tracks[:1], CAMERA, real_camera=True) is None


def test_a_few_sightings_of_another_thing_do_not_bend_a_swaying_spring():
    spring, times = get_system("oscillator"), np.arange(42) / 10
    path = np.stack([64 + 7 * np.cos(5 * times), 48 + 40 * np.cos(6.3 * times + 1)], axis=-1)[:, None]
    seen = path[:21] + np.random.default_rng(0).normal(0, 0.4, (2, 21, 1, 2))
    seen[0, :2, :, 1] -= 50
    seen[1, -4:, :, 1] -= 35
    tracks = Tracks(np.tile(times[:21], (2, 1)), seen, outlier=1.0, lasting_error=0.5)
    setup, scenes = find_setup(spring, tracks, CAMERA, real_camera=True, recorded=True)
    for found in (scenes, fit_in_setup(setup, search_alone(setup, spring, tracks), tracks).scenes):
        assert np.abs(setup.system.simulate(found, times)[..., :2] - path).max() < 3
