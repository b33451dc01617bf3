"""The searches for a cast shadow, a rod and a ball's spin, and the sampling of an exposure."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from harness.physics import get_system
from harness.vision.blur import MOMENTS, exposure_offsets
from harness.vision.cast_shadow import find_shadow, shadow_centres
from harness.vision.rods import find_rod, rod_coordinates
from harness.vision.spin import find_spin, line_of_sight, rotation, sphere_points

RADIUS, PIVOT = 5.0, np.array([40.0, 6.0])
ANGLES = 0.7 * np.cos(0.4 * np.arange(16))
PATH = PIVOT + 36 * np.c_[np.sin(ANGLES), np.cos(ANGLES)]
SHADOW_PATH = 0.85 * PATH + [16, 16]
GRID = np.stack(np.meshgrid(np.arange(80), np.arange(64)), axis=-1) + 0.5
WALL = np.full((64, 80, 3), 150.0)


def swing(shadow=False, rod=False, spin=(0, 0, 0)):
    """Frames and masks of a striped ball."""
    frames = np.tile(WALL, (len(PATH), 1, 1, 1))
    masks = np.linalg.norm(GRID - PATH[:, None, None], axis=-1) < RADIUS
    for index, frame in enumerate(frames):
        blob = np.exp(-((GRID - SHADOW_PATH[index]) ** 2).sum(axis=-1) / 25)
        line = (1.2 - rod_coordinates(np, GRID, PIVOT, PATH[index])[1]).clip(0, 1)
        frame *= ((1 - 0.4 * shadow * blob) * (1 - 0.4 * rod * line))[..., None]
        normals = sphere_points(np, (GRID[masks[index]] - PATH[index]) / RADIUS)
        frame[masks[index]] = 128 + 100 * np.sin(3 * Rotation.from_rotvec(-index * np.array(spin)).apply(normals))
    return (frames + np.random.default_rng(0).normal(0, 2, frames.shape)).astype(np.uint8), masks.astype(np.uint8)


def test_a_shadow_is_placed_and_a_rod_is_not_taken_for_one():
    shadow = find_shadow(*swing(shadow=True, rod=True), WALL, PATH[:, None], RADIUS)
    np.testing.assert_allclose(shadow_centres(PATH, *shadow[:3]), SHADOW_PATH, atol=1.5)
    assert find_shadow(*swing(rod=True), WALL, PATH[:, None], RADIUS).darkness == 0


def test_a_rod_leads_to_its_pivot_and_a_shadow_is_not_taken_for_one():
    rod = find_rod(*swing(shadow=True, rod=True), WALL, PATH[:, None], 0, RADIUS)
    assert rod.found and rod.anchor == pytest.approx(PIVOT, abs=1.5)
    assert not find_rod(*swing(shadow=True), WALL, PATH[:, None], 0, RADIUS).found


@pytest.mark.parametrize("lower", [0, 1])
def test_a_rod_between_two_balls_belongs_to_the_lower_whatever_their_numbers(lower):
    frames, masks = swing(rod=True)
    paths = np.stack([PATH, np.tile(PIVOT, (len(PATH), 1))], axis=1)[:, [lower, 1 - lower]]
    rod = find_rod(frames, masks * (1 + lower), WALL, paths, lower, RADIUS)
    assert rod.found and rod.links.tolist() == [lower, 1 - lower]


def test_a_spin_is_found_from_the_paint():
    spin = [0.1, -0.25, 0.2]
    assert find_spin(swing(spin=spin)[0], PATH, RADIUS, 0 * PATH) == pytest.approx(spin, abs=0.06)


def test_rotations_agree_with_scipy_and_turn_the_axis_to_the_view():
    vectors = np.random.default_rng(0).normal(size=(5, 3))
    np.testing.assert_allclose(rotation(np, vectors), Rotation.from_rotvec(vectors).as_matrix(), atol=1e-6)
    ray = line_of_sight(np, np.array([0.3, -0.4]))[:, 2]
    assert ray / ray[2] == pytest.approx([0.3, -0.4, 1])


def test_an_exposure_around_an_impact_lies_above_the_floor_on_both_sides():
    system = get_system("bouncing_ball")
    scenes = system.pack({"gravity": 10.0, "elasticity": 0.5, "floor": 20.0, "x": 0.0, "y": 0.0})[None]
    offsets = exposure_offsets(system, scenes, np.array([[2.0]]), np.array([0.01]))[0, 0, 0, :, 1]
    assert offsets == pytest.approx(0.01 * np.where(MOMENTS < 0, 20, -10) * MOMENTS, rel=0.01, abs=1e-6)


def test_a_half_hidden_shadow_is_not_swapped_for_a_darker_one_nearby():
    paths = np.stack([PIVOT + 0.5 * (PATH - PIVOT), PATH], axis=1)
    shadows = 0.8 * paths + [10, 11]
    blobs = np.exp(-((GRID - shadows[..., None, None, :]) ** 2).sum(axis=-1) / 20)
    masks = (np.linalg.norm(GRID - paths[..., None, None, :], axis=-1) < RADIUS).any(axis=1)
    frames = WALL * (1 - 0.4 * blobs.max(axis=1))[..., None]
    frames[masks] = 220
    shadow = find_shadow(frames.astype(np.uint8), masks.astype(np.uint8), WALL, paths, RADIUS)
    np.testing.assert_allclose(shadow_centres(paths[:, 1], *shadow[:3]), shadows[:, 1], atol=RADIUS)
