"""A pinhole camera that sees the plane in which a system moves.

A system's own coordinates are those of that plane. They are scaled so that a camera that is square-on, with `yaw`,
`pitch` and `roll` at 0, shows them unchanged as pixels.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

from harness.physics.system import Array, Quantity, System, Values, along_time
from harness.physics.views import View

USUAL_FOCAL = 0.8
"""In lengths of the picture's long side: a field of view of 64°, as a phone's main camera has."""
STEEPEST = np.radians(75)
NEAREST = 0.05
"""The least depth of a point, as a share of the plane's distance. It keeps a wild trial scene finite."""

Clue = Callable[[Values], Mapping[str, np.ndarray]]
"""Something known about a scene besides its track, as named deviations from it in standard deviations."""


@dataclass(frozen=True)
class Camera:
    """What is expected of a camera before its video is seen.

    `centre` is where its axis meets the picture, and `focal` its focal length, both in pixels. The spreads are standard
    deviations: of the focal length's logarithm, of yaw and pitch, and of roll, in radians.
    """

    centre: tuple[float, float]
    focal: float
    focal_spread: float = 0.25
    slant_spread: float = np.radians(14)
    roll_spread: float = np.radians(3)

    @classmethod
    def usual(cls, width: float, height: float) -> Camera:
        return cls((width / 2, height / 2), USUAL_FOCAL * max(width, height))

    def steep(self) -> Camera:
        """The same camera, when it may look at the motion from far to one side or above."""
        return replace(self, slant_spread=np.radians(35), roll_spread=np.radians(8))

    def cropped(self, corner: Sequence[float], factor: float) -> Camera:
        """The same camera, for a picture that was cut from `corner` on and then resized by `factor`."""
        x, y = ((centre - start) * factor for centre, start in zip(self.centre, corner, strict=True))
        return replace(self, centre=(x, y), focal=self.focal * factor)


def _from_camera(xp: Any, values: Values, x: Array, y: Array) -> tuple[Array, Array, Array]:
    """Points of the plane in an unrolled camera's axes: right, down, and depth as a share of the plane's distance."""
    x, y = x - values["centre_x"], y - values["centre_y"]
    right, away = x * xp.cos(values["yaw"]), x * xp.sin(values["yaw"])
    sin, cos = xp.sin(values["pitch"]), xp.cos(values["pitch"])
    depth = 1 + (y * sin + away * cos) / values["focal"]
    return right, y * cos - away * sin, xp.clip(depth, NEAREST, np.inf)


def to_picture(xp: Any, values: Values, x: Array, y: Array) -> tuple[Array, Array]:
    """Where points of the plane lie in the picture. The values broadcast against the points."""
    right, down, depth = _from_camera(xp, values, x, y)
    sin, cos = xp.sin(values["roll"]), xp.cos(values["roll"])
    return values["centre_x"] + (right * cos - down * sin) / depth, values["centre_y"] + (
        right * sin + down * cos
    ) / depth


def to_plane(xp: Any, values: Values, x: Array, y: Array) -> tuple[Array, Array]:
    """The inverse of `to_picture`: where the rays through points of the picture meet the plane."""
    x, y, focal = x - values["centre_x"], y - values["centre_y"], values["focal"]
    sin_roll, sin_pitch, sin_yaw = (xp.sin(values[name]) for name in ("roll", "pitch", "yaw"))
    cos_roll, cos_pitch, cos_yaw = (xp.cos(values[name]) for name in ("roll", "pitch", "yaw"))
    right, down = x * cos_roll + y * sin_roll, y * cos_roll - x * sin_roll
    # The ray (right, down, focal) and the camera's place, both turned back into the plane's axes.
    ray_y, ray_ahead = down * cos_pitch + focal * sin_pitch, focal * cos_pitch - down * sin_pitch
    ray_x, ray_z = right * cos_yaw + ray_ahead * sin_yaw, ray_ahead * cos_yaw - right * sin_yaw
    reach = focal * cos_pitch * cos_yaw / ray_z
    plane_x, plane_y = reach * ray_x - focal * cos_pitch * sin_yaw, reach * ray_y - focal * sin_pitch
    return values["centre_x"] + plane_x, values["centre_y"] + plane_y


def plane_axes(values: Values) -> np.ndarray:
    """The plane's x, its y and its normal as the columns of a matrix (3, 3), in the camera's right, down and ahead."""
    angles = [values["roll"], values["pitch"], -values["yaw"]]
    return scipy.spatial.transform.Rotation.from_euler("ZXY", angles).as_matrix()


def magnification(xp: Any, values: Values, x: Array, y: Array) -> Array:
    """How large something in the plane looks at points of the picture, over how large it would at the centre."""
    return 1 / _from_camera(xp, values, *to_plane(xp, values, x, y))[2]


class Pinhole(View):
    """A system seen by a camera that has turned by `yaw` about the vertical, then by `pitch`, then by `roll`.

    With a positive yaw the plane draws away to the right, and with a positive pitch towards the bottom. A positive
    roll turns the picture clockwise. The centre is stored with each scene but never fitted.
    """

    def __init__(self, inner: System, camera: Camera, clues: Sequence[Clue] = ()) -> None:
        super().__init__(inner)
        self.camera, self.clues = camera, tuple(clues)
        angles = (
            Quantity(name, "geometry", 0.0, -STEEPEST, STEEPEST, always_fitted=True)
            for name in ("yaw", "pitch", "roll")
        )
        focal = Quantity("focal", "geometry", camera.focal, camera.focal / 8, lengths=1, always_fitted=True)
        centre = (
            Quantity(name, "geometry", value, value, value, lengths=1, always_fitted=True)
            for name, value in zip(("centre_x", "centre_y"), camera.centre, strict=True)
        )
        self.quantities = (*inner.quantities, *angles, focal, *centre)

    def place(self, xp: Any, values: Values, coordinates: Array) -> Array:
        poses, v = self.inner.place(xp, values, coordinates), along_time(along_time(values))
        x, y = to_picture(xp, v, poses[..., 0], poses[..., 1])
        return xp.concatenate([xp.stack([x, y, poses[..., 2] + v["roll"]], axis=-1), poses[..., 3:]], axis=-1)

    def coordinates(self, xp: Any, values: Values, positions: Array) -> Array:
        x, y = to_plane(xp, along_time(along_time(values)), positions[..., 0], positions[..., 1])
        return self.inner.coordinates(xp, values, xp.stack([x, y], axis=-1))

    def magnification(self, xp: Any, values: Values, positions: Array) -> Array:
        """The size (..., T, K) of objects at positions (..., T, K, 2) of the picture, over their size at its centre."""
        return magnification(xp, along_time(along_time(values)), positions[..., 0], positions[..., 1])

    def priors(self, values: Values) -> dict[str, np.ndarray]:
        camera = self.camera
        found = self.inner.priors(values) | {
            "yaw": values["yaw"] / camera.slant_spread,
            "pitch": values["pitch"] / camera.slant_spread,
            "roll": values["roll"] / camera.roll_spread,
            "focal": np.log(values["focal"] / camera.focal) / camera.focal_spread,
        }
        for clue in self.clues:
            found |= clue(values)
        return found


def system_of_scene(system: System, scene: Values) -> System:
    """The form of a system that a stored scene belongs to: with drag or a camera, if the scene names them."""
    if set(system.with_drag().names) <= set(scene):
        system = system.with_drag()
    if "focal" not in scene:
        return system
    x, y, focal = (float(np.nanmedian(scene[name])) for name in ("centre_x", "centre_y", "focal"))
    return Pinhole(system, Camera((x, y), focal))
