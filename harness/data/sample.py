"""Check an experiment's settings, and draw its scenes."""

import numpy as np

from harness.config import Experiment
from harness.data.layout import SPLITS, check_size
from harness.errors import Refusal
from harness.physics import get_system
from harness.physics.least_squares import bounds
from harness.physics.system import Stage


def _ranges(experiment: Experiment) -> dict[str, np.ndarray]:
    ranges = {}
    for name, value in sorted(experiment.constants.items()):
        ends = value if isinstance(value, list) else [value, value]
        numbers = len(ends) == 2 and all(isinstance(end, int | float) for end in ends)
        if not (numbers and np.isfinite(ends).all() and ends[0] <= ends[1]):
            raise Refusal(f"experiment.constants.{name} must be a number or [low, high], not {value}.")
        ranges[name] = np.array(ends, float)
    return ranges


def _arrange(experiment: Experiment, shares: np.ndarray) -> np.ndarray:
    """Packed scenes (N, P), given how far along its range each constant lies, (N, C)."""
    system, look = get_system(experiment.system), experiment.look
    ranges = _ranges(experiment).items()
    constants = {name: low + (high - low) * share for (name, (low, high)), share in zip(ranges, shares.T, strict=True)}
    try:
        with np.errstate(all="ignore"):
            values = system.arrange(constants, Stage(experiment.size, experiment.size, look.width, look.height))
    except KeyError as error:
        raise Refusal(f"experiment.constants needs {error} for the system '{system.name}'.") from error
    return system.pack(values)


def sample_scenes(experiment: Experiment, count: int, random: np.random.Generator) -> np.ndarray:
    return _arrange(experiment, random.random((count, len(experiment.constants))))


def check_experiment(experiment: Experiment) -> None:
    """Refuse settings that are impossible, or past the limits, before anything is written."""
    look = experiment.look
    colours = [look.colour, look.background, look.ground or look.colour]
    rules = {
        "dt must be positive": 0 < experiment.dt < np.inf,
        "observed_frames must be at least 2, and less than frames": 2 <= experiment.observed_frames < experiment.frames,
        "test must be at least 1, and train and valid at least 0": experiment.test >= 1
        and min(experiment.train, experiment.valid) >= 0,
        "look.shape must be disc or box": look.shape in ("disc", "box"),
        "look.width and look.height must lie between 1 and size": all(
            1 <= side <= experiment.size for side in (look.width, look.height)
        ),
        "look needs colours of three numbers from 0 to 255": all(
            len(colour) == 3 and 0 <= min(colour) <= max(colour) <= 255 for colour in colours
        ),
    }
    for rule, holds in rules.items():
        if not holds:
            raise Refusal(f"experiment.{rule}.")
    most = max(getattr(experiment, split) for split in SPLITS)
    check_size(most, experiment.frames, experiment.size, experiment.size, "experiment")
    system = get_system(experiment.system)
    corners = np.random.default_rng(0).integers(2, size=(256, len(experiment.constants)))
    scenes = _arrange(experiment, corners)
    for name, column, low, high in zip(system.names, scenes.T, *bounds(system), strict=True):
        wrong = column[~(np.isfinite(column) & (low <= column) & (column <= high))]
        if len(wrong):
            raise Refusal(f"experiment.constants give {name} = {wrong[0]:g}; it must lie from {low:g} to {high:g}.")
    if np.max(system.rate(system.unpack(scenes))) * experiment.dt > 4 * np.pi:
        raise Refusal("experiment.constants give more than two cycles between frames. Lower experiment.dt.")
