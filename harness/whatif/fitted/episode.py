"""An episode is a scene that is followed for a time, in its picture. Actions and figures share its geometry."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from harness.physics.measuring import STANDARD_GRAVITY
from harness.physics.pendulum import Pendulum
from harness.physics.sliding_block import SlidingBlock
from harness.physics.system import System
from harness.physics.thrown_ball import ThrownBall
from harness.physics.views import View
from harness.whatif.fitted.flights import Ball
from harness.whatif.fitted.sliding import Numbers, StoppingBlock, with_braking
from harness.whatif.pipeline import Unanswerable

STEPS = 2000
"""How many times the motion is sampled at, for its figures."""
TICK = 1e-6
"""The step of finite differences, in seconds or pixels."""
STILL = 0.02
"""A speed under this share of the scene's greatest is taken for rest, since no fit finds exactly 0."""


@dataclass(frozen=True)
class Episode:
    """`view` is the system as the camera sees it in a picture of `size` (width, height), and `values` is its scene.

    Lengths are pixels of the plane of motion. `scale` is pixels a metre, if the user gave that, and each pixel is
    shown as `zoom` of them. Each object has `colours`, the likeliest name first, and a radius.
    `gone` are the objects that were removed.
    """

    view: System
    values: Numbers
    times: np.ndarray
    size: tuple[int, int]
    colours: list[list[str]]
    radii: list[float]
    scale: float | None = None
    zoom: float = 1.0
    gone: tuple[int, ...] = ()

    @property
    def system(self) -> System:
        """The equation of motion, without the camera."""
        system = self.view
        while isinstance(system, View):
            system = system.inner
        return StoppingBlock() if type(system) is SlidingBlock and "braking" in self.values else system

    @property
    def ball(self) -> Ball | None:
        return Ball(self.system, self.arrays) if isinstance(self.system, ThrownBall) else None

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {name: np.array(value) for name, value in self.values.items()}

    @property
    def present(self) -> list[int]:
        return [index for index in range(self.system.objects) if index not in self.gone]

    def changed(self, **values: float) -> Episode:
        return replace(self, values=self.values | {name: float(value) for name, value in values.items()})

    def with_friction(self) -> Episode:
        """The same episode, in which a block's friction turns round with it."""
        if type(self.system) is not SlidingBlock:
            return self
        return self.changed(**with_braking(self.values, self.scale, self.times[-1]))

    def trajectory(self, times: np.ndarray) -> np.ndarray:
        """Coordinates (T, D) at increasing times (T,)."""
        if self.ball and self.values.get("drag"):
            return self.ball.trajectory(times)
        return self.system.trajectory(np, self.arrays, times)

    @cached_property
    def fine(self) -> np.ndarray:
        return np.linspace(0, self.times[-1], STEPS + 1)

    @cached_property
    def coordinates(self) -> np.ndarray:
        """(T, D) at the `fine` times."""
        return self.trajectory(self.fine)

    @cached_property
    def path(self) -> np.ndarray:
        """Positions (T, K, 2) at the `fine` times, in the plane of the motion."""
        return self.system.place(np, self.arrays, self.coordinates)[..., :2]

    @cached_property
    def speeds(self) -> np.ndarray:
        """(T − 1, K), between the `fine` times."""
        return np.linalg.norm(np.diff(self.path, axis=0), axis=-1) / self.fine[1]

    def poses(self, times: np.ndarray, seen: bool = True) -> np.ndarray:
        """Poses (T, K, ·) as they are `seen` in the picture, or else in the plane of the motion."""
        # The fine times come in too, so that a close pass is taken in short steps.
        every = np.union1d(times, self.fine[self.fine < times.max()]) if self.system.sensitive else times
        coordinates = self.trajectory(every)[np.searchsorted(every, times)]
        poses = (self.view if seen else self.system).place(np, self.arrays, coordinates)
        poses[:, list(self.gone)] = np.nan
        return poses

    def in_view(self) -> np.ndarray:
        """Whether each object's centre is in the picture, (T, K) at the `fine` times."""
        points = self.view.place(np, self.arrays, self.coordinates)[..., :2]
        return ((points >= 0) & (points <= self.size)).all(axis=-1)

    def state(self, time: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """Coordinates and their velocities, (D,) each."""
        if not time:
            return self.system.start(np, self.arrays)
        times = np.r_[self.fine[self.fine < time], time, time + TICK]
        now, soon = self.trajectory(times)[-2:]
        return now, (soon - now) / TICK

    def launched(self, position: np.ndarray, velocity: np.ndarray) -> Episode:
        return self.changed(**self.system.launch(np, self.arrays, position, velocity))

    def later(self, time: float) -> Episode:
        """The rest of the episode, on a clock that starts at `time`."""
        return replace(self.launched(*self.state(time)), times=np.array([0, self.times[-1] - time])) if time else self

    def tangents(self) -> np.ndarray:
        """How each object moves with each coordinate at the start, (K, 2, D)."""
        position = self.state()[0]
        nudged = np.vstack([position, position + TICK * np.eye(len(position))])
        places = self.system.place(np, self.arrays, nudged)[..., :2]
        return np.moveaxis(places[1:] - places[0], 0, -1) / TICK

    def velocities(self) -> np.ndarray:
        """(K, 2) at the start; 0 for an object that is as good as at rest."""
        velocities = self.tangents() @ self.state()[1]
        moving = np.linalg.norm(velocities, axis=-1, keepdims=True) > STILL * self.speeds.max()
        return np.where(moving, velocities, 0.0)

    @property
    def axes(self) -> np.ndarray:
        """Right and down as gravity has them, as rows."""
        tilt = self.values.get("tilt", 0.0)
        return np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])

    @property
    def metre(self) -> float | None:
        """Pixels a metre: the given scale, or else the one at which the scene was filmed on Earth."""
        if self.scale:
            return self.scale
        if isinstance(self.system, Pendulum):
            return self.values["g_over_l"] * self.values["length"] / STANDARD_GRAVITY
        return self.values["gravity"] / STANDARD_GRAVITY if isinstance(self.system, ThrownBall) else None

    def name(self, index: int) -> str:
        if self.system.objects == 1:
            return "it"
        likeliest = [names[0] for names in self.colours]
        return f"the {likeliest[index]} one" if likeliest.count(likeliest[index]) == 1 else f"object {index + 1}"

    def suffix(self, index: int) -> str:
        """What tells one object's figure or quantity from another's."""
        return f"_{index + 1}" if self.system.objects > 1 else ""

    def index(self, who: str | int | None) -> int | None:
        """The object, from 0, that a colour or a number from 1 stands for."""
        if who is None:
            return 0 if self.system.objects == 1 else None
        found = [k for k, names in enumerate(self.colours) if str(who) in (str(k + 1), names[0])]
        found = found or [k for k, names in enumerate(self.colours) if who in names]
        if len(found) != 1:
            objects = ", ".join(f"{k + 1} ({names[0]})" for k, names in enumerate(self.colours))
            raise Unanswerable(f"'{who}' does not pick one of this scene's objects, which are: {objects}.")
        return found[0]
