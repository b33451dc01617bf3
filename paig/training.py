"""PAIG's schedule. Ours searches for the physics and then learns to draw. The published one learns all at once."""

from dataclasses import replace
from functools import partial

import numpy as np

from harness.fitting.setup import refit_setup
from harness.model import Observations
from harness.vision.drawing import readings
from paig import losses
from paig.alignment import aligned_poses
from paig.autoencoder import Autoencoder, as_tracks, generated_decoder, new_encoder, read
from paig.decoder import Decoder
from paig.descent import Descent, Stage, adam, rmsprop
from paig.examples import Examples, batch_size, look_and_search
from paig.imitation import imitating_decoder
from paig.looks import learn_paints
from paig.prediction import Trained
from paig.rollout_training import train_rollout
from paig.settings import Settings

PATH_WEIGHT = 10.0
"""What a squared pixel between a reading and its path costs: about as much as drawing a small ball that far off."""


def train(observations: Observations, settings: Settings, descent: Descent) -> Trained:
    examples = look_and_search(observations, settings) if settings.looks_first else None
    network, optimiser = _new_network(observations, examples, settings), rmsprop if settings.rmsprop else adam
    if examples and (steps := settings.autoencoder_steps):
        stage = _autoencoder_stage(network, examples, settings.batch_pixels)
        descent.run(stage, optimiser(settings.learning_rate, steps), steps)
    if examples is None or settings.learned_velocity:
        rollout = train_rollout(network, observations, examples, settings, descent)
        return Trained(observations.system, settings, network, rollout)

    examples = _refitted(network, examples)
    if settings.spin and isinstance(network.decoder, Decoder) and network.decoder.layout.balls:
        sightings = learn_paints(network.decoder, examples.sightings, examples.paths(), observations.camera)
        examples = replace(examples, sightings=sightings)
    if steps := settings.joint_steps:
        descent.run(
            _joint_stage(network, examples, settings.batch_pixels), optimiser(settings.joint_rate, steps), steps
        )
        examples = _refitted(network, examples)
    assert examples.setup is not None, "The settings allow no schedule with neither a search nor a rollout."
    return Trained(observations.system, settings, network, examples.setup)


def _new_network(observations: Observations, examples: Examples | None, settings: Settings) -> Autoencoder:
    system, size = observations.system, observations.frames.shape[2:4]
    start = examples.start if examples else None
    encoder = new_encoder(system, size, start, settings)
    if examples is None or settings.generated_templates:
        return Autoencoder(encoder, generated_decoder(system, size, settings), start, size)
    return Autoencoder(encoder, imitating_decoder(examples, settings), start, size)


def _autoencoder_stage(network: Autoencoder, examples: Examples, batch_pixels: int) -> Stage:
    """Learn to draw single frames again from their readings."""
    rows = examples.frame_rows(network, examples.poses(examples.located))
    loss, weights = partial(losses.autoencoder, network), {"reconstruction": 1.0, "path": PATH_WEIGHT}
    return Stage("autoencoder", rows, batch_size(rows, batch_pixels), network.layers, loss, weights)


def _joint_stage(network: Autoencoder, examples: Examples, batch_pixels: int) -> Stage:
    """Learn to draw the frames from the equation's paths, and to read those paths from the frames."""
    rows = examples.frame_rows(network, examples.paths())
    loss, weights = partial(losses.along_paths, network), {"prediction": 1.0, "path": PATH_WEIGHT}
    constants = partial(_median_parameters, examples)
    return Stage("joint", rows, batch_size(rows, batch_pixels), network.layers, loss, weights, constants)


def _median_parameters(examples: Examples) -> dict[str, float]:
    if examples.setup is None:
        return {}
    system = examples.setup.system
    return {name: float(np.nanmedian(values)) for name, values in system.report(system.unpack(examples.scenes)).items()}


def _refitted(network: Autoencoder, examples: Examples) -> Examples:
    """Fit the setup again, to the encoded tracks and to those that aligning the drawing gives. Keep the better fit."""
    if examples.setup is None or examples.scenes is None:
        return examples
    candidates, decoder = [read(network.encoder, examples.sightings)], network.decoder
    if isinstance(decoder, Decoder):
        decoder.bodies.recentre()
        candidates.append(readings(np, aligned_poses(decoder, examples.sightings, examples.poses(candidates[0]))))
    best, least = examples, np.inf
    for tracks in (as_tracks(examples.observations, each, examples.start, len(each)) for each in candidates):
        if found := refit_setup(examples.setup, examples.scenes, tracks):
            setup, scenes = found
            fitted = np.isfinite(scenes[:, 0])
            misfit = np.median(tracks[fitted].cost(setup.system.simulate(scenes[fitted], tracks.times[fitted])))
            if misfit < least:
                best, least = replace(examples, setup=setup, scenes=scenes), misfit
    return best
