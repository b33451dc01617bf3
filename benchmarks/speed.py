"""`make bench`: each command as a whole process, at its usual size and at ten times that.

The inputs have a seed and constants that no default and no test uses.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure_speed import against_csrt, long_clip
from benchmarks.timing import Cost, timed

DATA = [
    "data_seed=4711",
    "experiment.constants.gravity=12.5",
    "experiment.constants.elasticity=0.83",
    "experiment.look.colour=[250,200,40]",
    "experiment.look.background=[20,40,70]",
]
LARGE = [
    "experiment.size=256",
    "experiment.look.width=40",
    "experiment.constants.length=85",
    "experiment.constants.gravity=110",
]
ROOMS = ["pendulum", "sliding_block", "bouncing_ball", "thrown_ball", "oscillator", "collision", "double_pendulum"]
QUESTION = "What if it were on Mars?"
Rows = Iterator[tuple[str, ...]]


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder, self.count = folder, 0
        self.physvid = partial(timed, "harness", folder=folder)

    def generate(self, name: str, experiment: str, train: int, test: int, *overrides: str) -> Cost:
        counts = [f"experiment.train={train}", f"experiment.valid={train // 10}", f"experiment.test={test}"]
        return self.physvid("generate", experiment, "--out", name, *counts, *overrides)

    def bounces(self, times: int = 1) -> str:
        name = f"bounce{times}.h5"
        if not (self.folder / name).exists():
            self.generate(name, "bouncing_ball", 10_000 * times, 1_000 * times, *DATA)
        return name

    def pendulums(self) -> str:
        self.generate("pendulum.h5", "pendulum", 1000, 20, DATA[0], "experiment.constants.length=8")
        return "pendulum.h5"

    def room(self, experiment: str) -> str:
        """A room with as many training videos as PAIG reads, and 10 test videos."""
        name = f"room-{experiment}.h5"
        if not (self.folder / name).exists():
            sizes = ["experiment.train=32", "experiment.test=10"]
            self.physvid("generate", experiment, "--out", name, "style=room", DATA[0], *sizes)
        return name

    def swing(self, seconds: int) -> str:
        name = f"swing{seconds}.mp4"
        if not (self.folder / name).exists():
            timed("benchmarks.filming", "pendulum", self.folder / name, "--seconds", seconds, "--seed", 4711)
        return name

    def run(self, model: str, dataset: str, *overrides: str) -> tuple[str, dict]:
        self.count += 1
        out = self.folder / f"run{self.count}"
        cost = timed(
            "harness.run", f"model={model}", f"dataset={dataset}", f"out={out}", *overrides, folder=self.folder
        )
        metrics = json.loads((out / "metrics.json").read_text()) | {"folder": out}
        score = metrics["scores"].get("psnr_visible", {}).get("median")
        return f"{cost}; fit {metrics['fit_seconds']:.1f} s" + (f", {score:.1f} dB" if score else ""), metrics


def start(bench: Bench) -> Rows:
    Path(bench.folder, "clip.mp4").touch()
    refuse = partial(bench.physvid, refused=True)
    run = partial(timed, "harness.run", folder=bench.folder, refused=True)

    def slowest(*costs: Cost) -> str:
        return str(max(costs))

    yield "`physvid --help`", slowest(bench.physvid("--help"), bench.physvid("measure", "--help")), ""
    yield (
        "`physvid`, the slowest of seven bad arguments",
        slowest(
            refuse("generate", "pendulm"),
            refuse("measure", "clip.mp4", "--system", "pendulm"),
            refuse("measure", "clip.mp4", "--system", "pendulum", "--capture-fps", "-1"),
            refuse("score", "absent.h5", "absent.h5", "--out", "out"),
            refuse("report", "absent"),
            refuse("benchmark", "ful"),
            refuse("whatif", ".", "What if?"),
        ),
        "",
    )
    yield "`harness.run --help`", str(run("--help", refused=False)), ""
    yield (
        "`harness.run`, the slowest of five bad arguments",
        slowest(
            run("model=pip", "experiment=pendulum"),
            run("model=paig", "experiment=pendulum", "model.joint_steps=0"),
            run("model=ppi", "experiment=pendulum", "experiment.constants.length=0"),
            run("model=ppi", "dataset=absent.h5"),
            run("model=ppi", "experiment=pendulum", "sed=1"),
        ),
        "",
    )
    yield "`doctor`", str(bench.physvid("doctor")), ""


def generate(bench: Bench) -> Rows:
    costs = [bench.generate(f"bounce{n}.h5", "bouncing_ball", 10_000 * n, 1_000 * n, *DATA) for n in (1, 10)]
    yield "`generate`, 12,000 videos", *map(str, costs)


def ppi(bench: Bench) -> Rows:
    yield "PPI, 20 videos of 32×32", *(bench.run("ppi", bench.bounces(), f"test_videos={n}")[0] for n in (20, 200))
    bench.generate("large.h5", "pendulum", 0, 10, DATA[0], *LARGE)
    yield "PPI, one video of 256×256", *(bench.run("ppi", "large.h5", f"test_videos={n}")[0] for n in (1, 10))


def paig(bench: Bench) -> Rows:
    for model, name in (("paig", "PAIG"), ("latent_ode", "`latent_ode`")):
        sizes = (bench.run(model, bench.bounces(n), f"test_videos={20 * n}")[0] for n in (1, 10))
        yield f"{name}, on 12,000 videos, scored on 20", *sizes


def rooms(bench: Bench) -> Rows:
    for experiment in ROOMS:
        room = bench.room(experiment)
        yield (
            f"PPI, one room video of `{experiment}`",
            *(bench.run("ppi", room, f"test_videos={n}")[0] for n in (1, 10)),
        )
        yield f"PAIG, trained on a room of `{experiment}`", bench.run("paig", room, "test_videos=1")[0], ""


def measure(bench: Bench) -> Rows:
    yield from against_csrt(bench.folder)
    yield from long_clip(bench.folder)


def converted(bench: Bench) -> Rows:
    bench.physvid("convert", bench.swing(5), "--system", "pendulum", "--out", "swing.h5")
    for model in ("ppi", "paig"):
        yield f"{model.upper()}, a converted clip", bench.run(model, "swing.h5")[0], ""


def crowded(bench: Bench) -> Rows:
    """Each command alone, and then beside a job that keeps one core busy."""
    room, clip = bench.room("pendulum"), bench.swing(5)
    run = partial(timed, "harness.run", f"dataset={room}", "test_videos=2", folder=bench.folder)
    commands = {
        "`measure`": partial(bench.physvid, "measure", clip, "--system", "pendulum"),
        "PPI": partial(run, "model=ppi"),
        "PAIG": partial(run, "model=paig"),
    }
    for name, command in commands.items():
        alone = command().seconds
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
            try:
                beside = command().seconds
            finally:
                busy.kill()
        yield f"{name}, beside a busy job", f"{beside:.1f} s, {beside / alone:.1f} times its time alone", ""


def paper(bench: Bench) -> Rows:
    for name, dataset in (("bounce", bench.bounces()), ("pendulum", bench.pendulums())):
        yield f"`ppi_paper`, one {name}", bench.run("ppi_paper", dataset, "test_videos=1")[0], ""
        few, many = (
            bench.run("paig_paper", dataset, "model.training_videos=1000", f"model.joint_steps={steps}")[1]
            for steps in (5, 55)
        )
        seconds = (many["fit_seconds"] - few["fit_seconds"]) / 50
        yield f"`paig_paper`, a step of 100 {name}s", f"{seconds:.2f} s, {many['peak_megabytes']:.0f} MB", ""


def scoring(bench: Bench) -> Rows:
    runs = [bench.run("track", bench.bounces(), f"test_videos={count}") for count in (20, 200)]
    yield "`track`, 20 videos", *(text.partition(";")[0] for text, _ in runs)
    folders = [metrics["folder"] for _, metrics in runs]
    scored = (
        bench.physvid("score", one / "predictions.h5", bench.bounces(), "--out", f"{one}-scored") for one in folders
    )
    yield "`score`, 20 videos", *map(str, scored)
    metrics = json.loads((folders[0] / "metrics.json").read_text())
    for number in range(200):
        copy = shutil.copytree(folders[0], bench.folder / "runs" / str(number // 20) / str(number))
        labels = {"model": f"model{number % 5}", "experiment": f"experiment{number // 5}"}
        (copy / "metrics.json").write_text(json.dumps(metrics | labels))
    yield "`report`, 20 runs", *(str(bench.physvid("report", one, "--out", "report")) for one in ("runs/0", "runs"))


def recordings(bench: Bench) -> Rows:
    clips = [bench.swing(seconds) for seconds in (5, 50)]
    for command, *options in (("measure", "--system", "pendulum"), ("convert", "--system", "pendulum"), ("preview",)):
        costs = (bench.physvid(command, clip, *options, "--out", f"{command}-{clip}.out") for clip in clips)
        yield f"`{command}`, 5 s of 640×480", *map(str, costs)
    costs = (bench.physvid("whatif", f"measure-{clip}.out", QUESTION) for clip in clips)
    yield "`whatif`, on that measurement", *map(str, costs)


def questions(bench: Bench) -> Rows:
    bench.generate("few.h5", "bouncing_ball", 256, 20, *DATA)
    bench.generate("large.h5", "pendulum", 0, 10, DATA[0], *LARGE)
    for model, name in (("ppi", "PPI"), ("paig", "PAIG")):
        run = bench.run(model, "few.h5")[1]["folder"]
        costs = (bench.physvid("whatif", run, QUESTION, "--seconds", seconds) for seconds in (12, 120))
        yield f"`whatif`, 12 s of a run of {name}", *map(str, costs)
        yield f"`slowmo`, a run of {name}", *(str(bench.physvid("slowmo", run, "--fps", fps)) for fps in (120, 1200))
    run = bench.run("ppi", "large.h5", "test_videos=1")[1]["folder"]
    yield "`whatif`, a run of PPI at 256×256", str(bench.physvid("whatif", run, QUESTION)), ""


PARTS: dict[str, Callable[[Bench], Rows]] = {
    part.__name__: part
    for part in (measure, rooms, converted, crowded, start, generate, ppi, paig, paper, scoring, recordings, questions)
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= PARTS.keys():
        sys.exit(f"The parts are: {' '.join(PARTS)}")
    print("| Work | Usual size | Ten times that |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        shared = Bench(Path(scratch))
        for name in sys.argv[1:] or PARTS:
            for row in PARTS[name](shared):
                print(f"| {' | '.join(row)} |", flush=True)
