"""Simulated phone clips with known physics. The motion comes from SciPy, not from physvid's own equations."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import typer
from scipy.integrate import solve_ivp

SYSTEMS = ("pendulum", "sliding_block", "bouncing_ball", "thrown_ball", "oscillator")
# With AVX-512, x264's coded pictures vary from run to run.
CODEC_OPTIONS = {"libx264": {"x264-params": "cpu-independent=1"}, "libx265": {"x265-params": "log-level=none"}}
Path2D = Callable[[np.ndarray], np.ndarray]


@dataclass
class Shot:
    """A motion, as positions (T, 2) at times (T,), and how it is filmed. `hold` seconds of rest come first."""

    system: str
    path: Path2D
    truth: dict[str, float]
    seconds: float
    size: tuple[int, int]
    radius: float
    fps: float = 30
    hold: float = 0
    noise: float = 3
    exposure: float = 0.3
    shadow: float = 0
    drift: float = 0
    flicker: float = 0


def _solved(force: Callable[[float, float], float], start: float, seconds: float) -> Path2D:
    def slope(_: float, state: np.ndarray) -> list[float]:
        return [state[1], force(*state)]

    solution = solve_ivp(slope, (0, seconds + 1), [start, 0], dense_output=True, rtol=1e-9, atol=1e-9).sol
    return lambda times: solution(times)[0]


def _heights(times: np.ndarray, drop: float, gravity: float, elasticity: float) -> np.ndarray:
    speed = np.sqrt(2 * gravity * drop)
    heights, impact = drop - gravity * times**2 / 2, speed / gravity
    for _ in range(60):
        speed *= elasticity
        since = times - impact
        heights = np.where(since > 0, speed * since - gravity * since**2 / 2, heights)
        impact += 2 * speed / gravity
    return heights.clip(0)


def plan_shot(system: str, random: np.random.Generator, size: tuple[int, int] = (480, 360), seconds: float = 5) -> Shot:
    """A random scene that fills the picture. `seconds` is the length of a repeating motion."""
    (width, height), draw, side = size, random.uniform, random.choice([-1, 1])
    gravity, damping = height * draw(2, 6), draw(0.02, 0.2) * 5 / seconds
    if system == "pendulum":
        rate, length = draw(8, 40), height * draw(0.5, 1.2)
        angle = _solved(lambda a, v: -rate * np.sin(a) - damping * v, side * height / length * draw(0.2, 0.45), seconds)
        truth = {"g_over_l": rate, "damping": damping}

        def path(t: np.ndarray) -> np.ndarray:
            return np.c_[width / 2 + length * np.sin(angle(t)), 0.85 * height + length * (np.cos(angle(t)) - 1)]
    elif system == "oscillator":
        rate = draw(15, 120)
        extension = _solved(lambda s, v: -rate * s - damping * v, height * draw(0.1, 0.3), seconds)
        truth = {"k_over_m": rate, "damping": damping}

        def path(t: np.ndarray) -> np.ndarray:
            return np.c_[np.full_like(t, 0.45 * width), height / 2 + extension(t)]
    elif system == "sliding_block":
        slope, seconds = np.radians(draw(10, 35)), draw(0.9, 1.6)
        truth = {"acceleration": 1.5 * width / seconds**2, "inclination": np.degrees(slope)}

        def path(t: np.ndarray) -> np.ndarray:
            along = 0.75 * width * ((t / seconds) ** 2 - 0.5)
            return np.c_[width / 2 + side * along * np.cos(slope), height / 2 + along * np.sin(slope)]
    elif system == "bouncing_ball":
        seconds, elasticity, sideways = draw(1.8, 2.6), draw(0.6, 0.9), side * width * draw(0, 0.15)
        truth = {"gravity": gravity, "elasticity": elasticity}

        def path(t: np.ndarray) -> np.ndarray:
            return np.c_[width / 2 + sideways * t, 0.88 * height - _heights(t, 0.75 * height, gravity, elasticity)]
    else:
        rise = height * draw(0.4, 0.7)
        seconds, truth = 2 * np.sqrt(2 * rise / gravity), {"gravity": gravity}

        def path(t: np.ndarray) -> np.ndarray:
            phase = t / seconds - 0.5
            return np.c_[width * (0.5 + 0.75 * side * phase), 0.85 * height - rise * (1 - 4 * phase**2)]

    return Shot(system, path, truth, seconds, size, height * draw(0.012, 0.04))


def _room(size: tuple[int, int], random: np.random.Generator) -> np.ndarray:
    """A blotchy wall with a few boxes on it."""
    wall = cv2.resize(
        random.uniform(90, 190, (5, 7, 1)) + random.uniform(-15, 15, (5, 7, 3)),
        size,
        interpolation=cv2.INTER_CUBIC,
    )
    for _ in range(14):
        left, top = random.uniform(0, size).astype(int)
        width, height = (random.uniform(0.02, 0.15, 2) * size).astype(int)
        wall[top : top + height, left : left + width] += random.uniform(-35, 35)
    return cv2.GaussianBlur(wall.astype(np.float32), (0, 0), 0.8)


def _paint(
    frame: np.ndarray,
    centres: np.ndarray,
    shot: Shot,
    colour: np.ndarray,
    opacity: float = 1,
    soft: float = 1,
) -> None:
    """Blend in the object, averaged over its positions during the exposure."""
    low = np.clip(centres.min(axis=0) - 1.5 * shot.radius - 4, 0, shot.size).astype(int)
    high = np.clip(centres.max(axis=0) + 1.5 * shot.radius + 4, 0, shot.size).astype(int)
    x = np.abs(np.arange(low[0], high[0]) + 0.5 - centres[:, 0, None, None])
    y = np.abs(np.arange(low[1], high[1])[:, None] + 0.5 - centres[:, 1, None, None])
    reach = np.maximum(x / 1.4, y) if shot.system == "sliding_block" else np.hypot(x, y)
    cover = opacity * np.clip((shot.radius - reach) / soft + 0.5, 0, 1).mean(axis=0)[..., None]
    window = frame[low[1] : high[1], low[0] : high[0]]
    window += cover * (colour - window)


def film(shot: Shot, random: np.random.Generator) -> Iterator[np.ndarray]:
    """The shot's uint8 frames."""
    room, colour = (
        _room(shot.size, random),
        random.permutation([random.uniform(170, 250), random.uniform(20, 200), 30]),
    )
    grain = random.normal(0, shot.noise, (shot.size[1] + 64, *room.shape[1:])).astype(np.float32)
    for time in np.arange(-shot.hold, shot.seconds, 1 / shot.fps):
        centres = shot.path(np.clip(time + np.linspace(-0.5, 0.5, 7) * shot.exposure / shot.fps, 0, None))
        frame = room.copy()
        if shot.shadow:
            _paint(frame, centres + shot.radius * np.array([1.8, 1.2]), shot, np.zeros(3), shot.shadow, soft=3)
        _paint(frame, centres, shot, colour)
        if shot.drift:
            shift = shot.drift * np.array([np.sin(2.1 * time), np.cos(1.3 * time)])
            frame = cv2.warpAffine(frame, np.c_[np.eye(2), shift], shot.size, borderMode=cv2.BORDER_REFLECT)
        offset = random.integers(64)
        frame = cv2.scaleAdd(frame, 1 + shot.flicker * random.uniform(-1, 1), grain[offset : offset + len(frame)])
        yield cv2.convertScaleAbs(cv2.max(frame, 0))


