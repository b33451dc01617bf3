"""PAIG's schedule: the autoencoder, a search for the constants, then everything together."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import keras
import numpy as np
from keras import ops

from harness.model import Observations, Refusal, progress
from harness.physics.integrate import substeps_needed
from harness.physics.lattice import ROUNDING_NOISE, lattice_phase
from harness.physics.least_squares import bounds
from harness.physics.population import Population, fit_population
from paig.autoencoder import Autoencoder
from paig.cells import Cell, StateEstimate
from paig.losses import Joint, Reconstruction
from paig.settings import Settings

Batch = dict[str, np.ndarray]
ENCODER_NOISE = 0.02
LATTICE_TOLERANCE = 0.1
IMITATED_FRAMES = 64


def descend(model: keras.Model, draw_batch: Callable[[], Batch], steps: int, rate: float, label: str) -> None:
    """Lower the mean of the model's output with Adam, at a rate that falls to 0."""
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, steps - steps // 20, warmup_target=rate, warmup_steps=steps // 20
    )
    optimiser = keras.optimizers.Adam(schedule, beta_2=0.98, epsilon=1e-4)
    # XLA is slower than a plain graph on a CPU; JAX always compiles.
    model.compile(optimiser, lambda _, losses: losses, jit_compile=keras.backend.backend() == "jax")

    def batches() -> Any:
        for _ in progress(range(steps + 2), label):
            batch = {name: array.astype(np.float32) for name, array in draw_batch().items()}
            yield batch, np.zeros(len(batch["frames"]), np.float32)

    model.fit(batches(), steps_per_epoch=steps, shuffle=False, verbose=0)


def train_autoencoder(
    network: Autoencoder, observations: Observations, settings: Settings, random: np.random.Generator
) -> None:
    """Learn to draw single frames again from their encoded positions."""
    tracks, clipping, masks = network.track(observations)
    network.phase = lattice_phase(tracks.positions, LATTICE_TOLERANCE)
    seen = np.argwhere(tracks.seen[..., 0])
    views = tuple(random.permutation(seen)[:IMITATED_FRAMES].T)
    network.decoder.imitate(observations.frames[views] / 255, masks[views], tracks.positions[views][:, 0])

    def draw_batch() -> Batch:
        rows = tuple(random.choice(seen, max(1, settings.batch_pixels // masks[0, 0].size)).T)
        frames = observations.frames[rows] / np.float32(255)
        return {"frames": frames, "clipping": clipping[rows], "track": tracks.positions[rows][:, 0]}

    model = Reconstruction(network.encoder, network.decoder)
    descend(model, draw_batch, settings.autoencoder_steps, settings.learning_rate, "PAIG autoencoder")


def train_jointly(
    network: Autoencoder, observations: Observations, settings: Settings, random: np.random.Generator
) -> Population:
    """Search for the constants on the encoded tracks, then train encoder, cell and decoder on the pixels."""
    system, on_lattice = observations.system, bool(np.isfinite(network.phase).all())
    tracks, clipping, masks = network.track(observations)
    found = fit_population(system, tracks, ROUNDING_NOISE if on_lattice else ENCODER_NOISE)
    if found is None:
        raise Refusal("PAIG has nothing to learn: no video shows the object in enough observed frames.")
    population, scenes = found
    rows = np.flatnonzero(np.isfinite(scenes).all(axis=1))
    scenes, tracks = scenes[rows], tracks[rows]
    estimate = StateEstimate(system, scenes, population.own, population.shared, tracks)
    cell = Cell(system, int(substeps_needed(system, system.unpack(scenes), tracks.times).max()))

    def draw_batch() -> Batch:
        picks = random.integers(len(rows), size=max(1, round(settings.batch_pixels / masks[0].size)))
        batch = {name: array[picks] for name, array in estimate.inputs.items()}
        frames = observations.frames[rows[picks]] / np.float32(255)
        return batch | {"frames": frames, "clipping": clipping[rows[picks]], "seen": tracks.seen[picks, :, 0]}

    model = Joint(network.encoder, cell, network.decoder, settings.reconstruction_weight, on_lattice)
    descend(model, draw_batch, settings.joint_steps, settings.learning_rate / 2, "PAIG joint training")
    learned = (scenes[0] + estimate.whitening @ ops.convert_to_numpy(cell.step)).clip(*bounds(system))
    return replace(population, constants=np.where(population.shared, learned, population.constants))
