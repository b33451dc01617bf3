"""Our decoder: objects over their surroundings. It works only on the pixels that an object can change."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from keras import layers, ops

from harness.physics.system import System
from paig.balls import Balls
from paig.bodies import SHUTTER_PACE, Layout
from paig.devices import Batch, Tensor, compiled, evaluate
from paig.paint import Paint
from paig.pixels import BACKGROUND, COLOUR, COUNTS, PAINT, POINT, list_pixels, nearest_objects, paste
from paig.settings import Settings
from paig.sighting import Sighting
from paig.start import Start
from paig.surface import Ball
from paig.surroundings import Surroundings, at_pixels
from paig.templates import Templates

FAR_AWAY = -1e4
"""Where, in pixels, an object is put that has no position, so that it is not drawn."""


def drawable(poses: np.ndarray) -> np.ndarray:
    return np.nan_to_num(poses, nan=FAR_AWAY).clip(FAR_AWAY, -FAR_AWAY).astype(np.float32)


def sweeps_of(poses: np.ndarray) -> np.ndarray:
    """The velocities (T, K, 2), in pixels a frame, of the poses (T, K, ·) of consecutive frames."""
    if len(poses) < 2:
        return np.zeros_like(poses[..., :2], np.float32)
    return np.nan_to_num(np.gradient(poses[..., :2], axis=0)).astype(np.float32)


class Decoder(layers.Layer):
    """A frame's pixels come in two lists. The `near` ones may show an object, the `far` ones only a shadow or a rod."""

    def __init__(self, start: Start, system: System, layout: Layout, settings: Settings) -> None:
        super().__init__()
        self.start, self.layout, size = start, layout, start.plate.shape[:2]
        kind = Balls if layout.balls else Templates
        self.bodies = kind(system, size, start.reach, layout, turns=system.rotates and not settings.lstm)
        self.surroundings = Surroundings(system.objects, size, start.radius, layout)
        self.clear = self.add_weight(name="clear", shape=size, initializer="ones", trainable=False)
        """0 at the pixels of anything that stands in front of the objects."""
        self.draw_behind, self.draw_over = compiled(self._behind), compiled(self._over)
        self.built = True

    def zooms(self, poses: np.ndarray) -> np.ndarray:
        """How many times larger (T, K) than their templates the objects at poses (T, K, ·) are."""
        return ops.convert_to_numpy(self.bodies.zoom_and_gain(ops.convert_to_tensor(drawable(poses)))[0])

    def balls(self, poses: np.ndarray, first: int = 0) -> dict[int, Ball]:
        """By their numbers, the round objects at the poses (T, K, ·) of a video's frames from number `first` on."""
        poses, numbers = drawable(poses).astype(float), first + np.arange(len(poses))
        radii, turns = self.bodies.ball_radii() * self.zooms(poses), poses[..., 2] * self.bodies.turns
        plane = ops.convert_to_numpy(self.bodies.plane)
        round_ones = np.flatnonzero(np.isfinite(radii[0])).tolist()
        return {k: Ball(poses[:, k, :2], radii[:, k], turns[:, k], numbers, plane) for k in round_ones}

    def pixel_lists(
        self, poses: np.ndarray, background: np.ndarray, frames: np.ndarray | None
    ) -> dict[str, np.ndarray]:
        """What it takes to draw, or to compare with `frames`, the consecutive poses (T, K, ·) of one video."""
        sweeps, positions = sweeps_of(poses), drawable(poses)[..., :2]
        blur = SHUTTER_PACE * np.abs(ops.convert_to_numpy(self.bodies.shutter)) * np.linalg.norm(sweeps, axis=-1) / 2
        reaches = np.minimum((self.start.reach + 1) * self.zooms(poses) + blur, -FAR_AWAY / 2)
        near, far = np.zeros((2, len(poses), *background.shape[:2]), np.uint8)
        for frame, k in np.ndindex(reaches.shape):
            cv2.circle(near[frame], positions[frame, k].astype(int), round(reaches[frame, k]), 1, cv2.FILLED)
        self.surroundings.mark(far, positions)
        lists = {"near": list_pixels(near, background, frames), "far": list_pixels(far > near, background, frames)}
        return lists | {"sweeps": sweeps, "positions": positions}

    def inputs(self, sighting: Sighting, poses: np.ndarray) -> dict[str, np.ndarray]:
        lists = self.pixel_lists(poses, sighting.background, sighting.frames)
        self._add_paint(lists["near"], poses, sighting.paints)
        return lists

    def _add_paint(self, pixels: np.ndarray, poses: np.ndarray, paints: Mapping[int, Paint], first: int = 0) -> None:
        """Give each of the listed pixels the paint of the ball that is nearest to it."""
        if paints:
            balls, nearest = self.balls(poses, first), nearest_objects(pixels, drawable(poses))
            for k, paint in paints.items():
                pixels[nearest == k, PAINT] = paint.pattern(pixels, nearest == k, balls[k])

    def _behind(self, positions: Tensor, pixels: Tensor) -> Tensor:
        """The colours (B, M, 3) of listed pixels, without the objects at positions (B, K, 2) themselves."""
        return self.surroundings(positions, pixels[..., POINT], pixels[..., BACKGROUND])

    def _over(self, behind: Tensor, poses: Tensor, sweeps: Tensor, pixels: Tensor) -> Tensor:
        """The colours and the opacity (B, M, 4) of listed pixels, with objects at poses (B, K, ·)."""
        return self.bodies(poses, sweeps, pixels, behind, at_pixels(self.clear, pixels[..., POINT]))

    def errors(self, poses: Tensor, batch: Batch) -> Tensor:
        """The squared error (B,) of drawing the batch's frames from poses (B, K, ·), summed over the listed pixels."""
        pixels, count = ops.concatenate([batch["near"], batch["far"]], axis=1), batch["near"].shape[1]
        behind, far = ops.split(self.draw_behind(batch["positions"], pixels), [count], axis=1)
        near = self.draw_over(behind, poses, batch["sweeps"], batch["near"])[..., :3]
        errors = ops.concatenate([near, far], axis=1) - pixels[..., COLOUR]
        return ops.sum(ops.sum(ops.square(errors), axis=-1) * pixels[..., COUNTS], axis=-1)

    def near_colours(self, lists: dict[str, np.ndarray], nudges: Sequence[np.ndarray | float]) -> np.ndarray:
        """The colours and the opacity (B, M, 4, nudges) of the near pixels, with each nudge added to the `poses`."""

        def nudged_drawings(batch: Batch) -> Tensor:
            behind = self.draw_behind(batch["positions"], batch["near"])
            poses = [batch["poses"] + ops.convert_to_tensor(nudge, "float32") for nudge in nudges]
            return ops.stack([self.draw_over(behind, each, batch["sweeps"], batch["near"]) for each in poses], axis=-1)

        return evaluate(nudged_drawings, {name: lists[name] for name in ("near", "poses", "positions", "sweeps")})

    def draw(
        self, poses: np.ndarray, background: np.ndarray | None, paints: Mapping[int, Paint], first: int
    ) -> np.ndarray:
        """Frames (T, H, W, 3), from 0 to 1, over the plate or another background.

        The poses (T, K, ·) are those of a video's frames from number `first` on.
        """
        background = self.start.plate if background is None else background
        lists = self.pixel_lists(poses, background, None) | {"poses": drawable(poses)}
        self._add_paint(lists["near"], poses, paints, first)
        frames = np.repeat(self.surroundings.corrected(background)[None].astype(np.float32), len(poses), axis=0)
        paste(frames, lists["near"], self.near_colours(lists, [0.0])[..., :3, 0])
        paste(frames, lists["far"], evaluate(lambda batch: self.draw_behind(batch["positions"], batch["far"]), lists))
        return frames