def save(
    path: Path,
    frames: Iterable[np.ndarray],
    fps: float = 30,
    codec: str = "libx264",
    quality: int = 23,
    rotation: int = 0,
    tags: dict[str, str] | None = None,
) -> Path:
    """Encode frames. With a `rotation` they are stored turned, under a tag that turns them back."""
    muxing = {"movflags": "use_metadata_tags"} if path.suffix.lower() in (".mp4", ".mov") else {}
    with av.open(str(path), "w", options=muxing) as container:
        container.metadata.update(tags or {})
        options = {"crf": str(quality), "preset": "veryfast"} | CODEC_OPTIONS[codec]
        stream = container.add_stream(codec, Fraction(fps).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        stream.cctx.thread_count = 2  # the coded pictures depend on it, and should not depend on the machine
        stream.set_display_rotation(rotation)
        for index, frame in enumerate(frames):
            even = frame[: frame.shape[0] // 2 * 2, : frame.shape[1] // 2 * 2]
            stored = np.ascontiguousarray(np.rot90(even, -rotation // 90))
            if index == 0:
                stream.cctx.height, stream.cctx.width, stream.cctx.pix_fmt = *stored.shape[:2], "yuv420p"
            container.mux(stream.encode(av.VideoFrame.from_ndarray(stored, "rgb24")))
        container.mux(stream.encode())
    return path


def main(system: str, out: Path, seconds: float = 5, seed: int = 0) -> None:
    """Write one simulated clip of 640×480."""
    random = np.random.default_rng(seed)
    shot = plan_shot(system, random, (640, 480), seconds)
    save(out, film(shot, random), shot.fps)


if __name__ == "__main__":
    typer.run(main)
