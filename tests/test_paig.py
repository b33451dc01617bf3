"""PAIG on a room, and its training graphs. It runs in a child process, since this one loads torch."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from harness.physics.camera import Camera
from paig.paint import Ball, fit_paint
from tests.helpers import QUICK, make_dataset, medians, python, run_quickly

LIST_OPERATIONS = """
import json, sys
import paig, tensorflow as tf
from tensorflow.python.framework.kernels import get_registered_kernels_for_op
from paig.descent import Descent, Objective
from harness.physics.camera import Camera
from paig.paint import Ball, fit_paint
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
    operations = graph.get_operations()
    lacking = sorted({operation.type for operation in operations if not has_gpu_kernel(operation)})
    print(json.dumps([stage.name, lacking, any(operation.type == "ResourceGather" for operation in operations)]))

Descent.run = list_operations
run_here(json.loads(sys.argv[1]))
"""


@pytest.mark.slow
def test_a_spinning_ball_in_a_room_is_drawn_with_its_shadow_and_measured_in_metres():
    data = make_dataset("room.h5", "thrown_ball", "style=room", "experiment.train=5", "experiment.test=1")
    run_quickly("paig", data, "run", "model.autoencoder_steps=null", "model.joint_steps=20")
    scores = medians("run")
    assert scores["psnr_object"] > 25 and scores["position_error"] < 1 and scores["gravity_error"] < 0.04
    with Path("run/checkpoint/curves.csv").open() as file:
        curves = list(csv.DictReader(file))
    assert [row["step"] for row in curves] == ["10", "20"] and float(curves[-1]["gravity"]) > 0
    assert float(curves[-1]["prediction_loss"]) > 0 and Path("run/checkpoint/curves.png").exists()


@pytest.mark.slow
def test_every_operation_of_training_has_a_gpu_kernel():
    room = make_dataset("room.h5", "pendulum", "style=room", "experiment.test=1")
    plain = make_dataset("plain.h5", "pendulum", "experiment.test=1")
    jobs = [
        (["model=paig", "model.spin=false"], str(room), "ours"),
        (["model=paig_paper", *QUICK["paig_paper"]], str(plain), "published"),
    ]
    listed = [json.loads(line) for line in python("-c", LIST_OPERATIONS, json.dumps(jobs)).stdout.splitlines()]
    assert listed == [["autoencoder", [], True], ["joint", [], True], ["joint", [], True]]


def test_the_paint_of_a_rolling_ball_is_foretold_after_it_turns_back():
    across = 12 + 2.0 * np.minimum(np.arange(30), 30 - np.arange(30) / 2)
    centres, grid = np.c_[across, np.full(30, 10.0)], np.stack(np.meshgrid(np.arange(64), np.arange(20)), -1) + 0.5
    offsets = (grid - centres[:, None, None]) @ [1, 1j]
    inside = (np.abs(offsets) < 6)[..., None]
    plain = np.where(inside, 0.5, np.full(3, 0.2))
    stripes = (offsets * np.exp(-1j * across / 6)[:, None, None]).real
    frames = plain + inside * 0.3 * np.sin(stripes / 2)[..., None]
    ball = Ball(centres, np.full(30, 6.0), np.zeros(30), np.arange(30), Camera((32, 10), 1000))
    observed = Ball(*(part[:22] for part in ball[:4]), ball.camera)
    painted = plain.copy()
    fit_paint(frames[:22], plain[:22], observed).add_to(painted, ball)
    assert np.abs(painted - frames)[22:].mean() < 0.4 * np.abs(plain - frames)[22:].mean()
