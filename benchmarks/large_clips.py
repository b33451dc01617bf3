"""Simulated clips of the sizes that phones write, for timing. Each gets its truth in a JSON file beside it."""

import json
from pathlib import Path

import av
import numpy as np
import typer

from benchmarks.filming import Shot, film, plan_shot, save

SEED = 4711
NOISE, SHADOW, QUALITY = 4, 0.3, 21
LOOP_SECONDS, LOOP_CYCLES = 10, 7

app = typer.Typer()


def _write(out: Path, shot: Shot, random: np.random.Generator) -> None:
    shot.noise, shot.shadow = NOISE, SHADOW
    save(out, film(shot, random), shot.fps, quality=QUALITY)
    positions = shot.path(np.arange(0, shot.seconds, 1 / shot.fps))
    out.with_suffix(".json").write_text(json.dumps({"radius": shot.radius, "positions": positions.tolist()}))


@app.command()
def swing(out: Path, drift: float = 0) -> None:
    """10 s of a pendulum in 720p at 60 frames a second, from a camera that strays by `drift` pixels."""
    random = np.random.default_rng(SEED)
    shot = plan_shot("pendulum", random, (1280, 720), seconds=10)
    shot.fps, shot.drift = 60, drift
    _write(out, shot, random)


@app.command()
def loop(out: Path) -> None:
    """Whole cycles of an undamped oscillator in 1080p at 30 frames a second, which can be repeated without a jump."""
    rate = 2 * np.pi * LOOP_CYCLES / LOOP_SECONDS

    def path(times: np.ndarray) -> np.ndarray:
        return np.c_[np.full_like(times, 860), 540 + 260 * np.cos(rate * times)]

    shot = Shot("oscillator", path, {"k_over_m": rate**2}, LOOP_SECONDS, (1920, 1080), radius=30)
    _write(out, shot, np.random.default_rng(SEED))


@app.command()
def repeat(source: Path, out: Path, minutes: int) -> None:
    """A `loop`, over and over. Its packets are copied, since filming so many frames takes longer than they play."""
    with av.open(str(out), "w") as copy:
        for turn in range(60 * minutes // LOOP_SECONDS):
            with av.open(str(source)) as original:
                stream = original.streams.video[0]
                target = copy.streams.video[0] if turn else copy.add_stream_from_template(stream)
                for packet in original.demux(stream):
                    if packet.pts is not None and packet.dts is not None:
                        delay = round(turn * LOOP_SECONDS / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + delay, packet.dts + delay, target
                        copy.mux(packet)


if __name__ == "__main__":
    app()
