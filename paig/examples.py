"""The training videos after a first look at them, and the arrays that training draws its batches from."""

from dataclasses import dataclass

import numpy as np

from harness.errors import Failure
from harness.fitting.setup import Setup, find_setup
from harness.model import Observations
from harness.physics.recipes import Stepped
from harness.vision.stabilise import steady
from paig.autoencoder import Autoencoder, as_tracks, sight_videos, with_turns
from paig.decoder import drawable
from paig.pixels import stacked
from paig.settings import Settings
from paig.sighting import Sighting
from paig.start import Start, find_start

START_VIDEOS = 32
LARGEST_BATCH = 48
"""Frames. With small objects, `batch_pixels` would allow more, but they would teach nothing more."""
FEWEST_BATCHES = 3
"""Into which the rows fall. The few frames of a single recording need not all be drawn at every step."""

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Examples:
    """N videos with the `located` readings (N, T, K, R) of their objects.

    After a search they also have a `setup` and `scenes` (N, P). The scene of a video that does not fit is NaN.
    """

    observations: Observations
    start: Start
    sightings: list[Sighting]
    located: np.ndarray
    setup: Setup | None = None
    scenes: np.ndarray | None = None

    def paths(self) -> np.ndarray:
        """The poses (N, T, K, ·) that the scenes give, or the located ones if there was no search."""
        if self.setup is None or self.scenes is None:
            return with_turns(self.located, 0.0)
        return self.setup.system.simulate(self.scenes, self.observations.times)

    def poses(self, readings: np.ndarray) -> np.ndarray:
        """Readings (N, T, K, R) with the paths' turns. A video that does not fit may be mistracked, and gets NaN."""
        paths = self.paths()
        return np.where(np.isfinite(paths[..., :1]), with_turns(readings, paths[..., 2]), np.nan)

    def video_rows(self, network: Autoencoder, poses: np.ndarray) -> Arrays:
        """What the network needs (N, T, ...) of the videos, if their objects are near poses (N, T, K, ·)."""
        pairs = zip(self.sightings, poses, strict=True)
        each = [network.encoder.inputs(sighting) | network.decoder.inputs(sighting, path) for sighting, path in pairs]
        rows = {name: stacked([video[name] for video in each]) for name in each[0]}
        return rows | {"seen": np.isfinite(self.located[..., 0])}

    def frame_rows(self, network: Autoencoder, poses: np.ndarray) -> Arrays:
        """As `video_rows`, but with a row for each frame in which all the objects have a pose."""
        known = np.isfinite(poses).all(axis=(2, 3))
        rows = self.video_rows(network, poses) | {"poses": drawable(poses)}
        return {name: array[known] for name, array in rows.items()}


def batch_size(rows: Arrays, batch_pixels: int) -> int:
    """How many of the rows hold `batch_pixels` pixels to draw."""
    drawn = ["near", "far"] if "near" in rows else ["frames"]
    pixels = sum(rows[name][0, ..., 0].size for name in drawn)
    return max(1, min(batch_pixels // pixels, LARGEST_BATCH, len(rows[drawn[0]]) // FEWEST_BATCHES))


def look_and_search(observations: Observations, settings: Settings) -> Examples:
    """Locate the objects in every video and, if the settings ask for it, search for the physics."""
    system, some = observations.system, observations.frames[:START_VIDEOS]
    if settings.steady:
        some = steady(some, may_shake=observations.may_shake)[0]
    start = find_start(some, system, settings.own_scenes)
    if start is None:
        raise Failure("PAIG has nothing to learn: nothing moves in the observed frames.")
    sightings = sight_videos(observations.frames, system, start, settings, observations.may_shake)
    located = np.array([sighting.readings(bool(system.cue)) for sighting in sightings])
    if not np.isfinite(located).all(axis=(2, 3)).any():
        raise Failure("PAIG has nothing to learn: no frame shows all the objects.")
    if settings.lstm or not settings.search:
        return Examples(observations, start, sightings, located)
    # A rollout runs the plain equation, and a recipe's Euler steps have no form with a camera.
    square_on = not settings.perspective or settings.learned_velocity or isinstance(system, Stepped)
    tracks = as_tracks(observations, located, start, len(observations))
    camera, recorded = None if square_on else observations.camera, observations.filmed_with is not None
    found = find_setup(system, tracks, camera, observations.real_camera, recorded)
    if found is None:
        raise Failure("PAIG has nothing to learn: no video shows the objects in enough observed frames.")
    return Examples(observations, start, sightings, located, *found)
