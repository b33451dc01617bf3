"""Simulate an action on a table top with MuJoCo. x is right, y is towards the back and z is up.

The origin is the middle of the table's top. A pose is a position and a quaternion (w, x, y, z).
"""

import functools
import math
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from harness.whatif.tabletop.items import ITEMS, Part

KINDS = ("push", "rotate", "remove", "drop")
OBJECTS = 5
RATE, SETTLE, SECONDS = 300, 1, 5
KEPT = np.r_[0:180:2, 180 : SECONDS * RATE + 1 : 10]
"""The steps that a trajectory keeps. Most impacts come early, and follow each other closely."""
TABLE, TABLE_HEIGHT = 0.35, 0.7
"""Half the side of the table, and its height."""
PUSH_SPEED, SPIN, DROP_HEIGHT = 2.0, 30.0, 0.25
AWAY = 1000.0


@dataclass(frozen=True)
class Action:
    """`actor` and `target` are indices of `ITEMS`. `angle` is a push's direction in degrees, anticlockwise from right.

    `clockwise` is as seen from above, and a drop misses the target's middle by `offset`.
    """

    kind: str
    actor: int
    angle: float = 0.0
    clockwise: bool = False
    target: int = -1
    offset: tuple[float, float] = (0.0, 0.0)


@dataclass(frozen=True)
class Trial:
    """`poses` (T, 5, 7) begin just after the action, and `rest` (5, 7) is just before. A removed object stays at rest.

    `touching` (steps, 5, 5) says which objects are in contact, from before the action on, and `stirring` (steps, 5)
    which of them move.
    """

    rest: np.ndarray
    poses: np.ndarray
    touching: np.ndarray
    stirring: np.ndarray


def rotations(poses: np.ndarray) -> np.ndarray:
    """(..., 3, 3) of poses (..., 7)."""
    return Rotation.from_quat(poses[..., [4, 5, 6, 3]].reshape(-1, 4)).as_matrix().reshape(*poses.shape[:-1], 3, 3)


@functools.cache
def hull(part: Part) -> ConvexHull:
    """The outline of a part in its object's frame."""
    if part.shape == "box":
        points = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) * part.size
    else:
        around, half = np.linspace(0, 2 * np.pi, 12, endpoint=False), sum(part.size[1:])
        latitudes = [-1e-9, 1e-9] if part.shape == "cylinder" else np.radians([-90, -50, -15, 15, 50, 90])
        rings = [(part.size[0] * np.cos(up), part.size[0] * np.sin(up) + np.sign(up) * half) for up in latitudes]
        points = np.array([[radius * np.cos(a), radius * np.sin(a), z] for radius, z in rings for a in around])
    return ConvexHull(Rotation.from_euler("y", part.turn, degrees=True).apply(points) + part.position)


def corners(item: int, pose: np.ndarray) -> np.ndarray:
    """Points (..., P, 3) that outline an object at poses (..., 7)."""
    points = np.concatenate([hull(part).points for part in ITEMS[item].parts])
    return points @ rotations(pose).swapaxes(-1, -2) + pose[..., None, :3]


def _body(index: int) -> str:
    item, volume = ITEMS[index], sum(hull(part).volume for part in ITEMS[index].parts)
    # Only what can roll needs rolling friction, which makes a contact dearer.
    geoms = (
        f'<geom type="{part.shape}" size="{" ".join(map(str, part.size))}" pos="{" ".join(map(str, part.position))}" '
        f'euler="0 {part.turn} 0" mass="{item.mass * hull(part).volume / volume}" condim="{6 if item.rolls else 3}"/>'
        for part in item.parts
    )
    return f"<body><freejoint/>{''.join(geoms)}</body>"


@functools.cache
def _model(items: tuple[int, ...]) -> mujoco.MjModel:
    return mujoco.MjModel.from_xml_string(f"""
        <mujoco>
          <option timestep="{1 / RATE}" integrator="implicitfast" cone="elliptic"/>
          <default><geom friction="0.4 0.003 0.0008" solref="0.008 0.7"/></default>
          <worldbody>
            <geom type="box" size="{TABLE} {TABLE} 0.05" pos="0 0 -0.05"/>
            <geom type="plane" size="5 5 1" pos="0 0 {-TABLE_HEIGHT}" friction="0.8 0.02 0.02"/>
            {"".join(map(_body, items))}
          </worldbody>
        </mujoco>""")


def settled(items: np.ndarray, placed: np.ndarray) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """The engine one second after `items` (5,) were `placed` at poses (5, 7)."""
    model = _model(tuple(items.tolist()))
    data = mujoco.MjData(model)
    data.qpos[:] = placed.ravel()
    mujoco.mj_step(model, data, SETTLE * RATE)
    return model, data


def _act(action: Action, items: list[int], poses: np.ndarray, velocities: np.ndarray) -> None:
    actor = items.index(action.actor)
    if action.kind == "push":
        velocities[actor, :2] += PUSH_SPEED * np.array([f(math.radians(action.angle)) for f in (math.cos, math.sin)])
    elif action.kind == "rotate":
        # A free body's spin is given in its own frame.
        velocities[actor, 3:] += (-SPIN if action.clockwise else SPIN) * rotations(poses[actor])[2]
    elif action.kind == "remove":
        poses[actor, 2] = AWAY
    else:
        target = items.index(action.target)
        lift = (
            corners(action.target, poses[target])[:, 2].max()
            + DROP_HEIGHT
            - corners(action.actor, poses[actor])[:, 2].min()
        )
        poses[actor, :3] = *(poses[target, :2] + action.offset), poses[actor, 2] + lift


def simulate(items: np.ndarray, placed: np.ndarray, action: Action) -> Trial:
    model, data = settled(items, placed)
    poses, velocities, steps = data.qpos.reshape(OBJECTS, 7), data.qvel.reshape(OBJECTS, 6), SECONDS * RATE
    rest, bodies = poses.copy(), model.geom_bodyid
    path, speeds = np.empty((steps + 1, OBJECTS, 7)), np.empty((steps + 1, OBJECTS, 6))
    touching = np.zeros((steps + 1, OBJECTS + 1, OBJECTS + 1), bool)
    _act(action, items.tolist(), poses, velocities)
    for step in range(steps + 1):
        path[step], speeds[step] = poses, velocities
        touching[(step, *bodies[data.contact.geom].T)] = True
        mujoco.mj_step(model, data)
    if action.kind == "remove":
        path[:, items == action.actor] = rest[items == action.actor]
    stirring = (np.linalg.norm(speeds[..., :3], axis=-1) > 0.02) | (np.linalg.norm(speeds[..., 3:], axis=-1) > 0.4)
    touching = touching[:, 1:, 1:]
    return Trial(rest, path[KEPT].astype(np.float32), touching | touching.swapaxes(1, 2), stirring)


def trajectory(items: np.ndarray, placed: np.ndarray, action: Action) -> np.ndarray:
    """The poses alone: all that the hybrid model gets from the engine."""
    return simulate(items, placed, action).poses
