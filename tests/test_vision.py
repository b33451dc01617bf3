from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy import ndimage

from benchmarks.filming import save
from harness.fitting.stretch import find_stretch
from harness.motion.candidates import gather, ranked
from harness.motion.clip import StabilisedClip
from harness.motion.extend import extend_stretch
from harness.motion.objects import track_objects
from harness.physics import filmable_system, get_system
from harness.video.clip import Clip
from harness.video.decode import Recording
from harness.vision.background import estimate_background
from harness.vision.blobs import THICK, UNSHADOWED
from harness.vision.candidate import Candidate
from harness.vision.foreground import find_masks
from harness.vision.panorama import mapped
from harness.vision.parts import Parts, Pixels, Region
from harness.vision.stabilise import Stabiliser, steady
from harness.vision.subpixel import locate_precisely

ORANGE, TEAL = np.array([235, 110, 20]), np.array([20, 170, 160])


def wall(width, height):
    """Blue-grey patches with sharp edges."""
    tiles = np.random.default_rng(0).normal([110, 120, 140], 8, (height // 9, width // 9, 3))
    tiles *= np.random.default_rng(1).uniform(0.7, 1.3, tiles.shape[:2])[..., None]
    return cv2.GaussianBlur(cv2.resize(tiles, (width, height), interpolation=cv2.INTER_NEAREST), (0, 0), 0.7)


def paint(frame, centre, radius, turn=0.0, colours=(ORANGE, TEAL), box=False, shadow=(0.9, 1.2)):
    """Draw a two-coloured ball or block and its soft shadow, and give its coverage."""
    y, x = np.indices(frame.shape[:2]) + 0.5 - np.reshape(centre[::-1], (2, 1, 1))
    frame *= 1 - 0.5 * np.exp(-((x / radius - shadow[0]) ** 2 + (y / radius - shadow[1]) ** 2))[..., None]
    depth = np.minimum(1.5 * radius - abs(x), radius - abs(y)) if box else radius - np.hypot(x, y)
    coverage, side = np.clip(depth + 0.5, 0, 1), np.clip(x * np.cos(turn) + y * np.sin(turn) + 0.5, 0, 1)[..., None]
    frame += coverage[..., None] * (side * colours[0] + (1 - side) * colours[1] - frame)
    return coverage


def noisy(frames):
    return np.clip(frames + np.random.default_rng(2).normal(0, 2, np.shape(frames)), 0, 255).astype(np.uint8)


def tracks_of(frames):
    recording = Recording(save(Path("clip.mp4"), noisy(frames)))
    clip = StabilisedClip(Clip(recording, range(len(recording)), 10**6))
    return clip, track_objects(clip, gather(clip, None))


def test_a_spinning_ball_with_a_shadow_is_located_and_sized():
    steps = np.arange(16)
    path, radii = np.c_[14 + 3.3 * steps, 34 - 3.1 * steps + 0.2 * steps**2], 5 + steps / 30
    frames = np.array([wall(80, 54)] * 16)
    for frame, centre, radius, step in zip(frames, path, radii, steps, strict=True):
        paint(frame, centre, radius, turn=0.5 * step)
    frames = noisy(frames)
    found = locate_precisely(frames, find_masks(frames, get_system("thrown_ball")))
    assert np.sqrt(np.mean((found.positions[:, 0] - path) ** 2)) < 0.1
    np.testing.assert_allclose(found.sizes[:, 0], 2 * radii, rtol=0.02)


def test_a_block_that_starts_slowly_is_masked_without_its_shadow():
    path, frames = np.c_[16 + 0.09 * np.arange(16) ** 2, np.full(16, 20.3)], np.array([wall(63, 45)] * 16)
    truth = np.array([paint(frame, centre, 5, box=True) > 0.5 for frame, centre in zip(frames, path, strict=True)])
    frames = noisy(frames)
    masks = find_masks(frames, get_system("sliding_block"))
    assert (truth & (masks > 0)).sum() / (truth | (masks > 0)).sum() > 0.93
    assert np.std(locate_precisely(frames, masks).positions[:, 0] - path, axis=0).max() < 0.06


def head_on(count, speed, gap):
    """A ball stops dead against another, which moves on in its place."""
    moved = speed * (np.arange(count) - count // 2)
    return np.stack([np.c_[np.minimum(moved, 0), 0 * moved], np.c_[gap + np.maximum(moved, 0), 0 * moved]], axis=1)


def collision(paths, size, radius):
    frames = np.array([wall(*size)] * len(paths))
    for frame, centres in zip(frames, paths, strict=True):
        for centre in centres:
            paint(frame, centre, radius, shadow=(0, 1.6))
    return frames


def test_masks_keep_two_like_balls_apart_through_contact():
    paths = head_on(16, 3.0, 10) + np.array([35, 20])
    frames = noisy(collision(paths, (81, 45), 5))
    found = locate_precisely(frames, find_masks(frames, get_system("collision")), 2).positions
    assert np.nanmax(np.abs(found[:, np.argsort(found[0, :, 0])] - paths)) < 0.3


def test_tracks_keep_two_like_balls_apart_through_contact_and_rest():
    paths = head_on(24, 5.0, 16) + np.array([80, 40])
    tracks = sorted(tracks_of(collision(paths, (180, 90), 8))[1], key=lambda track: track.location.positions[0, 0])
    np.testing.assert_allclose(np.stack([track.location.positions for track in tracks], axis=1), paths, atol=0.8)


def test_a_shadow_that_travels_farther_than_its_ball_is_no_object():
    steps, frames = np.arange(16), np.array([wall(180, 126)] * 16)
    path = np.c_[20 + 5.0 * steps, 50 - 7.0 * steps + 0.45 * steps**2]
    for frame, centre, step in zip(frames, path, steps, strict=True):
        paint(frame, centre, 7, shadow=(0.5 * step, 6))
    (track,) = tracks_of(frames)[1]
    np.testing.assert_allclose(track.location.positions, path, atol=1.2)


@pytest.mark.slow
def test_a_ball_is_followed_while_the_camera_pans_turns_and_zooms_after_it():
    steps, room, frames, views = np.arange(25), wall(495, 216), [], []
    path = np.c_[128 + 10.0 * steps, 108 + 20 * np.sin(steps / 5)]
    for centre, step in zip(path, steps - 12, strict=True):
        paint(frame := room.copy(), centre, 7)
        turn = cv2.Rodrigues(np.array([0, -0.03, 0.002]) * step)[0]
        lens = np.array([[250 + step, 0, 100], [0, 250 + step, 60], [0, 0, 1]])
        views.append(lens @ turn @ np.linalg.inv([[250, 0, 248], [0, 250, 108], [0, 0, 1]]))
        frames.append(cv2.warpPerspective(frame, views[-1], (200, 120)))
    clip, (track,) = tracks_of(np.array(frames))
    np.testing.assert_allclose(clip.as_filmed(12, track.location.positions), mapped(path, views[12]), atol=1.5)


def test_a_swing_is_joined_from_trails_that_stray_to_clutter_but_not_from_one_that_only_crosses_it():
    rows, system = np.arange(150), filmable_system("oscillator")
    blobs = np.c_[np.full(150, 50), 100 + 80 * np.cos(rows / 4), np.tile([9, 9, 60, 80, 1, 200, 90, 20], (150, 1))]
    trails = [Candidate(THICK, rows[part], blobs[part].copy()) for part in (np.s_[:60], np.s_[50:110], np.s_[100:])]
    for trail in trails[:2]:
        trail.blobs[-10:, 0] += 60
    crossing = Candidate(THICK, rows[:9], blobs[:9] + np.outer(40 * (rows[:9] - 4), np.eye(10)[0]))
    clip = StabilisedClip(Clip(Recording(save(Path("clip.mp4"), noisy([wall(36, 36)] * 150))), range(150), 10**6))
    stretch = find_stretch(system, clip.times[trails[1].rows], trails[1].positions)
    joined, longer = extend_stretch(system, clip, trails[1], stretch, trails)
    np.testing.assert_array_equal(joined[longer.points].positions, blobs[:, :2])
    joined, longer = extend_stretch(system, clip, trails[1], stretch, [crossing, *trails[1:]])
    np.testing.assert_array_equal(joined[longer.points].rows, rows[50:])


def test_the_only_clear_thing_in_a_bare_room_is_not_taken_for_the_background():
    frames = []
    for step in range(15):
        frame = np.full((120, 160, 3), 170.0)
        frame[95:], frame[75:100, 125:140] = 110, 40
        paint(frame, np.array([125, 14 + 3 * step]), 12, shadow=(0.5, 3))
        sway = np.c_[np.eye(2), [0.2 * step, -0.3 * step]]
        frames.append(cv2.warpAffine(frame, sway, (160, 120), borderMode=cv2.BORDER_REPLICATE))
    assert Stabiliser(noisy(frames)).drift == pytest.approx(6 * np.hypot(0.2, 0.3), abs=0.5)


def test_shake_and_flicker_are_taken_out():
    random = np.random.default_rng(3)
    shaken = [ndimage.shift(wall(63, 54), [*random.normal(0, 0.7, 2), 0], mode="nearest") for _ in range(8)]
    frames = steady(noisy(shaken * random.uniform(0.8, 1.2, (8, 1, 1, 1)))[None])[0][0]
    assert np.abs(frames - estimate_background(frames))[:, 3:-3, 3:-3].mean() == pytest.approx(1.3, abs=0.5)


def test_the_parts_of_several_regions_are_measured_apart_and_ranked_by_area():
    picture = np.zeros((20, 30))
    picture[2:4, 3:6], picture[2:6, 8:10], picture[5, 3], picture[12:15, 20] = 1, 2, 1, [1, 1, 4]
    pixels = Pixels([Region(3, 2, np.ones((4, 7), bool)), Region(20, 12, np.ones((3, 1), bool))])
    values = pixels.of(picture)
    parts = Parts(pixels, np.array([values, values - 1]))
    kept = parts.largest(2)
    assert parts.ways[kept].tolist() == [0, 0, 0, 1, 1]
    expected = [[9, 4, 2, 4, 8], [4.5, 3, 3, 2, 6], [20.5, 14, 1, 3, 3], [9, 4, 2, 4, 8], [20.5, 14.5, 1, 1, 1]]
    np.testing.assert_allclose(parts.geometry()[:, kept].T, expected)
    np.testing.assert_allclose(parts.means(values[None])[0, kept], [2, 1, 2, 2, 4])


def test_a_trail_with_its_shadow_gives_way_to_the_object_alone_unless_that_is_soon_lost():
    rows = np.arange(40)
    path = np.c_[5 * rows, rows**2 / 20]
    shadowed = Candidate(THICK, rows, np.c_[path + 5, np.tile([20, 20, 300, 80, 1, 200, 90, 20], (40, 1))])
    alone = Candidate(UNSHADOWED, rows, np.c_[path, np.tile([10, 10, 80, 80, 1, 200, 90, 20], (40, 1))])
    assert [one for _, one in ranked([shadowed, alone], rows / 30)] == [alone]
    assert ranked([shadowed, alone[:20]], rows / 30)[0][1] is shadowed
