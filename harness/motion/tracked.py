"""The tracks of a system's objects, and what can be cut from their clip."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from harness.motion.calibration import Calibration
from harness.motion.clip import StabilisedClip
from harness.motion.mask_sources import MaskSource
from harness.physics.camera import Pinhole
from harness.physics.system import System
from harness.vision.crop import Crop
from harness.vision.location import Location
from harness.vision.rigid import segment


@dataclass(frozen=True)
class TrackedMotion:
    """The tracks of a system's K objects, in the clip's working pixels and as a steady camera would see them.

    `rows` (T,) index the clip, and `positions` (T, K, 2) are NaN where an object was lost. `scene` is the fit of
    `system`, whose clock starts at the first row. `locations` hold each object's looks and sizes at those rows.
    `notes` say what a user should know of how the objects or the system were chosen.
    """

    clip: StabilisedClip
    masks: MaskSource | None
    calibration: Calibration
    system: Pinhole
    rows: np.ndarray
    positions: np.ndarray
    scene: np.ndarray
    locations: list[Location]
    notes: list[str] = field(default_factory=list)

    @property
    def size(self) -> np.ndarray:
        """The width and the height (2,) of a box that holds any of the objects, in the object's own frame."""
        return np.max([location.extent for location in self.locations], axis=0)

    @property
    def is_round(self) -> bool:
        return all(location.is_round for location in self.locations)

    @cached_property
    def fitted(self) -> np.ndarray:
        """The scene's positions (T, K, 2)."""
        return self.system.simulate(self.scene, self.times)[..., :2]

    @property
    def times(self) -> np.ndarray:
        return self.clip.times[self.rows] - self.clip.times[self.rows[0]]

    def poses(self, rows: np.ndarray) -> np.ndarray:
        """The fitted poses (T, K, 3) at rows of the clip, moved to the measured positions where there are any."""
        times = self.clip.times[rows] - self.clip.times[self.rows[0]]
        return poses_through(self.system, self.scene, self.times, self.positions, times)

    @property
    def middle(self) -> np.ndarray:
        """The middle (2,) of the path, where values in pixels hold."""
        return np.nanmean(self.positions, axis=(0, 1))

    def cut(self, rows: np.ndarray, crop: Crop) -> tuple[np.ndarray, np.ndarray]:
        """Cropped frames (T, H, W, 3) and masks (T, H, W) at rows of the clip."""
        if self.masks is None:
            frames = np.array([crop.picture(frame) for frame in self.clip.read(rows)])
            return frames, segment(frames, crop.poses(self.poses(rows)), self.size * crop.factor)
        frames, masks = zip(
            *((crop.picture(frame), crop.mask(mask)) for frame, mask in self.masks.read(self.clip, rows)),
            strict=True,
        )
        return np.array(frames), np.array(masks)


def poses_through(
    system: System, scene: np.ndarray, times: np.ndarray, positions: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """The scene's poses (T, K, 3) at the `wanted` times, bent to pass through positions measured at `times`.

    They are turned only if the system's object turns.
    """
    poses = system.simulate(scene, wanted)[..., :3] * [1, 1, system.rotates]
    misses = positions.reshape(len(times), -1) - system.points(scene, times)
    seen = np.isfinite(misses).all(axis=1)
    bends = np.transpose([np.interp(wanted, times[seen], miss) for miss in misses[seen].T])
    poses[..., :2] += bends.reshape(len(wanted), -1, 2)
    return poses
