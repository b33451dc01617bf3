"""`physvid measure` as a whole process with all its outputs: against CSRT, on a long clip, and on filmed clips.

`python -m benchmarks.measure_speed` runs the first two. Given folders with a clips.json, it times their clips.
Each part takes a scratch folder and yields the rows of a table with three columns.
"""

import csv
import json
import math
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from benchmarks.timing import Cost, timed

PEER = "opencv-contrib-python-headless==5.1.0.95"
HAND_DRIFT = 4  # pixels
POLL_SECONDS = 0.1
Rows = Iterator[tuple[str, ...]]
Track = dict[int, tuple[float, ...]]


def _measure(video: Path, scratch: Path, *flags: str) -> tuple[Cost, Path]:
    """What measuring a video costs, and the folder of its results."""
    out = Path(tempfile.mkdtemp(dir=scratch), "result")
    return timed("harness", "measure", video, *flags, "--out", out), out


def _measured_track(result: Path) -> Track:
    with (result / "track.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["x_px"]]
    return {int(row["frame"]): (float(row["x_px"]), float(row["y_px"])) for row in rows}


def _peer_python(scratch: Path) -> Path:
    """The interpreter of a new environment that holds CSRT. Its OpenCV cannot be installed beside physvid's."""
    python = scratch / "csrt" / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", scratch / "csrt"], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", PEER], check=True)
    return python


def _csrt(python: Path, video: Path, click: list[float]) -> tuple[float, Track]:
    """The seconds that CSRT takes as a whole process, and its track from the object's true x, y and radius."""
    command = [str(word) for word in (python, "-I", Path(__file__).with_name("csrt.py"), video, *click)]
    started = time.perf_counter()
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return time.perf_counter() - started, {frame: tuple(map(float, line.split())) for frame, line in enumerate(lines)}


def against_csrt(scratch: Path) -> Rows:
    """The position errors are root mean squares over the frames that `measure` located, on the clip from a tripod."""
    python = _peer_python(scratch)
    for camera, drift in (("on a tripod", 0), ("in a hand", HAND_DRIFT)):
        video = scratch / f"swing_{drift}.mp4"
        timed("benchmarks.large_clips", "swing", video, "--drift", drift)
        truth = json.loads(video.with_suffix(".json").read_text())
        x, y = truth["positions"][0]
        cost, result = _measure(video, scratch, "--system", "pendulum")
        # The simulated drift starts at its full size, downwards.
        seconds, theirs = _csrt(python, video, [x, y + drift, truth["radius"]])
        verdict = f"CSRT takes {seconds:.1f} s, {seconds / cost.seconds:.1f} times as long"
        if not drift:
            ours = _measured_track(result)
            errors = [
                [math.dist(track[frame], truth["positions"][frame]) for frame in ours] for track in (ours, theirs)
            ]
            mine, peers = (math.hypot(*each) / math.sqrt(len(each)) for each in errors)
            verdict += f", and errs by {peers:.2f} px against {mine:.2f} px"
        yield f"`measure`, 10 s of 720p60 {camera}", f"{cost}; {verdict}", ""


def _cost_with_disk(video: Path, scratch: Path) -> str:
    """The disk is the most by which the temporary folder's file system fills, so nothing else should write to it."""

    def used() -> int:
        return shutil.disk_usage(tempfile.gettempdir()).used

    before = most = used()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(_measure, video, scratch, "--system", "oscillator")
        while wait([running], POLL_SECONDS).not_done:
            most = max(most, used())
    return f"{running.result()[0]}, {(most - before) / 1e6:.0f} MB of disk"


def long_clip(scratch: Path) -> Rows:
    loop, costs = scratch / "loop.mp4", []
    timed("benchmarks.large_clips", "loop", loop)
    for minutes in (1, 10):
        video = scratch / f"loop_{minutes}.mp4"
        timed("benchmarks.large_clips", "repeat", loop, video, minutes)
        costs.append(_cost_with_disk(video, scratch))
        video.unlink()
    yield "`measure`, 1 minute of 1080p30", *costs


def filmed_clips(scratch: Path, folder: Path) -> Rows:
    """Each clip of a folder's clips.json with and without `--system`, and then the median and the slowest."""
    costs = []
    for clip in json.loads((folder / "clips.json").read_text()):
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in clip["options"].items()]
        video = folder / clip["file"]
        costs.append([_measure(video, scratch, *flags, *more)[0] for more in (["--system", clip["system"]], [])])
        yield clip["file"], *map(str, costs[-1])
    for name, summary in (("median", statistics.median_high), ("slowest", max)):
        yield f"The {name} of {len(costs)} clips", *(str(summary(each)) for each in zip(*costs, strict=True))


def main(folders: list[Path]) -> None:
    columns = "Clip | With `--system` | Without" if folders else "Work | Usual size | Ten times that"
    print(f"| {columns} |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        parts = [filmed_clips(scratch, folder) for folder in folders] or [against_csrt(scratch), long_clip(scratch)]
        for part in parts:
            for row in part:
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
