"""Masks of rigid objects whose poses are known, and of a small object that has to be found among others."""

import cv2
import numpy as np
import pytest

from harness.motion.found_masks import completed_masks, followed_masks
from harness.physics import get_system
from harness.vision.locate import centre_of_mass, hiding_pixels
from harness.vision.rigid import find_body, segment
from tests.test_vision import noisy, wall

CART = np.array([44, 14])


def film_cart(lefts):
    """Frames of a red cart with a black front and a window, and its masks."""
    frames, masks = np.tile(wall(144, 54), (len(lefts), 1, 1, 1)), np.zeros((len(lefts), 54, 144), bool)
    for frame, mask, left in zip(frames, masks, lefts, strict=True):
        mask[20:34, left : left + CART[0]] = True
        frame[mask] = (200, 40, 40)
        frame[20:34, left : left + 6], frame[24:29, left + 18 : left + 30] = 10, 240
    return noisy(frames), masks


def test_a_lingering_cart_is_masked_whole_from_the_poses_of_its_front():
    lefts = (10 + 80 * np.linspace(0, 1, 20) ** 2).round().astype(int)
    frames, true = film_cart(lefts)
    poses, front = np.c_[lefts + 3, np.full(20, 27), np.zeros(20)], np.array([8.0, 14.0])
    assert find_body(frames, poses, front)[0].size == pytest.approx(CART, abs=2)
    masks = segment(frames, poses[:, None], front) > 0
    assert ((masks & true).sum(axis=(1, 2)) / (masks | true).sum(axis=(1, 2))).min() > 0.85


def test_a_small_ball_is_found_beside_a_person_who_changes_the_picture_more():
    times, frames = np.arange(14) / 30, np.tile(wall(144, 99), (14, 1, 1, 1))
    thrown = np.c_[40 + 210 * times, 80 - 520 * times + 1100 * times**2].round().astype(int)
    for number, frame in enumerate(frames):
        cv2.circle(frame, tuple(thrown[number]), 3, (230, 200, 60), -1)
        cv2.circle(frame, (16 + 5 * (number % 3), 50 + 7 * (number % 2)), 13, (0, 0, 0), -1)
        if number % 4 == 0:
            cv2.circle(frame, (120, 85), 9, (255, 0, 0), -1)
    masks = followed_masks(noisy(frames), times, get_system("thrown_ball"))
    np.testing.assert_allclose(centre_of_mass(masks), thrown + 0.5, atol=0.7)


def test_a_tumbling_object_is_followed_when_it_shows_its_dark_side():
    times, frames = np.arange(20) / 30, np.full((20, 160, 48, 3), (190, 175, 155), np.uint8)
    falling = np.c_[np.full(20, 24), 10 + 7 * np.arange(20)]
    for number, frame in enumerate(frames):
        cv2.circle(frame, tuple(falling[number]), 5, (140, 200, 255) if number < 14 else (160, 147, 130), -1)
    masks = followed_masks(noisy(frames), times, get_system("terminal_fall"))
    np.testing.assert_allclose(centre_of_mass(masks), falling + 0.5, atol=1)


def test_a_ball_that_is_lost_at_times_does_not_give_way_to_a_faint_speck():
    times, frames = np.arange(20) / 30, np.full((20, 160, 64, 3), 120, np.uint8)
    falling = np.c_[np.full(20, 44), 10 + 7 * np.arange(20)]
    for number, frame in enumerate(frames):
        cv2.circle(frame, (12, 20 + 6 * number), 2, (150, 150, 150), -1)
        if number < 15:
            cv2.circle(frame, tuple(falling[number]), 6, (250, 30, 30), -1)
    masks = followed_masks(noisy(frames), times, get_system("terminal_fall"))
    np.testing.assert_allclose(centre_of_mass(masks[:15]), falling[:15] + 0.5, atol=1)


@pytest.mark.parametrize("hidden", [False, True])
def test_a_part_that_a_mask_lacks_is_hidden_only_if_the_frame_lacks_it_too(hidden):
    background = wall(144, 54)
    frames, masks = np.tile(background, (8, 1, 1, 1)), np.zeros((8, 54, 144), np.uint8)
    for number, mask in enumerate(masks):
        cv2.circle(mask, (12 + 16 * number, 27), 6, 1, -1)
    frames[masks > 0] = (220, 40, 40)
    masks[..., 60:68] = 0
    if hidden:
        frames[:, :, 60:68] = background[:, 60:68]
    assert hiding_pixels(masks > 0, noisy(frames), background).any() == hidden


def test_masks_that_hold_a_part_of_a_cart_and_lose_it_at_times_are_completed():
    times = np.arange(20) / 30
    lefts = (10 + 80 * np.linspace(0, 1, 20) ** 2).round().astype(int)
    frames, true = film_cart(lefts)
    rough = (true & ~np.roll(true, 8, axis=2)).astype(np.uint8)
    rough[[9, 18, 19]] = 0
    rough[9, 40:50, 120:130] = 1
    masks = completed_masks(frames, times, get_system("sliding_block"), rough) > 0
    assert ((masks & true).sum(axis=(1, 2)) / (masks | true).sum(axis=(1, 2))).min() > 0.85
