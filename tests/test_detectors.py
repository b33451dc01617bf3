"""The change detectors, as patch scores and as mask sources, and `physvid characterize`."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.stats import spearmanr

from benchmarks.filming import film, save
from benchmarks.mask_sources import flickering_shot, mask_overlap
from harness.characterize.patches import consistency
from harness.data.convert import convert
from harness.data.takes import Source
from harness.measure import measure
from harness.motion.clip import StabilisedClip
from harness.physics import get_system
from harness.simulation.imaging.shot import texture
from harness.video.clip import Clip
from harness.video.decode import Recording
from harness.vision.detectors import DETECTORS
from tests.helpers import make_clip, physvid

ROOM = np.rint(255 * texture(96, np.random.default_rng(0))).astype(np.uint8)


@pytest.mark.parametrize("name", DETECTORS)
def test_a_detector_finds_a_new_disc_and_nothing_else(name):
    detector, disc = DETECTORS[name](ROOM), cv2.circle(np.zeros((96, 96), np.uint8), (40, 55), 14, 1, -1)
    found = detector.mask(np.where(disc[..., None], np.uint8([255, 240, 90]), ROOM), detector.noise([ROOM]))
    assert (found & disc).sum() / (found | disc).sum() > 0.7
    assert not detector.mask(ROOM, detector.least).any()


@pytest.mark.parametrize(("name", "forgives"), [("ssd", False), ("ncc", True), ("rank", True), ("dct_rank", True)])
def test_which_detectors_forgive_a_change_of_light(name, forgives):
    detector = DETECTORS[name](ROOM)
    assert (detector.score(np.rint(0.6 * ROOM + 10).astype(np.uint8)).max() < detector.least) == forgives


def test_consistency_is_spearmans_rho():
    first, second = ROOM[:9, :9, 0], ROOM[3:12, 2:11, 1]
    expected = abs(spearmanr(first.ravel(), second.ravel()).statistic)
    assert consistency(first, second, np.ones((9, 9), bool), 9) == pytest.approx(expected)


@pytest.mark.slow
def test_the_default_masks_and_gravity_survive_flicker_and_noise():
    random = np.random.default_rng(3)
    shot = flickering_shot("thrown_ball", random, (320, 240))
    shot.radius = 8
    clip = save(Path("clip.mp4"), film(shot, random), shot.fps)
    assert measure(clip, "thrown_ball").parameters["gravity"].value == pytest.approx(shot.truth["gravity"], rel=0.01)
    convert([Source(clip)], get_system("thrown_ball"), Path("data.h5"))
    assert mask_overlap(Path("data.h5"), shot) > 0.85


def test_a_detector_is_a_mask_source_of_measure():
    shot = make_clip("clip.mp4", "thrown_ball")
    found = measure("clip.mp4", "thrown_ball", masks="ssd", refine=False).parameters["gravity"].value
    assert found == pytest.approx(shot.truth["gravity"], rel=0.02)


@pytest.mark.slow
def test_characterize_writes_its_four_parts():
    make_clip("clip.mp4", "thrown_ball")
    convert([Source(Path("clip.mp4"))], get_system("thrown_ball"), Path("datasets/thrown_ball_real-default-clip.h5"))
    grid = ["conditions=[fog]", "strengths=[1]", "models=[static,track]", "test_videos=1", "mask_zoom=2"]
    physvid("characterize", *grid, "picture_size=64", "samples=4", "patch_sizes=[5]", "--jobs", "1")
    page = Path("reports/characterize/index.html").read_text()
    for title in ("Models under each", "Mask sources under each", "Rank-order consistency", "ROC", "against reality"):
        assert title in page
    (path,) = Path("runs").rglob("characterization.json")
    content = json.loads(path.read_text())
    errors = content["curves"]["bouncing_ball"]["position_error"]["fog"]
    assert max(errors["track"]) < 1 < min(errors["static"]) and "breaks at 0" in page
    assert len(content["reality"]["Mask sources"]["values"]) == 6 and len(content["roc"]) == 30


def test_flicker_leaves_no_trace_of_the_ball_in_a_short_clips_background():
    random = np.random.default_rng(3)
    shot = flickering_shot("thrown_ball", random, (320, 240))
    shot.radius = 8
    recording = Recording(save(Path("clip.mp4"), film(shot, random), shot.fps))
    for first in range(0, 30, 2):
        background = StabilisedClip(Clip(recording, range(first, first + 8), 10**6)).background.astype(int)
        yellowness = background[..., 1] - background[..., 2]
        assert (yellowness > 80).sum() < 20
