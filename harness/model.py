"""The contract between the harness and a model: what a model receives, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from harness.physics.camera import Camera
from harness.physics.recipes import Stepped
from harness.physics.scale import reported_parameters
from harness.physics.system import System
from harness.support.snapshots import Snapshots
from harness.vision.locate import locate_objects as locate_objects  # Models outside this project import it here.

LIGHTING_ERROR, RECORDING_ERROR = 0.1, 0.3
"""Pixels. Shading and shadows shift an object's centre by the first. A real lens and shutter make it the second."""

Painter = Callable[[np.ndarray], np.ndarray]
"""Draws poses (T, K, ·) of one video as uint8 frames (T, H, W, 3)."""


@dataclass(frozen=True)
class Problem:
    """What a model is told before it agrees to run."""

    system: System
    height: int
    width: int
    observed_frames: int


@dataclass(frozen=True)
class Observations:
    """The observed part of N videos.

    `frames` is uint8 (N, T, H, W, 3). `times` (N, T) are seconds from each video's first frame.
    `masks` (N, T, H, W) is 0 for background and k for object k, or None for a model that uses none.
    `rulers` (N, 5) holds x1, y1, x2, y2 in pixels, and the metres between those two points of the plane of motion.
    With rulers, the lengths in predicted parameters are in metres. Without them, they are in pixels.
    `filmed_with` is what a converted recording says of its camera, in the pixels of these frames.
    """

    system: System
    frames: np.ndarray
    times: np.ndarray
    masks: np.ndarray | None = None
    rulers: np.ndarray | None = None
    filmed_with: Camera | None = None

    @property
    def camera(self) -> Camera:
        """What to expect of the camera. A crop's axis need not pass through its middle."""
        return self.filmed_with or Camera.usual(*self.frames.shape[3:1:-1])

    @property
    def real_camera(self) -> bool:
        """Whether the videos are known to show a world of three dimensions, so that perspective is to be expected."""
        return self.filmed_with is not None or self.rulers is not None

    @property
    def may_shake(self) -> bool:
        """A converted recording was steadied by its whole picture. In its crop, the object could pass for the scene."""
        return self.filmed_with is None

    @property
    def lasting_error(self) -> float:
        """How many pixels a track may stray slowly from the true path, for `Tracks.lasting_error`."""
        return self.recording_error or LIGHTING_ERROR * self.real_camera

    @property
    def recording_error(self) -> float:
        """The same for a track that comes from a drawing, which accounts for the lighting but not for a real lens."""
        return RECORDING_ERROR if self.filmed_with else 0.0

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: slice | np.ndarray) -> Observations:
        masks = None if self.masks is None else self.masks[rows]
        rulers = None if self.rulers is None else self.rulers[rows]
        return replace(self, frames=self.frames[rows], times=self.times[rows], masks=masks, rulers=rulers)


