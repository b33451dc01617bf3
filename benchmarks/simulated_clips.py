"""The accuracy of `measure` on ray-cast clips, and how often its 95% intervals hold the truth."""

import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from benchmarks.room_clips import FilmedClip, filmed_clip
from harness.errors import Refusal
from harness.measure.measurement import Value
from harness.measure.pipeline import evaluate
from harness.motion.follow import follow
from harness.motion.options import Options, parse_options
from harness.motion.tracked import TrackedMotion
from harness.physics import get_system
from harness.support.processes import ChildProcesses
from harness.video.decode import Recording

SCORED = {
    "pendulum": ("gravity", "g_over_l"),
    "sliding_block": ("acceleration", "friction"),
    "bouncing_ball": ("gravity", "elasticity"),
    "thrown_ball": ("gravity",),
    "oscillator": ("k_over_m",),
}
"""Each system's values, the main one first."""
INTERVAL = 1.96


class Score(NamedTuple):
    """A value's `error` and `stderr` as shares of the truth. Both are infinite if no number was given."""

    error: float
    stderr: float

    @classmethod
    def of(cls, found: Value | None, truth: float) -> Score:
        if found is None or found.value is None or found.stderr is None:
            return cls(np.inf, np.inf)
        return cls(abs(found.value / truth - 1), found.stderr / truth)


def centre_error(motion: TrackedMotion, clip: FilmedClip) -> float:
    """The median distance of the tracked centre from the true one, in widths of the object."""
    seen = np.isfinite(motion.positions[:, 0, 0])
    pairs = zip(motion.rows[seen], motion.positions[seen], strict=True)
    filmed = np.array([motion.clip.as_filmed(row, position)[0] for row, position in pairs]) * motion.clip.zoom
    frames = motion.clip.frames[motion.rows[seen]]
    return float(np.median(np.linalg.norm(filmed - clip.centres[frames], axis=1) / clip.widths[frames]))


def score_clip(index: int, seed: int, tilt: float, refine: bool) -> tuple[str, dict[str, Score], float]:
    """Film and measure one clip. Returns its system, the scores of its values, and its `centre_error`."""
    system = get_system(list(SCORED)[index % len(SCORED)])
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as refiner:
        clip = filmed_clip(Path(folder, "clip.mp4"), system.name, [seed, index], tilt)
        options = Options(**parse_options({"scale": clip.scale}))
        try:
            motion = follow(Recording(clip.path), system, options)
            values = evaluate(motion, system, options, refiner if refine else None)[0].parameters
            centre = centre_error(motion, clip)
        except Refusal as error:
            print(f"clip {index}: {error}", flush=True)
            values, centre = {}, np.inf
    return system.name, {name: Score.of(values.get(name), clip.truth[name]) for name in SCORED[system.name]}, centre


def main(clips: int = 200, seed: int = 0, tilt: float = 20, refine: bool = False, jobs: int = 2) -> None:
    """With a `tilt` of 0 the camera is square-on and stands still."""
    with ChildProcesses(jobs, threads=1) as children:
        waiting = [children.submit(score_clip, index, seed, tilt, refine) for index in range(clips)]
        results = [one.result() for one in waiting]
    rows: dict[str, list[Score]] = defaultdict(list)
    for system, scores, _ in results:
        for name, score in scores.items():
            rows[f"{system} {name}"].append(score)
    rows["each clip's main value"] = [scores[SCORED[system][0]] for system, scores, _ in results]
    for label, each in rows.items():
        errors, stderrs = np.transpose(each)
        given = np.isfinite(errors)
        held = (given & (errors <= INTERVAL * stderrs)).sum()
        print(
            f"{label:<28} median error {np.median(errors):6.2%}  median stderr {np.median(stderrs):6.2%}  "
            f"in interval {held}/{len(errors)}  no number {(~given).sum()}"
        )
    centres = np.array([centre for *_, centre in results])
    print(
        f"centre error in widths: median {np.median(centres):.1%}, within 5% in {(centres < 0.05).sum()}/{clips} clips"
    )


if __name__ == "__main__":
    typer.run(main)
