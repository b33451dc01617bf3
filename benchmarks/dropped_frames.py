"""The accuracy of `measure` on simulated clips, whole and with frames dropped or repeated at random."""

import tempfile
from pathlib import Path

import numpy as np
import typer

from benchmarks.filming import SYSTEMS, Shot, film, plan_shot, save
from harness.errors import Refusal
from harness.measure import measure
from harness.support.processes import ChildProcesses

SIZE, SWING_SECONDS = (240, 180), 3
MOST_DAMAGED = 0.05


def damaged(count: int, random: np.random.Generator) -> np.ndarray:
    """Which of `count` frames a damaged file shows. At least one, and up to 5%, are dropped or shown twice."""
    faults = random.integers(1, max(1, int(MOST_DAMAGED * count)) + 1)
    showings = np.ones(count, int)
    showings[random.choice(np.arange(1, count - 1), faults, replace=False)] = random.choice([0, 2], faults)
    return np.repeat(np.arange(count), showings)


def write_pair(folder: Path, seed: int, index: int) -> tuple[Shot, np.ndarray]:
    """Write one shot as whole.mp4 and damaged.mp4. Returns it, and the frames that the second shows."""
    random = np.random.default_rng([seed, index])
    shot = plan_shot(SYSTEMS[index % len(SYSTEMS)], random, SIZE, SWING_SECONDS)
    shot.radius, shot.fps = random.uniform(4, 8), int(random.choice([30, 60]))
    shot.noise, shot.exposure = random.uniform(2, 8), random.uniform(0.1, 0.6)
    shot.hold, shot.shadow, shot.flicker = (random.random(3) < 0.3) * [0.3, 0.35, 0.05]
    frames, quality = np.array(list(film(shot, random))), int(random.integers(20, 29))
    shown = damaged(len(frames), random)
    save(folder / "whole.mp4", frames, shot.fps, quality=quality)
    save(folder / "damaged.mp4", frames[shown], shot.fps, quality=quality)
    return shot, shown


def _error_and_repair(path: Path, shot: Shot) -> tuple[float, bool]:
    """The relative error of the shot's first value, infinite if there is none, and whether the clock was repaired."""
    name, truth = next(iter(shot.truth.items()))
    try:
        result = measure(path, shot.system)
    except Refusal:
        return np.inf, False
    value = result.parameters[name].value
    repaired = any("clock was repaired" in note for note in result.notes)
    return np.inf if value is None else abs(value / truth - 1), repaired


def score_pair(seed: int, index: int) -> tuple[tuple[float, bool], ...]:
    """The `_error_and_repair` of one shot, whole and damaged."""
    with tempfile.TemporaryDirectory() as folder:
        shot, _ = write_pair(Path(folder), seed, index)
        return tuple(_error_and_repair(Path(folder, name), shot) for name in ("whole.mp4", "damaged.mp4"))


def main(clips: int = 100, seed: int = 0, jobs: int = 2) -> None:
    with ChildProcesses(jobs, threads=1) as children:
        waiting = [children.submit(score_pair, seed, index) for index in range(clips)]
        results = [one.result() for one in waiting]
    for name, (errors, repaired) in zip(("whole", "damaged"), np.transpose(results, (1, 2, 0)), strict=True):
        accuracy = f"median error {np.median(errors):.3%}, over 2% in {(errors > 0.02).sum()}"
        print(f"{name:<8} {accuracy}, repaired {repaired.sum():.0f} of {clips}")


if __name__ == "__main__":
    typer.run(main)
