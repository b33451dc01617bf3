"""A trained PAIG as one file of plain arrays. An array's name is `part/name`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from harness.fitting.setup import Setup
from harness.physics import get_system
from harness.physics.recipes import as_recipe
from harness.physics.strays import system_with_strays
from harness.physics.system import System
from paig.autoencoder import Autoencoder, generated_decoder, new_encoder
from paig.bodies import GROWTH_PACE, Layout
from paig.decoder import Decoder
from paig.format_1 import upgraded_arrays
from paig.prediction import Trained
from paig.rollout import Rollout, RolloutStart, new_rollout
from paig.settings import Settings
from paig.start import Start

FORMAT = 3
FORMAT_2_GROWTH_PACE = 2.0
"""A weight is stored in units of its pace, and that of the growth has changed since."""


def _weights(trained: Trained) -> dict[str, keras.Variable]:
    """Our decoder's weights by their names, and all others by their numbers."""
    layers = {"encoder": trained.network.encoder, "decoder": trained.network.decoder}
    if isinstance(trained.physics, Rollout):
        layers["rollout"] = trained.physics
    return {
        f"{part}/{weight.name if isinstance(layer, Decoder) else number}": weight
        for part, layer in layers.items()
        for number, weight in enumerate(layer.weights)
    }


def save_trained(trained: Trained, path: Path) -> None:
    network, physics = trained.network, trained.physics
    parts: dict[str, dict[str, Any]] = {"start": asdict(network.start) if network.start else {}}
    if isinstance(network.decoder, Decoder):
        parts["layout"] = network.decoder.layout._asdict()
    if isinstance(physics, Setup):
        parts["setup"] = vars(physics) | {"system": physics.system.names}
    else:
        parts["rollout_start"] = physics.start._asdict()
    arrays = {f"{part}/{name}": value for part, values in parts.items() for name, value in values.items()}
    arrays |= {name: ops.convert_to_numpy(weight) for name, weight in _weights(trained).items()}
    np.savez(path, format=FORMAT, system=trained.system.name, size=network.size, **arrays)


def load_trained(path: Path, settings: Settings) -> Trained:
    with np.load(path) as file:
        arrays = dict(file)
    is_old = "format" not in arrays
    if is_old:
        arrays = upgraded_arrays(arrays, settings)
    elif arrays["format"] == 2 and "decoder/growth" in arrays:
        arrays["decoder/growth"] *= FORMAT_2_GROWTH_PACE / GROWTH_PACE

    height, width = arrays["size"].tolist()
    system = get_system(str(arrays["system"])).framed(width, height)
    system = as_recipe(system, settings.euler_steps, settings.impacts_as_force)
    network = _network(arrays, system, (height, width), settings)
    trained = Trained(system, settings, network, _physics(arrays, system, (height, width), settings))
    for name, weight in _weights(trained).items():
        # Format 1 had no shadows, rods, blur or perspective, whose weights stay at 0.
        if name in arrays or not is_old:
            weight.assign(arrays[name])
    return trained


def _part(arrays: dict[str, np.ndarray], part: str) -> dict[str, Any]:
    """The values of one part by their names, with single numbers as plain ones."""
    found = {name.partition("/")[2]: array for name, array in arrays.items() if name.startswith(f"{part}/")}
    return {name: array if array.ndim else array.item() for name, array in found.items()}


def _network(arrays: dict[str, np.ndarray], system: System, size: tuple[int, int], settings: Settings) -> Autoencoder:
    start = Start(**_part(arrays, "start")) if settings.looks_first else None
    encoder = new_encoder(system, size, start, settings)
    if start is None or settings.generated_templates:
        return Autoencoder(encoder, generated_decoder(system, size, settings), start, size)
    decoder = Decoder(start, system, Layout(**_part(arrays, "layout")), settings)
    return Autoencoder(encoder, decoder, start, size)


def _physics(
    arrays: dict[str, np.ndarray], system: System, size: tuple[int, int], settings: Settings
) -> Setup | Rollout:
    if settings.learned_velocity:
        return new_rollout(system, size, RolloutStart(**_part(arrays, "rollout_start")), settings)
    setup = _part(arrays, "setup")
    mean_scene = dict(zip(setup.pop("system"), setup["mean"], strict=True))
    return Setup(system_with_strays(system, mean_scene), **setup)
