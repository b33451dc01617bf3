"""An encoder and a decoder together, applied to NumPy videos."""

from dataclasses import dataclass

import numpy as np
from keras import Layer

from harness.fitting.least_squares import Tracks
from harness.model import Observations
from harness.physics.system import System
from harness.support.threads import in_threads
from harness.vision.stabilise import steady
from paig.decoder import Decoder
from paig.devices import evaluate, fast_precision
from paig.encoder import Encoder
from paig.published import DenseEncoder, GeneratedDecoder
from paig.settings import Settings
from paig.sighting import Sighting, sight
from paig.start import Start

OUTLIER_RADII = 0.2
"""The error of a position, in the object's radii, past which it counts less and less in the search."""


def new_encoder(
    system: System, size: tuple[int, int], start: Start | None, settings: Settings
) -> Encoder | DenseEncoder:
    precision = fast_precision() if settings.half_precision else "float32"
    if start is not None and not settings.dense_encoder:
        return Encoder(start, bool(system.cue), settings.channels, precision)
    angle = system.angular and not settings.staged and not settings.lstm
    return DenseEncoder(system, size, settings.channels, precision, angle)


def generated_decoder(system: System, size: tuple[int, int], settings: Settings) -> GeneratedDecoder:
    return GeneratedDecoder(system, size, settings.generated_scale, turns=system.rotates and not settings.lstm)


def sight_videos(
    videos: np.ndarray, system: System, start: Start, settings: Settings, may_shake: bool = True
) -> list[Sighting]:
    """A first look at each of the videos (N, T, H, W, 3)."""
    if settings.steady:
        videos = steady(videos, reference=255 * start.plate, may_shake=may_shake)[0]
    return list(in_threads(lambda frames: sight(frames, system, start, settings.own_scenes), videos))


def read(encoder: Encoder | DenseEncoder, sightings: list[Sighting]) -> np.ndarray:
    """The encoder's readings (N, T, K, R), NaN where an object is not seen."""
    each = [encoder.inputs(sighting) for sighting in sightings]
    found = evaluate(encoder, {name: np.concatenate([video[name] for video in each]) for name in each[0]})
    found = found.reshape(len(sightings), -1, *found.shape[1:]).astype(float)
    return np.where(np.isfinite([sighting.positions[..., :1] for sighting in sightings]), found, np.nan)


def as_tracks(
    observations: Observations, readings: np.ndarray, start: Start, training_videos: int, aligned: bool = False
) -> Tracks:
    """Readings (N, T, K, R) as tracks. Those that are `aligned` with the drawing are free of the lighting's error."""
    # All videos of a recording share its lens, so the training videos and one more may count that error only once.
    recording_error = observations.recording_error * np.sqrt(training_videos + 1)
    lasting_error = recording_error if aligned else max(recording_error, observations.lasting_error)
    return Tracks(observations.times, readings, max(1.0, OUTLIER_RADII * start.radius), lasting_error)


def with_turns(readings: np.ndarray, turns: np.ndarray | float) -> np.ndarray:
    """Poses (..., R + 1) from readings (..., R) and turns (...). A turn that is not known is 0."""
    return np.insert(readings, 2, np.nan_to_num(turns), axis=-1)


@dataclass(frozen=True)
class Autoencoder:
    """The published recipe has no `start`, since it looks for nothing in a video before it trains."""

    encoder: Encoder | DenseEncoder
    decoder: Decoder | GeneratedDecoder
    start: Start | None
    size: tuple[int, int]

    @property
    def layers(self) -> list[Layer]:
        return [self.encoder, self.decoder]
