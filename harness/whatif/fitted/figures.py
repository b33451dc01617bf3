"""The figures and events of a simulated scene."""

import itertools
import math
from dataclasses import dataclass, field
from functools import singledispatch
from typing import NamedTuple

import numpy as np

from harness.physics.bouncing_ball import BouncingBall
from harness.physics.collision import Collision
from harness.physics.oscillator import Oscillator
from harness.physics.particles import Particles
from harness.physics.pendulum import Pendulum
from harness.physics.pendulum_scale import PendulumScale
from harness.physics.sliding_block import SlidingBlock
from harness.physics.spring import Spring
from harness.physics.system import System
from harness.physics.thrown_ball import ThrownBall
from harness.physics.wall_bounce import WallBounce
from harness.whatif.fitted.acting import FAR
from harness.whatif.fitted.dials import ground, heading, swing_height
from harness.whatif.fitted.scene import STEPS, STILL, Scene

LEAST_BOUNCE = 0.01
"""A bounce counts if it ends a flight of at least this share of the first one's height."""
WEIGHTLESS = 1e-5
MOST_EVENTS = 100


class Figure(NamedTuple):
    """`says` is a clause with a place for the value; `otherwise` stands in for it where the value is None."""

    value: float | None
    unit: str
    says: str
    otherwise: str = ""
    moment: bool = False
    """Whether it is a time on the scene's clock."""


