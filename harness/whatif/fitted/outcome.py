"""The course of a what-if: unchanged until the actions take place, and changed from then on."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from harness.whatif.fitted.acting import Acting
from harness.whatif.fitted.episode import TICK, Episode
from harness.whatif.fitted.figures import Figure, Findings, findings
from harness.whatif.fitted.flights import Flight
from harness.whatif.language.context import Reading
from harness.whatif.pipeline import Unanswerable


@dataclass(frozen=True)
class Outcome:
    """`episode` goes on unchanged. `acting` holds it from the time `at` on, before the actions and after."""

    episode: Episode
    at: float
    acting: Acting
    reading: Reading

    def without_actions(self) -> Outcome:
        return replace(self, acting=replace(self.acting, episode=self.acting.original))

    def _joined(self, times: np.ndarray, seen: bool) -> np.ndarray:
        parts = ((self.episode, times[times < self.at]), (self.acting.episode, times[times >= self.at] - self.at))
        return np.concatenate([episode.poses(part, seen) for episode, part in parts if len(part)])

    def poses(self, times: np.ndarray) -> np.ndarray:
        """(T, K, ·) in the picture."""
        return self._joined(times, seen=True)

    def findings(self) -> Findings:
        """The figures that the question asks for, with every time on the clock of the whole scene."""
        changed, reading = self.acting.episode, self.reading
        if not changed.present:
            return Findings()
        found = findings(changed.system, changed, self.acting.original)
        found.events = [(time + self.at, what) for time, what in sorted(found.events)]
        for name, figure in found.figures.items():
            if figure.on_clock and figure.value is not None:
                found.figures[name] = figure._replace(value=figure.value + self.at)
        if reading.bounce:
            found.figures = self._bounce(reading.bounce)
        if reading.moment is not None:
            whole_course = found.figures if reading.moment == reading.seconds else {}
            found.figures = self._state(reading.moment) | whole_course
        return found

    def _bounce(self, number: int) -> dict[str, Figure]:
        ball, changed = self.episode.ball, self.acting.episode.ball
        if not ball or not changed or "floor" not in ball.values:
            raise Unanswerable("Nothing bounces on a floor in this scene.")
        before = itertools.takewhile(lambda one: one.end <= self.at, ball.bounces())
        after = (one._replace(end=one.end + self.at) for one in changed.bounces())
        flights: list[Flight] = list(itertools.islice(itertools.chain(before, after), number - 1, number + 1))
        if not flights:
            return {"bounce_time": Figure(None, "s", "", f"there is no bounce {number}")}
        way = abs(flights[0].position[0] - ball.start.position[0])
        rebound = (ball if flights[0].end <= self.at else changed).rebound(flights[0])
        return {
            "bounce_time": Figure(flights[0].end, "s", f"bounce {number} is at {{}}"),
            "bounce_speed": Figure(flights[0].speed, "px/s", "it arrives there at {}"),
            "rebound_speed": Figure(math.hypot(*rebound.velocity), "px/s", "it leaves at {}"),
            "bounce_height": Figure(flights[1].peak if flights[1:] else None, "px", "it then rises to {}"),
            "bounce_range": Figure(way or None, "px", "its way sideways until then is {}"),
        }

    def _state(self, time: float) -> dict[str, Figure]:
        """Where each object is at a time, and how fast it moves. Lengths are in the plane of the motion."""
        episode, figures = self.acting.episode, dict[str, Figure]()
        if episode.system.cue:
            raise Unanswerable("This object moves only towards the camera and away, so it has no position to give.")
        times = np.r_[np.linspace(0, time, len(episode.fine)), time + TICK]
        path, seen = self._joined(times, seen=False)[..., :2], self.poses(times[-2:])[0]
        for index in episode.present:
            track = path[:, index] @ episode.axes.T
            steps = np.linalg.norm(np.diff(track, axis=0), axis=-1)
            right, down = track[-1] - track[0]
            x, y = seen[index, :2] * episode.zoom
            own = {
                "x": Figure(x, "pixels", f"at {time:g} s, the picture shows {episode.name(index)} at an x of {{}}"),
                "y": Figure(y, "pixels", "its y is {}"),
                "rightwards": Figure(right, "px", "from its start, it has gone right by {}"),
                "downwards": Figure(down, "px", "it has gone down by {}"),
                "distance": Figure(steps.sum(), "px", "its path so far is {}"),
                "speed": Figure(steps[-1] / TICK, "px/s", "its speed is {}"),
            }
            if episode.ball:
                floor = self.episode.values.get("floor")
                level, datum = (track[0, 1], "its start") if floor is None else (floor, "the floor")
                own["height"] = Figure(level - track[-1, 1], "px", f"its height over {datum} is {{}}")
            figures |= {name + episode.suffix(index): figure for name, figure in own.items()}
        return figures
