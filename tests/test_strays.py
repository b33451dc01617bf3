"""A filmed object may sway, or come nearer, and a stored scene remembers which."""

from dataclasses import replace

import numpy as np
import pytest

from harness.fitting.least_squares import Tracks
from harness.fitting.perspective import fit_scenes
from harness.fitting.strays import with_strays
from harness.physics import get_system
from harness.physics.camera import Camera, Pinhole
from harness.physics.strays import Approaching, Wobbling, distance_share, system_with_strays
from ppi.physics_step import Evidence, best_scenes

THROW = get_system("thrown_ball")
CAMERA = Camera.usual(320, 240)
TIMES = np.arange(48) / 60
OBSERVED = 36
FLAT = {"gravity": 900, "x": 30, "y": 200, "velocity_x": 300, "velocity_y": -380}
STEEP = {"gravity": 900, "x": 60, "y": 220, "velocity_x": 0, "velocity_y": -450}
SWAY = {"wobble_rate": 28, "wobble_cos_x": 1.5, "wobble_sin_y": 1.5}


def path_of(inner, values):
    view = Pinhole(inner, CAMERA)
    return view.simulate(view.pack(values), TIMES)[..., :2]


def fits_of(*paths):
    seen = np.array(paths)[:, :OBSERVED]
    noisy = seen + np.random.default_rng(0).normal(0, 0.05, seen.shape)
    tracks = Tracks(np.tile(TIMES[:OBSERVED], (len(paths), 1)), noisy)
    plain = fit_scenes(THROW, tracks, CAMERA, 0.02, real_camera=True)
    return plain, with_strays(plain, tracks)


def later_error(fit, row, path):
    predicted = fit.system.simulate(fit.scenes[row], TIMES)[..., :2]
    return np.linalg.norm(predicted - path, axis=-1)[OBSERVED:].mean()


def test_only_the_ball_that_sways_gets_a_wobble():
    paths = path_of(Wobbling(THROW), FLAT | SWAY), path_of(THROW, FLAT)
    plain, fit = fits_of(*paths)
    assert fit.system.unpack(fit.scenes)["wobble_rate"] == pytest.approx([28, 0], abs=0.5)
    assert later_error(fit, 0, paths[0]) < later_error(plain, 0, paths[0]) / 2
    assert later_error(fit, 1, paths[1]) == pytest.approx(later_error(plain, 1, paths[1]))


def test_a_steep_throw_that_comes_nearer_is_predicted_better():
    path = path_of(Approaching(THROW), STEEP | {"aim": 0.2})
    plain, fit = fits_of(path)
    assert later_error(fit, 0, path) < later_error(plain, 0, path) / 2


def test_ppi_takes_the_growth_of_a_ball_that_comes_nearer_for_its_aim():
    view = Pinhole(Approaching(THROW), CAMERA)
    scene, times = view.pack(STEEP | {"aim": 0.2})[None], TIMES[None, : OBSERVED // 2]
    tracks = Tracks(times, view.simulate(scene, times)[..., :2], lasting_error=0.3)
    zooms = 1 / distance_share(np, view.unpack(scene), times)[..., None]
    evidence = replace(Evidence.of_tracks(tracks), zooms=zooms, radii=np.array([30.0]))
    fit = best_scenes(with_strays(fit_scenes(THROW, tracks, CAMERA, 0.02, real_camera=True), tracks), evidence)
    assert fit.system.unpack(fit.scenes[0])["aim"] == pytest.approx(0.2, abs=0.04)


def test_a_flat_throw_keeps_its_plain_equation():
    plain, fit = fits_of(path_of(THROW, FLAT))
    assert fit.system.names == plain.system.names


def test_a_stored_scene_names_its_strays():
    view = Pinhole(Wobbling(Approaching(THROW.with_drag())), CAMERA)
    scene = view.pack(STEEP | SWAY | {"aim": 0.2})
    restored = system_with_strays(THROW, view.unpack(scene))
    np.testing.assert_allclose(restored.simulate(scene, TIMES), view.simulate(scene, TIMES))