@dataclass
class Findings:
    figures: dict[str, Figure] = field(default_factory=dict)
    events: list[tuple[float, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def crossings(times: np.ndarray, series: np.ndarray) -> np.ndarray:
    """When a series changes its sign."""
    before = np.flatnonzero((series[:-1] > 0) != (series[1:] > 0))
    share = series[before] / (series[before] - series[before + 1])
    return times[before] + share * (times[before + 1] - times[before])


def _top_speed(scene: Scene, index: int) -> Figure:
    whose = "its top speed" if scene.system.objects == 1 else f"the top speed of {scene.name(index)}"
    return Figure(scene.speeds[:, index].max(), "px/s", f"{whose} is {{}}")


@singledispatch
def findings(system: System, scene: Scene, original: Scene) -> Findings:
    """What happens in `scene`. Any mark that it is measured against is that of the `original`."""
    found = Findings()
    for index in scene.present:
        suffix = f"_{index + 1}" * (system.objects > 1)
        travelled = scene.speeds[:, index].sum() * scene.fine[1]
        found.figures[f"distance{suffix}"] = Figure(travelled, "px", f"{scene.name(index)} travels {{}}")
        found.figures[f"top_speed{suffix}"] = _top_speed(scene, index)
    return found


def _fall(scene: Scene, level: float) -> tuple[float | None, float]:
    """When a ball comes down to a level, if it does, and its speed along gravity there."""
    position, velocity = (scene.axes[1] @ one for one in scene.state())
    gravity = scene.values["gravity"] * (scene.values["gravity"] > WEIGHTLESS)
    squared = velocity**2 + 2 * gravity * (level - position)
    if squared < 0 or level >= FAR or (not gravity and velocity <= STILL * scene.speeds.max() + WEIGHTLESS * 100):
        return None, 0.0
    time = (math.sqrt(squared) - velocity) / gravity if gravity else (level - position) / velocity
    return (time if time >= 0 else None), math.sqrt(squared)


@findings.register
def _(system: ThrownBall, scene: Scene, original: Scene) -> Findings:
    (across, down), gravity = scene.axes @ scene.velocities()[0], scene.values["gravity"]
    found, falls = Findings(), gravity > WEIGHTLESS
    if down < 0:
        flight = -2 * down / gravity if falls else None
        found.figures["peak_height"] = Figure(flight and -down * flight / 4, "px", "it rises {}")
        back = "it is back at its starting height after {}"
        found.figures["flight_time"] = Figure(flight, "s", back, "it never comes down")
        found.figures["range"] = Figure(flight and abs(across) * flight, "px", "its range is {}")
    time, arrival = _fall(scene, ground(original))
    if ground(original) > original.state()[0] @ original.axes[1] + original.radii[0]:
        lowest = "the lowest point that was filmed"
        found.figures["fall_time"] = Figure(time, "s", f"it passes {lowest} at {{}}", f"it never passes {lowest}", True)
        found.figures["fall_speed"] = Figure(time and math.hypot(arrival, across), "px/s", "its speed there is {}")
        found.figures["reach"] = Figure(
            time and (abs(across) * time or None), "px", "its way sideways until then is {}"
        )
    found.events += [(-down / gravity, "it is at its highest")] if down < 0 and falls else []
    return found if found.figures else findings.dispatch(System)(system, scene, original)


@findings.register
def _(system: BouncingBall, scene: Scene, original: Scene) -> Findings:
    gravity, elasticity = scene.values["gravity"], scene.values["elasticity"]
    first, arrival = _fall(scene, scene.values["floor"])
    first = first if arrival else None
    across, impacts, flight, rest = abs(scene.axes[0] @ scene.velocities()[0]), np.empty(0), None, None
    if first is not None:
        impacts = np.array([first])
    if first is not None and gravity > WEIGHTLESS:
        flight = 2 * arrival * elasticity / gravity
        counted = math.log(LEAST_BOUNCE) / 2 / math.log(elasticity) if elasticity < 1 else math.inf
        flights = flight * elasticity ** np.arange(int(min(counted, 1e6)))
        impacts = first + np.r_[0, flights.cumsum()]
        rest = first + flight / (1 - elasticity) if elasticity < 1 else None
    impacts = impacts[impacts <= scene.times[-1]]
    figures = {
        "first_impact": Figure(first, "s", "it first hits the floor at {}", "it never hits the floor", True),
        "impact_speed": Figure(first and math.hypot(arrival, across), "px/s", "its speed there is {}"),
        "range": Figure(first and (across * first or None), "px", "its way sideways until then is {}"),
        "rebound_height": Figure(flight and gravity * flight**2 / 8, "px", "it rebounds to {}"),
        "bounces": Figure(len(impacts), "", "the number of bounces is {}"),
        "at_rest": Figure(rest, "s", "it stops bouncing at {}", "it never stops bouncing" * bool(flight), True),
    }
    return Findings(figures, [(time, "it hits the floor") for time in impacts[:MOST_EVENTS]])


def _period(times: np.ndarray, series: np.ndarray) -> float | None:
    passes = crossings(times, series)
    return passes[2] - passes[0] if len(passes) > 2 else None


def _swings(scene: Scene, stiffness: float, unit: str, over_the_top: bool = False) -> Findings:
    """The figures of a coordinate that swings about 0. Its period is that of the first whole swing."""
    system, velocity = scene.system, scene.state()[1]
    cycle = 2 * math.pi / max(math.sqrt(stiffness), abs(velocity[0]) / 2 * over_the_top, WEIGHTLESS)
    period, reach = None, None
    if cycle * scene.values.get("damping", 0.0) < 4 * math.pi and (stiffness > WEIGHTLESS or over_the_top):
        times = np.linspace(0, 6 * cycle, STEPS)
        series = system.trajectory(np, scene.arrays, times)[:, 0]
        period = _period(times, np.sin(series / 2) if system.angular else series)
        period, reach = period and period / (1 + over_the_top), np.abs(series).max()
    if over_the_top:
        figures = {"period": Figure(period, "s", "it goes over the top, and round once in {}", "it goes over the top")}
    else:
        figures = {"period": Figure(period, "s", "its period is {}", "it does not swing")}
        reach = np.degrees(reach) if reach and system.angular else reach
        figures["amplitude"] = Figure(period and reach, unit, "its amplitude is {}")
    if not system.cue:
        figures["top_speed"] = _top_speed(scene, 0)
    return Findings(figures)


@findings.register
def _(system: Pendulum | PendulumScale, scene: Scene, original: Scene) -> Findings:
    return _swings(
        scene, scene.values["g_over_l"], "°", swing_height(scene) > 2 and abs(scene.values["angular_velocity"]) > 0.01
    )


@findings.register
def _(system: Oscillator, scene: Scene, original: Scene) -> Findings:
    return _swings(scene, scene.values["k_over_m"], "px")


@findings.register
def _(system: SlidingBlock, scene: Scene, original: Scene) -> Findings:
    side, seconds = heading(scene), scene.times[-1]
    speed, pull = side * scene.values["speed"], side * scene.values["acceleration"]
    # The way that the video shows ends with the video, or at the picture's edge.
    seen = ((original.path[:, 0] >= 0) & (original.path[:, 0] <= original.size)).all(axis=-1)
    way = np.linalg.norm(original.path[seen, 0] - original.path[0, 0], axis=-1).max(initial=0)
    onwards = side * heading(original)
    squared = speed**2 + 2 * onwards * pull * way
    arrives = squared > 0 and onwards * speed + math.sqrt(squared) > 1e-3
    time = 2 * way / (onwards * speed + math.sqrt(squared)) if arrives else None
    end = "the farthest point that was filmed"
    found = Findings(
        {
            "acceleration": Figure(abs(pull), "px/s²", f"it {'slows' if pull < 0 else 'speeds up'} at {{}}"),
            "slide_time": Figure(time, "s", f"it reaches {end} at {{}}", f"it never reaches {end}", True),
            "slide_speed": Figure(time and math.sqrt(squared), "px/s", "its speed there is {}"),
        }
    )
    if pull < 0 < speed:
        found.figures["stops"] = Figure(-speed / pull, "s", "it stops at {}", moment=True)
        found.figures["stopping_distance"] = Figure(-(speed**2) / pull / 2, "px", "it has then gone {}")
        found.events += [(-speed / pull, "it stops")] if -speed / pull < seconds else []
        if -speed / pull < seconds or side != heading(original):
            found.notes.append("The fitted acceleration holds whichever way it moves; real friction would turn round.")
    return found


def _contacts(scene: Scene) -> tuple[list[tuple[float, str]], float]:
    """When objects come to touch, and how near any two centres get."""
    events, nearest = [], math.inf
    for first, second in itertools.combinations(scene.present, 2):
        apart = scene.path[:, second] - scene.path[:, first]
        distance = np.linalg.norm(apart, axis=-1)
        nearest, touch = min(nearest, distance.min()), scene.radii[first] + scene.radii[second]
        if isinstance(scene.system, Collision):
            # They only ever touch at an instant, which lies between two steps.
            touch = scene.values["contact"] + 1.01 * np.abs(np.diff(distance)).max()
        for time in crossings(scene.fine, distance - touch)[int(distance[0] <= touch) :: 2]:
            step = int(time / scene.fine[1]) - 1
            closing = [
                sign * (scene.path[step + 1, k] - scene.path[step, k]) @ apart[step]
                for k, sign in ((first, 1), (second, -1))
            ]
            hitter, hit = (first, second) if closing[0] >= closing[1] else (second, first)
            events.append((time, f"{scene.name(hitter)} hits {scene.name(hit)}"))
    return sorted(events)[:MOST_EVENTS], nearest


@findings.register
def _(system: Particles, scene: Scene, original: Scene) -> Findings:
    contacts, nearest = _contacts(scene)
    time, what = contacts[0] if contacts else (None, "")
    found = Findings({"first_impact": Figure(time, "s", f"{what} at {{}}", "nothing hits anything", True)}, contacts)
    if contacts and not isinstance(system, Collision):
        found.notes.append("This scene's equation lets objects that touch pass through each other.")
    if not contacts and len(scene.present) > 1:
        found.figures["closest"] = Figure(nearest, "px", "the closest that two centres come is {}")
    if isinstance(system, Spring) and scene.values["stiffness"] > WEIGHTLESS:
        times = np.linspace(0, 6 * math.pi / system.rate(scene.arrays), STEPS)
        length = np.linalg.norm(np.diff(system.poses(np, scene.arrays, times)[..., :2], axis=1), axis=-1)[:, 0]
        period = _period(times, length - (length.max() + length.min()) / 2)
        found.figures["period"] = Figure(period, "s", "the spring's period is {}")
        found.figures["longest"] = Figure(length.max(), "px", "it stretches to {}")
    for index in scene.present:
        name, number = scene.name(index), index + 1
        if isinstance(system, WallBounce):
            steps = np.diff(scene.path[:, index], axis=0)
            hits = np.sort(np.concatenate([crossings(scene.fine[1:] - scene.fine[1] / 2, one) for one in steps.T]))
            found.figures[f"bounces_{number}"] = Figure(len(hits), "", f"the number of walls that {name} hits is {{}}")
            found.events += [(time, f"{name} hits a wall") for time in hits[:MOST_EVENTS]]
        elif isinstance(system, Collision):
            found.figures[f"final_speed_{number}"] = Figure(scene.speeds[-1, index], "px/s", f"{name} ends at {{}}")
        else:
            found.figures[f"top_speed_{number}"] = _top_speed(scene, index)
    return found
