"""The pinhole camera that films a room. It is written apart from the camera that the models fit."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

STAGE = np.array([[-0.7, 0.0, 0.0], [-0.7, 1.05, 0.0], [0.7, 0.0, 0.0], [0.7, 1.05, 0.0]])
"""The corners, in metres, of the part of the plane of motion that objects stay in and that every camera sees."""
LOWEST_CAMERA = 0.15
"""Metres above the floor."""
NEAREST_DEPTH = 0.05
"""Metres. A point nearer to the camera's plane than this has no useful projection."""
SWAY_HERTZ = np.array([0.2, 0.45, 1.1, 2.7, 6.0])
SWAY_SHARES = np.array([0.5, 0.3, 0.13, 0.05, 0.02])
"""A hand drifts slowly by much, and trembles quickly by little."""
ZOOM_PER_DEGREE = 0.01


@dataclass(frozen=True)
class Camera:
    """`axes` (3, 3) holds the picture's right, its down and the line of sight as rows. `focal` is in pixels."""

    position: np.ndarray
    axes: np.ndarray
    focal: float
    width: int
    height: int

    @property
    def matrix(self) -> np.ndarray:
        """From an offset to the camera's position, to homogeneous pixel coordinates."""
        intrinsics = np.array([[self.focal, 0, self.width / 2], [0, self.focal, self.height / 2], [0, 0, 1]])
        return intrinsics @ self.axes

    def depth(self, points: np.ndarray) -> np.ndarray:
        """How far points (..., 3) lie along the line of sight."""
        return (points - self.position) @ self.axes[2]

    def project(self, points: np.ndarray) -> np.ndarray:
        """The pixel positions (..., 2) of points (..., 3)."""
        seen = (points - self.position) @ self.matrix.T
        return seen[..., :2] / seen[..., 2:]

    def rays(self, pixels: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Directions (S, 3, N), each of depth 1, through S places (S, 2) inside each of N numbered pixels."""
        rows, columns = np.divmod(pixels, self.width)
        inverse = np.linalg.inv(self.matrix).astype(np.float32)
        corners = inverse @ np.array([columns, rows, np.ones_like(rows)], np.float32)
        return corners + (offsets @ inverse[:, :2].T).astype(np.float32)[..., None]

    def window(self, points: np.ndarray) -> np.ndarray:
        """The rising numbers of the pixels that the convex hull of points (N, 3) may touch."""
        if self.depth(points).min() < NEAREST_DEPTH:
            return np.arange(self.width * self.height)
        hull = cv2.convexHull(np.floor(self.project(points)).astype(np.int32))
        touched = np.zeros((self.height, self.width), np.uint8)
        cv2.fillConvexPoly(touched, hull, 1)
        cv2.polylines(touched, [hull], True, 1, thickness=2)
        return np.flatnonzero(touched.view(bool))

    def widened(self, margin: int) -> Camera:
        """The same view with `margin` more pixels on every side."""
        return replace(self, width=self.width + 2 * margin, height=self.height + 2 * margin)


def aim_camera(size: tuple[int, int], yaw: float, pitch: float, roll: float, field_of_view: float) -> Camera:
    """A camera that looks at the middle of the stage from just far enough to see all of it.

    Angles are in degrees. A positive yaw looks from the right, a positive pitch looks down, and a positive roll turns
    the camera anticlockwise as its holder sees it. The field of view spans the picture's width.
    """
    turn = Rotation.from_euler("YXZ", [yaw, -pitch, roll], degrees=True).as_matrix()
    axes = (turn * [1, -1, -1]).T
    focal = size[0] / 2 / np.tan(np.radians(field_of_view) / 2)
    middle = STAGE.mean(axis=0)
    corners = (STAGE - middle) @ axes.T
    distance = np.max(np.abs(corners[:, :2]) * 2 * focal / size - corners[:, 2:])
    position = middle - distance * axes[2]
    position[1] = max(position[1], LOWEST_CAMERA)
    return Camera(position, axes, focal, *size)


def held_by_hand(camera: Camera, times: np.ndarray, sway: float, random: np.random.Generator) -> list[Camera]:
    """The camera at each time, as a hand pans, tilts and rolls it by up to `sway` degrees and zooms it a little."""
    phases = random.uniform(0, 2 * np.pi, (4, 1, len(SWAY_HERTZ)))
    waves = sway * np.sin(2 * np.pi * SWAY_HERTZ * times[:, None] + phases) @ SWAY_SHARES
    turns = Rotation.from_rotvec(waves[:3].T, degrees=True).as_matrix()
    zooms = 1 + ZOOM_PER_DEGREE * waves[3]
    return [
        replace(camera, axes=turn @ camera.axes, focal=camera.focal * zoom)
        for turn, zoom in zip(turns, zooms, strict=True)
    ]


def as_seen_by(camera: Camera, picture: np.ndarray, source: Camera) -> np.ndarray:
    """A `source` camera's picture as another camera at the same position sees it."""
    # OpenCV puts the first pixel's centre at 0, and physvid at 0.5.
    centring = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]])
    homography = centring @ camera.matrix @ np.linalg.inv(centring @ source.matrix)
    return cv2.warpPerspective(picture, homography, (camera.width, camera.height), borderMode=cv2.BORDER_REPLICATE)
