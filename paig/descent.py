"""Gradient descent in stages. It records learning curves, and goes on from a snapshot after an interruption."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
from keras import ops

from harness.errors import Failure
from harness.support.progress import progress
from harness.support.snapshots import Snapshots
from paig.devices import Batch, DeviceData, Tensor, as_feed

LONGEST_RUN = 50
"""The most steps that the device takes between two reports. A report is one point of the learning curves."""


@dataclass(frozen=True)
class Stage:
    """One stage of training, which fits `layers` to random batches of `batch_size` rows of `data`.

    `losses` gives named losses (B,) of a batch. The stage minimises their sum, each times its entry in `weights`.
    `constants` gives the physical constants as they stand, for the learning curves.
    """

    name: str
    data: dict[str, np.ndarray]
    batch_size: int
    layers: list[keras.Layer]
    losses: Callable[[Batch], dict[str, Tensor]]
    weights: dict[str, float]
    constants: Callable[[], dict[str, float]] = dict


class Objective(keras.Model):
    """A stage as a Keras model. Its input is the row numbers of a batch, and its output is their loss."""

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.stage, self.data, self.parts = stage, DeviceData(stage.data), list(stage.layers)
        self.means = [keras.metrics.Mean(name) for name in stage.weights]
        self.built = True

    def call(self, rows: Tensor) -> dict[str, Tensor]:
        return self.stage.losses(self.data(ops.reshape(rows, (self.stage.batch_size,))))

    def compute_loss(self, x: Any = None, y: Any = None, y_pred: Any = None, *_: Any, **__: Any) -> Tensor:
        for mean in self.means:
            mean.update_state(y_pred[mean.name])
        return sum(weight * ops.mean(y_pred[name]) for name, weight in self.stage.weights.items())


def adam(rate: float, steps: int) -> keras.Optimizer:
    """Adam at a rate that falls to 0."""
    warmup = steps // 20
    schedule = keras.optimizers.schedules.CosineDecay(0.0, steps - warmup, warmup_target=rate, warmup_steps=warmup)
    return keras.optimizers.Adam(schedule, beta_2=0.98, epsilon=1e-4)


def rmsprop(rate: float, steps: int) -> keras.Optimizer:
    """RMSProp as published: gradients clipped to ±1, and the rate divided by 5 at three quarters of the steps."""
    schedule = keras.optimizers.schedules.PiecewiseConstantDecay([3 * steps // 4], [rate, rate / 5])
    return keras.optimizers.RMSprop(schedule, clipvalue=1.0)


class Descent:
    """Runs stages. A step's batch depends only on its number, so an interrupted training ends as an unbroken one does.

    `curves` holds a row for each report: the stage, the step, the mean losses since the last one, and the constants.
    """

    def __init__(self, seed: int, snapshots: Snapshots) -> None:
        self.seed, self.snapshots = seed, snapshots
        self.state: dict[str, Any] = snapshots.load("paig") or {}
        self.curves: list[dict[str, Any]] = json.loads(str(self.state.get("curves", "[]")))

    def run(self, stage: Stage, optimiser: keras.Optimizer, steps: int) -> None:
        model, run_length = Objective(stage), math.gcd(steps, LONGEST_RUN)
        # XLA is slower than a plain graph on a CPU. JAX always compiles.
        model.compile(optimiser, jit_compile=keras.backend.backend() == "jax", steps_per_execution=run_length)
        optimiser.build(model.trainable_variables)
        learned = model.trainable_variables + optimiser.variables
        variables = {f"{stage.name} {number}": variable for number, variable in enumerate(learned)}
        first = int(self.state.get(stage.name, 0))
        if first:
            for name, variable in variables.items():
                variable.assign(self.state[name])

        def state_after(step: int) -> dict[str, Any]:
            self.state |= {name: ops.convert_to_numpy(variable) for name, variable in variables.items()}
            self.state |= {stage.name: step, "curves": json.dumps(self.curves)}
            return self.state

        reports = iter(progress(range(first + run_length, steps + 1, run_length), f"PAIG {stage.name}"))

        def report(_: int, logs: dict[str, float]) -> None:
            step = next(reports)
            if not np.isfinite(logs["loss"]):
                raise Failure(f"PAIG diverged by step {step} of its {stage.name} stage. Try a lower learning rate.")
            losses = {f"{name}_loss": logs[name] for name in stage.weights}
            self.curves.append({"stage": stage.name, "step": step} | losses | stage.constants())
            self.snapshots.offer("paig", lambda: state_after(step))

        model.fit(
            as_feed(self._batches(stage, range(first, steps))),
            epochs=(steps - first) // run_length,
            steps_per_epoch=run_length,
            callbacks=[keras.callbacks.LambdaCallback(on_epoch_end=report)],
            shuffle=False,
            verbose=0,
        )
        next(reports, None)  # This closes the progress bar.
        state_after(steps)

    def _batches(self, stage: Stage, steps: range) -> Iterator[np.ndarray]:
        """The row numbers of the batch of each step."""
        rows = len(next(iter(stage.data.values())))
        for step in steps:
            random = np.random.default_rng([self.seed, len(stage.name), step])
            yield random.integers(rows, size=stage.batch_size, dtype=np.int32)