@dataclass(frozen=True)
class Prediction:
    """What a model says about N videos at T later times. It may leave out any part, and NaN marks a failed video."""

    frames: np.ndarray | None = None
    """uint8 (N, T, H, W, 3)."""
    positions: np.ndarray | None = None
    """(N, T, K, 2), in pixels."""
    parameters: dict[str, np.ndarray] = field(default_factory=dict)
    """(N,) for each parameter that the system reports."""
    scenes: dict[str, np.ndarray] = field(default_factory=dict)
    """(N,) for every quantity of the system, so that `System.poses` can simulate the videos again."""
    stderr: dict[str, np.ndarray] = field(default_factory=dict)
    """The standard errors (N,) of the parameters, in their units."""
    fitted_positions: np.ndarray | None = None
    """Where the fit puts the objects in the observed frames, (N, observed, K, 2). The harness measures its misfit."""

    @classmethod
    def of_scenes(
        cls,
        system: System,
        scenes: np.ndarray,
        observations: Observations,
        times: np.ndarray,
        render: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> Prediction:
        """The prediction that packed scenes (N, P) make at `times`. `render` draws its poses (N, T, K, ·)."""
        all_times = np.hstack([observations.times, times])
        fitted, later = np.split(system.simulate(scenes, all_times), [observations.times.shape[1]], axis=1)
        return cls(
            frames=render(later) if render else None,
            positions=later[..., :2],
            parameters=reported_parameters(system, scenes, all_times, observations.rulers),
            # Only the recipe's own Euler steps turn such scenes into these poses, so they would mislead a reader.
            scenes={} if isinstance(system, Stepped) else system.unpack(scenes),
            fitted_positions=fitted[..., :2],
        )


class Model(ABC):
    """The harness builds a model from its config's `_target_`, with the config's other keys as `settings`.

    Only `fit` and `load` change a model. Every other method depends on its arguments and on what those two learned.
    """

    uses_masks = False
    fewest_frames = 2
    """The fewest observed frames that the model can work with."""
    training_videos = 0
    """The most videos of `train` that it wants, or True for all. With none, it is fitted to the test observations."""
    training_batch = 0
    """How many training videos `fit_batches` gets at a time. With 0 it gets one batch, of at most 1 GiB."""
    validation_videos = 0
    """The most videos of `valid` that `fit_batches` wants."""
    whole_videos = False
    """Whether it wants its training and validation videos uncut. Test videos are always cut to the observed frames."""

    def __init__(self, seed: int = 0, device: str = "auto", **settings: Any) -> None:
        self.seed = seed
        self.device = "cpu"
        """Where the model really runs: `cpu` or `cuda`."""
        self.snapshots = Snapshots()
        """Where a long `fit` keeps its progress, and finds it again after an interruption."""

    def supports(self, problem: Problem) -> bool | str:
        """True, or the reason why not."""
        if problem.observed_frames < self.fewest_frames:
            return f"it needs at least {self.fewest_frames} observed frames"
        return True

    def fit(self, observations: Observations) -> None:  # noqa: B027
        """Learn from the observations. A model that learns nothing keeps this, `save` and `load`."""

    def fit_batches(self, batches: Sequence[Observations], validation: Observations | None) -> None:
        """What the harness calls to train. A model that asks for batches or for validation videos overrides this.

        Each batch is read from the file when it is indexed. `validation` is None if the dataset has no such videos.
        """
        self.fit(batches[0])

    def save(self, folder: Path) -> None:  # noqa: B027
        """Write what `fit` learned into an existing folder, as plain arrays and text."""

    def load(self, folder: Path) -> None:  # noqa: B027
        """Read what `save` wrote."""

    @abstractmethod
    def predict(self, observations: Observations, times: np.ndarray) -> Prediction:
        """Continue each video to `times` (N, T), on the clock of `observations.times`."""

    def refine(self, observations: Observations, scenes: np.ndarray) -> np.ndarray:
        """Optional: packed scenes (N, P), improved on the pixels. `measure` ends with this."""
        raise NotImplementedError

    def render(self, states: np.ndarray) -> np.ndarray:
        """Optional: uint8 frames (N, T, H, W, 3) of any poses (N, T, K, ·), as `fit` or `load` learned to draw them.

        A model that fits each video alone draws row n in its video n. One that learns a setup draws every row in it.
        """
        raise NotImplementedError

    def painter(self, observations: Observations, times: np.ndarray, video: int) -> Painter:
        """Optional: what draws poses in one of the videos that were continued to `times`.

        A model overrides this if it takes a video's looks from the observations, or can leave the other videos out.
        """
        if type(self).render is Model.render:
            raise NotImplementedError
        return lambda poses: self.render(np.repeat(poses[None], len(observations), axis=0))[video]

    def encode(self, frames: np.ndarray) -> np.ndarray:
        """Optional: the latent state (N, T, D) of frames (N, T, H, W, 3): each object's x, y and any prominence."""
        raise NotImplementedError

    def features(self, frames: np.ndarray) -> np.ndarray:
        """Optional: the encoder's inner feature maps (N, T, C, h, w)."""
        raise NotImplementedError
