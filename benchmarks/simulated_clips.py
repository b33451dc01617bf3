"""The accuracy of `measure`, and how often its 95% intervals hold the truth, on simulated clips."""

import tempfile
from pathlib import Path

import numpy as np
import typer

from benchmarks.filming import SYSTEMS, film, plan_shot, save
from harness.errors import Refusal
from harness.measure import measure


def main(clips: int = 100, seed: int = 0, refine: bool = True) -> None:
    errors: dict[str, list[tuple[float, bool]]] = {}
    main_values = []
    for index in range(clips):
        random = np.random.default_rng([seed, index])
        shot = plan_shot(SYSTEMS[index % len(SYSTEMS)], random)
        shot.fps, shot.noise, shot.exposure = (
            random.choice([30, 60]),
            random.uniform(2, 8),
            random.uniform(0.1, 0.6),
        )
        shot.hold, shot.shadow, shot.drift, shot.flicker = (random.random(4) < 0.3) * [0.5, 0.35, 3, 0.05]
        with tempfile.TemporaryDirectory() as folder:
            path = save(Path(folder, "clip.mp4"), film(shot, random), shot.fps, quality=int(random.integers(20, 31)))
            try:
                values = measure(path, shot.system, refine=refine).parameters
            except Refusal as error:
                print(f"clip {index}: {error}")
                values = {}
        for place, (name, truth) in enumerate(shot.truth.items()):
            found = values.get(name)
            miss = abs(found.value - truth) if found and found.value is not None else np.inf
            result = (miss / truth, bool(found and found.stderr and miss <= 1.96 * found.stderr))
            errors.setdefault(f"{shot.system} {name}", []).append(result)
            main_values += [result] * (place == 0)
    for name, results in (errors | {"each clip's first value": main_values}).items():
        relative, held = np.transpose(results)
        accuracy = f"median {np.median(relative):7.3%}  worst {relative.max():7.2%}"
        print(f"{name:<30} {accuracy}  in interval {held.sum():.0f}/{len(held)}")


if __name__ == "__main__":
    typer.run(main)
