"""How one video looks beyond what the decoder has learned: its own background, and the paint of its balls."""

from dataclasses import dataclass, field, replace

import numpy as np

from harness.physics.camera import Camera
from harness.support.threads import in_threads
from paig.alignment import aligned_poses
from paig.decoder import Decoder, drawable
from paig.paint import Paint, fit_paint, learn_paint
from paig.pixels import nearest_objects
from paig.published import GeneratedDecoder
from paig.sighting import Sighting
from paig.surface import Surface, unexplained_surface

LEAST_COVER = 0.8
"""The share of a pixel that a ball must cover, for the pixel to tell of its paint."""


@dataclass(frozen=True)
class Looks:
    """The video's `background` (H, W, 3), or None for the learned one, and the `paints` of its objects by number."""

    decoder: Decoder | GeneratedDecoder
    background: np.ndarray | None = None
    paints: dict[int, Paint] = field(default_factory=dict)

    def draw(self, poses: np.ndarray, first: int = 0) -> np.ndarray:
        """uint8 frames (T, H, W, 3) of poses (T, K, ·), for the video's frames from number `first` on."""
        if isinstance(self.decoder, Decoder):
            frames = self.decoder.draw(poses, self.background, self.paints, first)
        else:
            frames = self.decoder.draw(drawable(poses))
        return np.rint(frames.clip(0, 1) * 255).astype(np.uint8)


def _surfaces(decoder: Decoder, sighting: Sighting, poses: np.ndarray, camera: Camera) -> dict[int, Surface]:
    """By its number, each ball that shows more in a video than its mean look at poses (T, K, ·)."""
    if decoder.bodies.cue or decoder.layout.boxes or not (balls := decoder.balls(poses)):
        return {}
    lists = decoder.pixel_lists(poses, sighting.background, sighting.frames) | {"poses": drawable(poses)}
    drawn, pixels = decoder.near_colours(lists, [0.0])[..., 0], lists["near"]
    covering = np.where(drawn[..., 3] > LEAST_COVER, nearest_objects(pixels, lists["poses"]), -1)
    found = {k: unexplained_surface(pixels, drawn[..., :3], covering == k, ball, camera) for k, ball in balls.items()}
    return {k: surface for k, surface in found.items() if surface}


def _painted(decoder: Decoder, sightings: list[Sighting], surfaces: list[dict[int, Surface]]) -> list[Sighting]:
    """The videos, with the paints that explain their balls' surfaces."""
    known = [decoder.bodies.known_paint(k) for k in range(decoder.bodies.objects)]
    paints = in_threads(lambda balls: {k: fit_paint(surface, known[k]) for k, surface in balls.items()}, surfaces)
    return [replace(sighting, paints=own) for sighting, own in zip(sightings, paints, strict=True)]


def learn_paints(decoder: Decoder, sightings: list[Sighting], poses: np.ndarray, camera: Camera) -> list[Sighting]:
    """Teach the decoder the paint that its balls have in videos with poses (N, T, K, ·), and paint those videos."""
    surfaces = [_surfaces(decoder, *video, camera) for video in zip(sightings, poses, strict=True)]
    for k in range(poses.shape[2]):
        shown = [video[k] for video in surfaces if k in video]
        if len(shown) > 1:
            decoder.bodies.keep_paint(k, learn_paint(shown))
    return _painted(decoder, sightings, surfaces)


def align_videos(
    decoder: Decoder, sightings: list[Sighting], poses: np.ndarray, camera: Camera, spin: bool
) -> tuple[np.ndarray, list[Looks]]:
    """The poses (N, T, K, ·) at which the decoder's drawing fits each video best, from poses nearby, and the looks."""

    def aligned(sighting: Sighting, path: np.ndarray) -> np.ndarray:
        return aligned_poses(decoder, [sighting], path[None])[0]

    paths = list(map(aligned, sightings, poses, strict=True))
    if spin:
        surfaces = [_surfaces(decoder, *video, camera) for video in zip(sightings, paths, strict=True)]
        sightings = _painted(decoder, sightings, surfaces)
        paths = [aligned(one, path) if one.paints else path for one, path in zip(sightings, paths, strict=True)]
    return np.array(paths), [Looks(decoder, one.background, one.paints) for one in sightings]
