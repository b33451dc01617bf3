"""`measure` without `--system`: how often it picks the right one, and how accurate each system's values are.

`simulated` ray-casts clips of every filmable system. `public` takes folders with a clips.json. `marks` compares
`track` with the positions that people marked in Tracker.
"""

import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import typer

import physvid
from benchmarks.room_clips import FilmedClip, filmed_clip
from harness.errors import Refusal
from harness.measure import Measurement, measure
from harness.physics import filmable_systems
from harness.support.files import read_json
from harness.support.processes import map_in_children

app = typer.Typer(help=__doc__)
MARKED_FRAMES = ".//object[@class='org.opensourcephysics.cabrillo.tracker.PointMass']/property[@name='framedata']"
CHECKED_DERIVED = ("inertia", "drag_exponent")
"""The derived values whose truth a simulated clip holds."""
Truth = Callable[[Measurement | None], dict[str, float]]
"""The true values of a clip, for the frames that a measurement used and the numbers that it gave to the objects."""


def _attempt(video: Path, system: str | None, options: dict[str, Any]) -> Measurement | None:
    with suppress(Refusal):
        return measure(video, system, **options)
    return None


def _outcome(name: str, video: Path, system: str, options: dict[str, Any], truth: Truth) -> dict[str, Any]:
    """What was picked for a clip and, with its true system, each value's relative error and standard error."""
    picked = _attempt(video, None, options)
    right = bool(picked and picked.system == system)
    warnings = (f"--system {system}", "explains only")
    doubted = not picked or not picked.system or any(words in note for note in picked.notes for words in warnings)
    measured, errors = picked if right else _attempt(video, system, options), {}
    for key, true in truth(measured).items():
        found = measured.parameters.get(key) if measured else None
        errors[key] = (np.inf, 0.0)
        if found and found.value is not None and found.stderr is not None:
            errors[key] = (found.value / true - 1, found.stderr / true)
    verdict = "right" if right else "wrong, with a note" if doubted else "wrong"
    return {"name": name, "system": system, "picked": picked and picked.system, "verdict": verdict, "errors": errors}


def _truth(clip: FilmedClip, measured: Measurement | None) -> dict[str, float]:
    names = [*filmable_systems()[clip.system].units, *CHECKED_DERIVED]
    truth = {name: clip.truth[name] for name in names if name in clip.truth and name != "inclination"}
    if "drag_exponent" in truth:
        truth["drag_exponent"] = round(truth["drag_exponent"])
    if measured and "angular_speed" in truth:
        truth["angular_speed"] *= np.exp(-clip.truth["damping"] * clip.times[measured.frames[0]])
    # The truth's first ball is the one that comes from the left.
    arrival = measured.parameters.get("velocity_x1_before") if measured else None
    if arrival and arrival.value and arrival.value < 0:
        truth["mass_ratio"] = 1 / truth["mass_ratio"]
    return truth


def _simulated(task: tuple[str, int, int, bool]) -> dict[str, Any]:
    system, seed, index, ruler_on_path = task
    with tempfile.TemporaryDirectory() as folder:
        clip = filmed_clip(Path(folder, "clip.mp4"), system, [seed, index], ruler_on_path=ruler_on_path)
        return _outcome(f"clip {index}", clip.path, system, {"scale": clip.scale}, partial(_truth, clip))


def _public(task: tuple[Path, dict[str, Any]]) -> dict[str, Any]:
    folder, clip = task
    truth = {name: expected["value"] for name, expected in clip["expected"].items() if expected}
    return _outcome(clip["file"], folder / clip["file"], clip["system"], clip["options"], lambda _: truth)


def _run(function: Callable[[Any], dict[str, Any]], tasks: list[Any], jobs: int) -> list[dict[str, Any]]:
    outcomes = []
    for _, call in map_in_children(function, tasks, jobs, reuse=True):
        outcomes.append(one := call.result())
        errors = "".join(f"  {name} {off:+.2%} ± {stderr:.2%}" for name, (off, stderr) in one["errors"].items())
        print(f"{one['name']:<28} {one['system']:<16} {one['picked']!s:<16} {one['verdict']}{errors}", flush=True)
    print(pd.Series([one["verdict"] for one in outcomes]).value_counts().to_string())
    return outcomes


@app.command()
def simulated(clips: int = 200, seed: int = 0, only: str = "", ruler_on_path: bool = False, jobs: int = 1) -> None:
    """`only` lists the systems to film, with commas. A value that is missing counts as infinitely wrong.

    With `ruler_on_path`, the ruler joins the two ends of the motion, which suits systems that move along a line.
    """
    systems = only.split(",") if only else sorted(filmable_systems())
    tasks = [(systems[index % len(systems)], seed, index, ruler_on_path) for index in range(clips)]
    errors = defaultdict(list)
    for outcome in _run(_simulated, tasks, jobs):
        for name, error in outcome["errors"].items():
            errors[f"{outcome['system']} {name}"].append(error)
    for name, found in sorted(errors.items()):
        off, stderr = np.abs(found).T
        print(f"{name:<32} median {np.median(off):7.2%}  in interval {(off <= 1.96 * stderr).sum()}/{len(off)}")


@app.command()
def public(folders: list[Path], only: str = "", jobs: int = 1) -> None:
    clips = [(folder, clip) for folder in folders for clip in read_json(folder / "clips.json")]
    _run(_public, [(folder, clip) for folder, clip in clips if only in clip["file"]], jobs)


def _tracker_marks(path: Path) -> pd.DataFrame:
    """The marked points of a Tracker file, in the columns of the CSV files."""
    rows = []
    for number, frames in enumerate(ElementTree.parse(path).iterfind(MARKED_FRAMES), 1):
        for frame in frames:
            x, y = (float(frame.findtext(f".//property[@name='{axis}']") or "nan") for axis in "xy")
            rows.append((f"point mass {number}", int(frame.attrib["name"].strip("[]")), x, y))
    return pd.DataFrame(rows, columns=["track", "frame", "x_px", "y_px"])


def _distance(marked: pd.DataFrame, table: pd.DataFrame) -> float:
    """The median distance from marks to a track, after one constant offset. A mark that it lacks is infinitely far."""
    columns = ["x_px", "y_px"]
    offsets = marked.set_index("frame")[columns] - table.set_index("frame")[columns].reindex(marked["frame"])
    distances = np.linalg.norm(offsets - offsets.median(), axis=1)
    return float(np.median(np.nan_to_num(distances, nan=np.inf)))


@app.command()
def marks(files: list[Path]) -> None:
    """Each file is a .trk, or a CSV of track, frame, x_px and y_px, beside the .mp4 of the same name."""
    for path in files:
        tables = physvid.track(path.with_suffix(".mp4")).objects
        for name, marked in (_tracker_marks(path) if path.suffix == ".trk" else pd.read_csv(path)).groupby("track"):
            print(f"{path.name:<30} {name:<16} {min(_distance(marked, table) for table in tables):.2f} px")


if __name__ == "__main__":
    app()
