"""How one video looks: its background and its layers, which together draw any poses."""

from dataclasses import dataclass, field

import numpy as np

from harness.baselines.layers import ObjectLayer, Path, RodLayer, ShadowLayer, fit_object, fit_rod, fit_shadow
from harness.physics.camera import Pinhole
from harness.physics.system import System
from harness.vision.background import estimate_background
from harness.vision.cast_shadow import find_shadow
from harness.vision.drawing import zoom_and_gain
from harness.vision.images import grow
from harness.vision.locate import hiding_pixels
from harness.vision.matte import mattes
from harness.vision.rods import find_rod

ZOOMS = (0.2, 5.0)
"""The least and the most by which an object is enlarged. A path that is continued far may run into the camera."""


@dataclass
class Looks:
    """The looks of the video whose packed `scene` (P,) was fitted. `hiding` (H, W) is what stands before its objects.

    `usual` (K,) is the last column of the objects' usual poses, which is their prominence if the system has a cue.
    """

    system: System
    scene: np.ndarray
    background: np.ndarray
    hiding: np.ndarray
    usual: np.ndarray
    shadows: dict[int, ShadowLayer] = field(default_factory=dict)
    rods: list[RodLayer] = field(default_factory=list)
    objects: dict[int, ObjectLayer] = field(default_factory=dict)

    def paths(self, poses: np.ndarray) -> list[Path]:
        """Each object's path, from poses (T, K, ·)."""
        zooms, gains = zoom_and_gain(np, self.system.cue, poses, self.usual)
        if isinstance(self.system, Pinhole):
            zooms = zooms * self.system.magnification(np, self.system.unpack(self.scene), poses[..., :2])
        columns = poses[..., :2], poses[..., 2] * self.system.rotates, zooms.clip(*ZOOMS), gains
        return [Path(*(column[:, index] for column in columns)) for index in range(poses.shape[1])]

    def behind_objects(self, positions: np.ndarray) -> np.ndarray:
        """Float frames (T, H, W, 3) of the background and the shadows and rods of objects at `positions` (T, K, 2)."""
        frames = np.repeat(self.background[None], len(positions), axis=0)
        for index, shadow in self.shadows.items():
            shadow.draw(frames, positions[:, index])
        for rod in self.rods:
            rod.draw(frames, positions)
        return frames

    def draw(self, poses: np.ndarray) -> np.ndarray:
        """uint8 frames (T, H, W, 3) of poses (T, K, ·). A pose of NaN draws no object."""
        frames, paths = self.behind_objects(poses[..., :2]), self.paths(poses)
        for index, layer in self.objects.items():
            layer.draw(frames, paths[index])
        frames[:, self.hiding] = self.background[self.hiding]
        return np.rint(frames).clip(0, 255).astype(np.uint8)


def fit_looks(system: System, scene: np.ndarray, frames: np.ndarray, masks: np.ndarray, times: np.ndarray) -> Looks:
    """The looks of one video's frames (T, H, W, 3) and masks (T, H, W), whose objects follow a packed scene (P,)."""
    background = estimate_background(frames, masks)
    shares, hiding = mattes(frames, masks, background, system.objects), np.zeros(masks.shape[1:], bool)
    if not np.isfinite(scene).all():
        return Looks(system, scene, background, hiding, np.ones(system.objects))
    if system.objects == 1 and not system.cue:
        hiding = hiding_pixels(shares[:, 0], frames, background)
    poses = system.simulate(scene, times)
    looks = Looks(system, scene, background, hiding, np.median(poses[..., -1], axis=0))
    if not system.cue:
        _add_shadows_and_rods(looks, frames, masks, poses[..., :2])
    behind = looks.behind_objects(poses[..., :2])
    for index, path in enumerate(looks.paths(poses)):
        own = masks == index + 1
        usable = own.any(axis=(1, 2), keepdims=True) & ~hiding & ~grow((masks > 0) & ~own, 1)
        looks.objects[index] = fit_object(frames, behind, shares[:, index], usable, path)
    return looks


def _add_shadows_and_rods(looks: Looks, frames: np.ndarray, masks: np.ndarray, positions: np.ndarray) -> None:
    clear = ~grow(masks, 1)
    radius = max(1.0, np.sqrt(np.median((masks > 0).sum(axis=(1, 2))) / positions.shape[1] / np.pi))
    shadow = find_shadow(frames, masks, looks.background, positions, radius)
    for index, path in enumerate(positions.swapaxes(0, 1)):
        if shadow.darkness:
            looks.shadows[index] = fit_shadow(frames, looks.behind_objects(positions), clear, shadow, path)
        rod = find_rod(frames, masks, looks.background, positions, index, radius)
        if rod.found:
            looks.rods.append(fit_rod(frames, looks.behind_objects(positions), clear, rod, index, positions))
