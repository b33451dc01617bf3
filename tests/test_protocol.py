"""What a model is shown of a dataset."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest

from harness.errors import Refusal
from harness.model import Model, Prediction
from harness.motion.found_masks import found_masks
from harness.physics import get_system
from harness.runs.config import load_config
from harness.runs.protocol import run_model
from harness.vision.locate import centre_of_mass
from tests.helpers import arrays, edited, make_dataset

SHOWN = {}


class Spy(Model):
    """Keeps what it is shown."""

    uses_masks = True

    def __init__(self, seed, device, **wishes):
        super().__init__(seed)
        vars(self).update(wishes)

    def fit_batches(self, batches, validation):
        SHOWN.update(batches=list(batches), validation=validation)

    def predict(self, observations, times):
        SHOWN["test"] = observations
        return Prediction(parameters={"gravity": np.ones(len(times))})


def spy_on(dataset, *overrides):
    config = load_config(["model=static", f"model._target_={__name__}.Spy", *overrides])
    run_model(config, Path(dataset), Path("run"))
    return json.loads(Path("run/metrics.json").read_text())


@pytest.mark.parametrize(
    ("style", "overrides", "source"),
    [
        ("default", [], "given"),
        ("default", ["masks=found"], "found"),
        ("room", [], "found"),
        ("room", ["masks=given"], "given"),
    ],
)
def test_found_masks_owe_nothing_to_the_files(bounce, style, overrides, source):
    with edited(bounce, "data.h5") as file:
        file.attrs["style"] = style
        file["test/masks"][:, :, 0, 0] = 1
    assert spy_on("data.h5", *overrides)["masks"] == source
    masks = SHOWN["test"].masks
    assert masks[:, :, 0, 0].any() == (source == "given") and (masks.sum(axis=(2, 3)) > 20).all()


@pytest.mark.parametrize(("whole", "length"), [(False, 12), (True, 42)])
def test_a_model_gets_the_batches_and_validation_videos_that_it_asks_for(whole, length):
    data = make_dataset("data.h5", "bouncing_ball", "experiment.train=6", "experiment.valid=2")
    wishes = {"training_videos": 5, "training_batch": 2, "validation_videos": 9, "whole_videos": whole}
    metrics = spy_on(data, *(f"+model.{name}={value}" for name, value in wishes.items()))
    assert [len(batch) for batch in SHOWN["batches"]] == [2, 2, 1]
    shown = np.concatenate([batch.frames for batch in SHOWN["batches"]])
    np.testing.assert_array_equal(shown, arrays(data)["train/frames"][:5, :length])
    assert SHOWN["validation"].times.shape == (2, length) and SHOWN["test"].times.shape == (3, 12)
    assert metrics["training"] == {"videos": 5, "batches": 3, "validation_videos": 2, "whole_videos": whole}


def test_test_videos_stay_cut_for_a_model_that_wants_whole_ones():
    data = make_dataset("data.h5", "bouncing_ball")
    metrics = spy_on(data, "+model.training_videos=5", "+model.whole_videos=true")
    assert SHOWN["batches"][0].times.shape == (3, 12) and not metrics["training"]["whole_videos"]


def test_a_ruler_reaches_the_model_and_one_without_length_is_refused(bounce):
    with edited(bounce, "data.h5") as file:
        file["test/ruler"] = np.tile([1.0, 2, 21, 2, 0.5], (3, 1))
    with edited("data.h5", "bad.h5") as file:
        file["test/ruler"][1, 2] = 1
    with pytest.raises(Refusal, match="test/ruler"):
        spy_on("bad.h5")
    spy_on("data.h5")
    assert SHOWN["test"][1:].rulers.tolist() == [[1, 2, 21, 2, 0.5]] * 2


def test_found_masks_keep_to_the_thing_that_moves_as_the_system_does():
    times, frames = np.arange(16) / 30, np.full((16, 48, 64, 3), 120, np.uint8)
    thrown = np.c_[8 + 90 * times, 40 - 80 * times + 150 * times**2].round().astype(int)
    wandering = np.c_[32 + 9 * np.sin(25 * times), 10 + 3 * np.cos(31 * times)].round().astype(int)
    for number, frame in enumerate(frames):
        cv2.circle(frame, tuple(thrown[number]), 4, (250, 30, 30), -1)
        cv2.circle(frame, tuple(wandering[number]), 3 + 2 * (number % 4 == 0), (20, 30, 250), -1)
    masks = found_masks(frames, times, get_system("thrown_ball"))
    np.testing.assert_allclose(centre_of_mass(masks), thrown + 0.5, atol=0.5)
