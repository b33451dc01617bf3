"""A trained PAIG, and how it continues videos."""

from dataclasses import dataclass, replace

import numpy as np
from keras import ops

from harness.fitting.least_squares import Tracks
from harness.fitting.perspective import SceneFit
from harness.fitting.setup import Setup, fit_in_setup, search_alone
from harness.fitting.standard_errors import standard_errors
from harness.model import Observations, Prediction
from harness.physics.scale import reported_parameters
from harness.physics.system import System
from harness.vision.drawing import readings
from paig.autoencoder import Autoencoder, as_tracks, read, sight_videos, with_turns
from paig.decoder import Decoder
from paig.devices import evaluate
from paig.looks import Looks, align_videos
from paig.rollout import INPUT_FRAMES, EquationRollout, Rollout
from paig.settings import Settings
from paig.sighting import Sighting


@dataclass(frozen=True)
class Trained:
    """The `physics` is a setup whose scenes are fitted to each video, or a rollout that the network learned."""

    system: System
    settings: Settings
    network: Autoencoder
    physics: Setup | Rollout

    def _sightings(self, videos: np.ndarray) -> list[Sighting] | None:
        start = self.network.start
        return None if start is None else sight_videos(videos, self.system, start, self.settings)

    def encoder_inputs(self, videos: np.ndarray) -> list[dict[str, np.ndarray]]:
        sightings = self._sightings(videos)
        return list(map(self.network.encoder.inputs, sightings)) if sightings else [{"frames": one} for one in videos]

    def readings(self, videos: np.ndarray) -> np.ndarray:
        """The encoder's readings (N, T, K, R) of videos (N, T, H, W, 3), NaN where an object is not seen."""
        return self._read(videos, self._sightings(videos))

    def _read(self, videos: np.ndarray, sightings: list[Sighting] | None) -> np.ndarray:
        if sightings:
            return read(self.network.encoder, sightings)
        return np.array([evaluate(self.network.encoder, {"frames": frames}) for frames in videos], float)

    def _plain_looks(self, observations: Observations, sightings: list[Sighting] | None) -> list[Looks]:
        backgrounds = [one.background for one in sightings] if sightings else [None] * len(observations)
        return [Looks(self.network.decoder, background) for background in backgrounds]

    def looks_of(self, observations: Observations) -> list[Looks]:
        if isinstance(self.physics, Setup):
            return self._fit(self.physics, observations)[2]
        return self._plain_looks(observations, self._sightings(observations.frames))

    def predict(self, observations: Observations, times: np.ndarray) -> Prediction:
        if isinstance(self.physics, Rollout):
            return self._roll_on(self.physics, observations, times)
        fit, tracks, looks = self._fit(self.physics, observations)

        def render(poses: np.ndarray) -> np.ndarray:
            return np.array([one.draw(path, tracks.times.shape[1]) for one, path in zip(looks, poses, strict=True)])

        prediction = Prediction.of_scenes(self.physics.system, fit.scenes, observations, times, render)
        return replace(prediction, stderr=standard_errors(fit, tracks, observations.rulers))

    def _fit(self, setup: Setup, observations: Observations) -> tuple[SceneFit, Tracks, list[Looks]]:
        """Each video's scene, the track that it was fitted to, and the video's looks."""
        start, decoder = self.network.start, self.network.decoder
        assert start is not None, "A setup is only found after a first look at the videos."
        sightings = sight_videos(observations.frames, self.system, start, self.settings, observations.may_shake)
        encoded = as_tracks(observations, read(self.network.encoder, sightings), start, setup.videos)
        alone = search_alone(setup, self.system, encoded)
        fit = fit_in_setup(setup, alone, encoded)
        if not isinstance(decoder, Decoder):
            return fit, encoded, self._plain_looks(observations, sightings)

        paths = setup.system.simulate(fit.scenes, encoded.times)
        poses = with_turns(encoded.positions, paths[..., 2])
        poses, looks = align_videos(decoder, sightings, poses, observations.camera, self.settings.spin)
        aligned = as_tracks(observations, readings(np, poses), start, setup.videos, aligned=True)
        finer = fit_in_setup(setup, alone, aligned)
        # What the decoder cannot draw, such as fog, biases an alignment. The equation then fits that track worse.
        better = aligned.cost(setup.system.simulate(finer.scenes, aligned.times)) < encoded.cost(paths)
        scenes = np.where(better[:, None], finer.scenes, fit.scenes)
        positions = np.where(better[:, None, None, None], aligned.positions, encoded.positions)
        return replace(fit, scenes=scenes), replace(encoded, positions=positions), looks

    def _roll_on(self, rollout: Rollout, observations: Observations, times: np.ndarray) -> Prediction:
        sightings, observed = self._sightings(observations.frames), observations.times
        first = _gaps_filled(self._read(observations.frames, sightings))[:, :INPUT_FRAMES]
        clock = np.hstack([observed[:, INPUT_FRAMES:], times]) - observed[:, INPUT_FRAMES - 1, None]
        parts = rollout(first.astype(np.float32), clock.astype(np.float32))
        fitted, later = np.split(np.hstack([ops.convert_to_numpy(part) for part in parts]), [observed.shape[1]], axis=1)
        looks, parameters = self._plain_looks(observations, sightings), {}
        if isinstance(rollout, EquationRollout):
            scenes = np.tile(ops.convert_to_numpy(rollout.constants()).astype(float), (len(later), 1))
            parameters = reported_parameters(self.system, scenes, observed, observations.rulers)
        frames = np.array([one.draw(path) for one, path in zip(looks, later, strict=True)])
        return Prediction(frames, later[..., :2], parameters, fitted_positions=fitted[..., :2])


def _gaps_filled(tracks: np.ndarray) -> np.ndarray:
    """Readings (N, T, K, R) in which the nearest view of an object stands in where it is not seen."""
    frames = np.arange(tracks.shape[1])
    gaps = np.abs(frames - frames[:, None])[None, :, :, None] + np.where(np.isnan(tracks[..., 0]), np.inf, 0)[:, None]
    return np.take_along_axis(tracks, gaps.argmin(axis=2)[..., None], axis=1)
