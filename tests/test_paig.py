"""PAIG on a room, and its training graphs. It runs in a child process, since this one loads torch."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from harness.physics.camera import Camera
from harness.vision.spin import rotation, sphere_points
from paig.paint import fit_paint, learn_paint
from paig.pixels import COLOUR, COUNTS, list_pixels
from paig.surface import Ball, brightness, unexplained_surface
from tests.helpers import QUICK, make_dataset, medians, python, run_all, run_quickly

LIST_OPERATIONS = """
import json, sys
import paig, tensorflow as tf
from tensorflow.python.framework.kernels import get_registered_kernels_for_op
from paig.descent import Descent, Objective
from tests.helpers import run_here

def has_gpu_kernel(operation):
    def accepts(constraint):
        return operation.node_def.attr[constraint.name].type in constraint.allowed_values.list.type
    kernels = get_registered_kernels_for_op(operation.type).kernel
    return any(one.device_type in ("GPU", "DEFAULT") and all(map(accepts, one.constraint)) for one in kernels)

def list_operations(self, stage, optimiser, steps):
    model = Objective(stage)
    model.compile(optimiser)
    optimiser.build(model.trainable_variables)
    step = tf.function(model.train_step, autograph=False)
    graph = step.get_concrete_function((tf.zeros(stage.batch_size, "int32"),)).graph
    inner = [operation for function in graph._functions.values() for operation in function.graph.get_operations()]
    operations = graph.get_operations() + inner
    lacking = sorted({operation.type for operation in operations if not has_gpu_kernel(operation)})
    print(json.dumps([stage.name, lacking, any(operation.type == "ResourceGather" for operation in operations)]))

Descent.run = list_operations
run_here(json.loads(sys.argv[1]))
"""


@pytest.mark.slow
def test_a_spinning_ball_in_a_room_is_drawn_with_its_shadow_and_measured_in_metres():
    data = make_dataset("room.h5", "thrown_ball", "style=room", "experiment.train=9", "experiment.test=1")
    run_quickly("paig", data, "run", "model.autoencoder_steps=null", "model.joint_steps=20")
    scores = medians("run")
    assert scores["psnr_object"] > 25 and scores["position_error"] < 1 and scores["gravity_error"] < 0.04
    with Path("run/checkpoint/curves.csv").open() as file:
        curves = list(csv.DictReader(file))
    assert [row["step"] for row in curves] == ["10", "20"] and float(curves[-1]["gravity"]) > 0
    assert float(curves[-1]["prediction_loss"]) > 0 and Path("run/checkpoint/curves.png").exists()


@pytest.mark.slow
def test_every_operation_of_training_has_a_gpu_kernel():
    room = make_dataset("room.h5", "pendulum", "style=room", "experiment.train=9", "experiment.test=1")
    plain = make_dataset("plain.h5", "pendulum", "experiment.test=1")
    jobs = [
        (["model=paig", "model.spin=false"], str(room), "ours"),
        (["model=paig_paper", *QUICK["paig_paper"]], str(plain), "published"),
    ]
    listed = [json.loads(line) for line in python("-c", LIST_OPERATIONS, json.dumps(jobs)).stdout.splitlines()]
    assert listed == [["autoencoder", [], True], ["joint", [], True], ["joint", [], True]]


CAMERA = Camera((32, 10), 1000)
RADIUS = 6.0


def painted_video(across, turns, paint):
    """The pixel lists of a grey ball that moves to `across` (T,) and has `turns` (T, 3), and the ball."""
    centres, grid = np.c_[across, 0 * across + 10], np.stack(np.meshgrid(np.arange(64), np.arange(20)), -1) + 0.5
    disc = (grid - centres[:, None, None]) / RADIUS
    normals = sphere_points(np, disc) @ rotation(np, turns)[:, None]
    frames = np.rint(255 * (0.5 + 0.25 * paint(normals)))[..., None].repeat(3, axis=-1)
    pixels = list_pixels(np.linalg.norm(disc, axis=-1) < 0.85, np.zeros((20, 64, 3)), frames)
    ball = Ball(centres, 0 * across + RADIUS, 0 * across, np.arange(len(across)), np.eye(3))
    return pixels, ball


def surface_of(video, frames):
    pixels, ball = video[0][:frames], Ball(*(part[:frames] for part in video[1][:4]), np.eye(3))
    return unexplained_surface(pixels, np.full_like(pixels[..., COLOUR], 0.5), pixels[..., COUNTS] > 0, ball, CAMERA)


def share_missed(paint, video, first):
    """How much of the ball's pattern the paint fails to foretell, from frame `first` on."""
    pixels, ball = video
    later = (pixels[..., COUNTS] > 0) & (ball.numbers >= first)[:, None]
    shown = (pixels[later][:, COLOUR] - 0.5) / brightness(np, np.full(3, 0.5))
    return np.abs(paint.pattern(pixels, later, ball) - shown).mean() / np.abs(shown).mean()


def stripes(normals):
    return np.sin(3 * normals[..., 0] + 1) * np.cos(2 * normals[..., 1] + 3 * normals[..., 2] ** 3)


def spinning_video(speed, start, paint=stripes):
    frames = np.arange(30.0)
    return painted_video(12 + frames, np.outer(start + speed * frames, [0, 1, 0]), paint)


def test_the_paint_of_a_rolling_ball_is_foretold_after_it_turns_back():
    across = 12 + 2.0 * np.minimum(np.arange(30), 30 - np.arange(30) / 2)
    video = painted_video(across, np.outer(across / RADIUS, [0, 0, 1]), stripes)
    assert share_missed(fit_paint(surface_of(video, 22)), video, 22) < 0.3


def test_a_side_that_a_video_has_not_shown_is_known_from_other_videos():
    known = learn_paint([surface_of(spinning_video(*each), 20) for each in [(0.3, 0), (-0.2, 2), (0.15, 4)]])
    video = spinning_video(0.13, 1)
    assert share_missed(fit_paint(surface_of(video, 10), known), video, 24) < 0.3
    assert share_missed(fit_paint(surface_of(video, 10)), video, 24) > 0.6


def test_a_ball_with_another_paint_keeps_its_own():
    known = learn_paint([surface_of(spinning_video(speed, 0), 20) for speed in (0.3, -0.2)])
    video = spinning_video(0.3, 0, lambda normals: np.sin(7 * normals[..., 1] + 4 * normals[..., 0]))
    assert share_missed(fit_paint(surface_of(video, 22), known), video, 22) < 0.4


@pytest.mark.slow
def test_a_checkpoint_of_format_2_keeps_its_growth():
    sizes = ["experiment.size=80", "experiment.train=2", "experiment.test=1"]
    room = make_dataset("room.h5", "pendulum", "style=room", *sizes)
    _, before = run_all("paig", (room, "run", "model.autoencoder_steps=null"), (room, "reloaded", "checkpoint=run"))
    with np.load("run/checkpoint/paig.npz") as file:
        stored = dict(file)
    assert stored["decoder/growth"].any()
    np.savez("run/checkpoint/paig.npz", **stored | {"format": 2, "decoder/growth": 4 * stored["decoder/growth"]})
    np.testing.assert_equal(run_quickly("paig", room, "again", "checkpoint=run"), before)
