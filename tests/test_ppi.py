"""What PPI's training adds, and how its three recipes differ."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

from harness.data.layout import open_dataset
from harness.fitting import least_squares
from harness.model import Observations
from harness.physics import get_system
from harness.runs.config import load_config
from harness.runs.loading import load_model
from harness.runs.observing import observe
from harness.vision.images import grow
from ppi.dynamics import Solver
from ppi.edges import missing_light
from ppi.mask_start import start_from_masks
from ppi.start import find_start
from tests.helpers import make_dataset, medians, run_quickly
from tests.test_rigid import film_cart
from tests.test_vision import wall

TIMES = np.arange(12) * 0.3
BOUNCE = {"gravity": 9.81, "elasticity": 0.9, "floor": 29.0, "x": 16.0, "y": 8.0}


def model_of(name, *overrides):
    return load_model(load_config([f"model={name}", *overrides]).model, seed=0, device="cpu")


def observed(path):
    with open_dataset(path) as dataset:
        return observe(dataset, "test", 1, "given")


def from_one_side(videos):
    matrix = np.array([[1, 0, 0], [0.08, 1, 0], [0.005, 0, 1]])
    return np.array([[cv2.warpPerspective(picture, matrix, (32, 32)) for picture in video] for video in videos])


@pytest.mark.slow
def test_training_adds_to_the_start_in_a_room_and_a_checkpoint_keeps_it():
    room = make_dataset("room.h5", "pendulum", "style=room", "experiment.size=80", "experiment.test=1")
    run_quickly("ppi", room, "before", "model.steps=null")
    after = run_quickly("ppi", room, "after", "model.steps=100", "model.points=800")
    assert medians("after")["psnr_object"] > max(medians("before")["psnr_object"] + 2, 25)
    assert medians("after")["position_error"] < 0.5 and medians("after")["g_over_l_error"] < 0.02
    assert "scenes/yaw" in after and 0 < after["stderr/g_over_l"][0] < 0.05 * after["parameters/g_over_l"][0]
    np.testing.assert_equal(run_quickly("ppi", room, "again", "checkpoint=after"), after)


@pytest.mark.slow
def test_a_start_that_processes_share_is_that_of_one_process(monkeypatch):
    monkeypatch.setattr("ppi.start.LEAST_PIXELS_A_PROCESS", 1)
    flat = observed(make_dataset("flat.h5", "pendulum", "experiment.test=1", "experiment.constants.angle=100"))
    frames, masks = (np.vstack([video, from_one_side(video)]) for video in (flat.frames, flat.masks))
    videos = Observations(flat.system, frames, flat.times.repeat(2, axis=0), masks)
    alone, shared = (find_start(videos, model_of("ppi").settings, cores) for cores in (1, 2))
    assert shared.fit.free[:, shared.fit.system.names.index("yaw")].tolist() == [False, True]
    np.testing.assert_equal((shared.fit.free, shared.masked), (alone.fit.free, alone.masked))
    np.testing.assert_allclose(shared.fit.scenes, alone.fit.scenes, rtol=1e-3, atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("occluded", [False, True])
def test_training_mends_a_path_that_starts_pixels_off(occluded):
    video = observed(make_dataset("data.h5", "pendulum", "experiment.test=1", "experiment.constants.angle=70"))
    if occluded:
        frames, masks = video.frames.copy(), video.masks.copy()
        frames[:, :, :, 13:18], masks[:, :, :, 13:18] = (90, 120, 60), 0
        video = replace(video, frames=frames, masks=masks)
    values = {"g_over_l": 0.981 * 1.08, "pivot_x": 16, "pivot_y": 16, "length": 10, "angle": np.radians(70)}
    model = model_of("ppi", "model.steps=60", "model.relinearise_every=6")
    scene = video.system.unpack(model.refine(video, video.system.pack(values)[None]))
    assert scene["g_over_l"] == pytest.approx(0.981, rel=0.01)


@pytest.mark.slow
def test_the_ends_of_a_slow_cart_stay_out_of_the_background():
    frames, masks = film_cart((20 + 60 * np.linspace(1, 0, 16) ** 2).round().astype(int))
    video = Observations(
        get_system("sliding_block"), frames[None], np.arange(16)[None] / 30, masks[None].view(np.uint8)
    )
    model = model_of("ppi", "model.steps=60", "model.relinearise_every=15")
    model.fit(video)
    empty = model.render(np.full((1, 1, 1, 3), np.nan))[0, 0]
    passed = masks.any(axis=0) & ~grow(masks, 1).all(axis=0)
    assert np.abs(empty - wall(144, 54))[passed].max() < 25


@pytest.mark.slow
def test_without_the_search_a_throw_is_still_reached():
    throw = make_dataset("data.h5", "thrown_ball", "experiment.test=1")
    schedule = ["model.steps=90", "model.first_frames=3", "model.frame_every=5", "model.relinearise_every=3"]
    run_quickly("ppi", throw, "run", "model.search=false", "model.physics_from=0", *schedule)
    assert medians("run")["gravity_error"] < 0.02


@pytest.mark.parametrize("recipe", ["ppi_paper", "ppi_study"])
def test_a_published_recipe_moves_its_constants_without_the_fitter(recipe, bounce, monkeypatch):
    video, models = observed(bounce), [model_of(recipe, f"model.steps={steps}") for steps in ("null", 3)]
    monkeypatch.setattr(least_squares, "damped_inverse", None)
    gravities = [model.predict(video, TIMES[None] + 3.6).parameters["gravity"][0] for model in models]
    assert gravities[0] == pytest.approx(np.e * (32 if recipe == "ppi_study" else 1))
    assert 1e-3 < abs(np.log(gravities[1] / gravities[0])) < 0.02


def test_the_published_start_takes_a_speed_from_the_first_two_masks():
    system, track = get_system("thrown_ball"), np.stack([3 + 4 * TIMES, 16 - 2 * TIMES], axis=-1)[:, None]
    start = system.unpack(start_from_masks(system, TIMES, track, (32, 32), model_of("ppi_paper").settings))
    assert [start[name] for name in ("x", "y", "velocity_x", "velocity_y")] == pytest.approx([3, 16, 4, -2])


def test_the_light_behind_an_edge_comes_from_beside_the_ball_and_not_from_its_paint():
    indices = torch.arange(100).view(1, 1, 100)
    uncovered, behind = (indices % 10 < 5).float()[..., None], torch.full((1, 1, 100, 3), 0.8)
    errors = torch.where(uncovered > 0, -0.25 * behind, 0.5)
    light = missing_light(errors, behind, uncovered, indices, (10, 10)).view(10, 10)
    assert light[3:7, 5].numpy() == pytest.approx(-0.25, abs=0.02)


def test_the_solver_differentiates_through_a_bounce():
    system = get_system("bouncing_ball")
    scenes = system.pack(BOUNCE)[None]
    solver = Solver(system, scenes, np.ones(scenes.shape, bool), TIMES[None], width=32, unit=1)
    (gradient,) = torch.autograd.grad(solver(12)[0, -1, 1], solver.change)
    slopes = least_squares.linearise(system, scenes, TIMES[None])[1][0, -1, 0, 1]
    # Gravity and elasticity are learned as logarithms, and the floor in widths of the picture.
    np.testing.assert_allclose(gradient[0, :3], slopes[:3] * [9.81, 0.9, 32], rtol=1e-3)


def test_a_checkpoint_from_before_the_round_edges_draws_what_it_did(tmp_path):
    video = observed(make_dataset("data.h5", "pendulum", "experiment.test=1"))
    model, poses = model_of("ppi", "model.steps=null"), np.array([[[[16.3, 20.0, 0.0]]]])
    model.fit(video)
    arrays = {name: array for name, array in model.fitted.arrays().items() if name != "object.rounding"}
    np.savez(tmp_path / "ppi.npz", fitted="", **arrays)
    loaded = model_of("ppi")
    loaded.load(tmp_path)
    np.testing.assert_array_equal(loaded.render(poses), model.render(poses))
