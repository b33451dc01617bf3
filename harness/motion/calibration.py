"""What the user, the file and the room say about a clip's camera and scale."""

from dataclasses import dataclass, replace

import numpy as np

from harness.fitting.noise import DRIFT_LEFT
from harness.motion.clip import StabilisedClip
from harness.motion.options import Options
from harness.physics.camera import Camera, Clue, Pinhole
from harness.physics.clues import edges_are_upright, mean_ruler_scale, rulers_agree, size_follows_depth, slope_is
from harness.physics.system import System, Values
from harness.vision.edges import upright_edges
from harness.vision.location import Location

RULER_END_ERROR = 0.5
"""Full-size pixels: how well a person reads each end of a ruler."""
GIVEN_FOCAL_SPREAD, TAGGED_FOCAL_SPREAD = 0.02, 0.1
"""The relative error of a focal length from the user, and of one from the file, which leaves out any cropping."""
ROUND_SIZE_ERROR, BOX_SIZE_ERROR = 0.02, 0.05
"""How far blur and light change an apparent size from end to end of a path. A box also shows more or less of a side."""
FEWEST_SIZES = 8


@dataclass(frozen=True)
class Calibration:
    """A clip's `camera`, the `clues` to it, and its `rulers` (R, 5) with their relative `ruler_errors` (R,).

    Points are in the working pixels of the stabilised picture.
    """

    camera: Camera
    clues: list[Clue]
    rulers: np.ndarray
    ruler_errors: np.ndarray

    def view_of(self, system: System) -> Pinhole:
        """The system as this camera sees it, in air."""
        return Pinhole(system.with_drag(), self.camera, self.clues)

    def with_sizes(self, location: Location, rows: slice) -> Calibration:
        """This calibration, and what an object's changing size says over the `rows` in which it moves freely."""
        points, sizes = location.positions[rows], location.sizes[rows]
        known = np.isfinite(sizes) & np.isfinite(points[:, 0])
        if known.sum() < FEWEST_SIZES:
            return self
        error = np.hypot(ROUND_SIZE_ERROR if location.is_round else BOX_SIZE_ERROR, location.size_noise)
        return replace(self, clues=[*self.clues, size_follows_depth(points[known], sizes[known], error)])

    def ruler_scale(self, values: Values) -> tuple[float, float]:
        """A scene's units in a metre by the rulers, and the relative error of reading them."""
        scale = mean_ruler_scale(values, self.rulers, self.ruler_errors)
        return float(scale), float(np.sum(self.ruler_errors**-2) ** -0.5)


def expected_camera(clip: StabilisedClip, options: Options) -> Camera:
    camera = Camera.usual(*clip.size)
    if options.field_of_view is not None:
        focal = max(clip.size) / 2 / np.tan(np.radians(options.field_of_view) / 2)
        camera = replace(camera, focal=focal, focal_spread=GIVEN_FOCAL_SPREAD)
    elif clip.recording.focal_length is not None:
        camera = replace(camera, focal=clip.recording.focal_length / clip.zoom.mean(), focal_spread=TAGGED_FOCAL_SPREAD)
    return camera.steep() if options.slanted else camera


def calibrate(clip: StabilisedClip, options: Options) -> Calibration:
    given = options.rulers
    ends = [clip.from_filmed(0, ruler[:4].reshape(2, 2) / clip.zoom) for ruler in given]
    rulers = np.c_[np.reshape(ends, (-1, 4)), given[:, 4]]
    end_error = np.hypot(RULER_END_ERROR, DRIFT_LEFT * clip.drift * clip.zoom.mean())
    errors = np.sqrt(2) * end_error / np.linalg.norm(given[:, :2] - given[:, 2:4], axis=1)
    clues = [rulers_agree(rulers, errors)] if len(rulers) > 1 else []
    if options.inclination is not None:
        clues.append(slope_is(options.inclination))
    if len(edges := upright_edges(clip.background)):
        clues.append(edges_are_upright(edges))
    return Calibration(expected_camera(clip, options), clues, rulers, errors)
