"""The typed configuration of a run. Defaults stand here; the files in conf/ hold what differs."""

import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, cast

from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from omegaconf import MISSING, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from harness.errors import Refusal

Schema = TypeVar("Schema")
PATH_KEYS = ("dataset", "checkpoint", "out", "data_dir", "runs_dir")


@dataclass
class Look:
    """How the object and its surroundings are drawn. Sizes are in pixels, colours are RGB."""

    shape: str = "disc"
    width: float = 6.0
    height: float = "${.width}"  # type: ignore[assignment]
    colour: list[int] = field(default_factory=lambda: [255, 0, 0])
    background: list[int] = field(default_factory=lambda: [0, 0, 0])
    ground: list[int] | None = None


@dataclass
class Experiment:
    """A synthetic dataset or, if `real`, a set of filmed ones.

    Each constant is a number, or [low, high] to draw one for each video.
    """

    name: str = MISSING
    system: str = MISSING
    real: bool = False
    constants: dict[str, Any] = field(default_factory=dict)
    size: int = 32
    frames: int = 42
    observed_frames: int = 12
    dt: float = 0.3
    train: int = 10_000
    valid: int = 1_000
    test: int = 1_000
    look: Look = field(default_factory=Look)
    # How the study's generator treats this system; they matter only in a style that takes Euler steps.
    velocity_first: bool = False
    whole_pixels: bool = True


@dataclass
class Style:
    name: str = "default"
    euler_steps: int | None = None
    hard_edges: bool = False


@dataclass
class Config:
    model: Any = None
    experiment: Experiment | None = None
    style: Style = field(default_factory=Style)
    dataset: str | None = None
    checkpoint: str | None = None
    seed: int = 0
    data_seed: int = 0
    device: str = "auto"
    test_videos: int = 20
    out: str | None = None
    data_dir: str = "datasets"
    runs_dir: str = "runs"


ConfigStore.instance().store(name="schema", node=Config)


def config_folder() -> Path:
    """conf/, which lies inside the package once installed and beside it in a checkout."""
    installed = find_spec("harness.conf")
    if installed and installed.origin:
        return Path(installed.origin).parent
    return Path(__file__).resolve().parents[1] / "conf"


def quote_paths(arguments: list[str]) -> list[str]:
    """Quote path values, since Hydra's grammar has no place for brackets, commas or accents."""

    sweep = {"-m", "--multirun"} & set(arguments)

    def quoted(argument: str) -> str:
        key, _, value = argument.partition("=")
        if key.lstrip("+") not in PATH_KEYS or value in ("", "null") or value[0] == value[-1] in "'\"":
            return argument
        paths = value.split(",") if sweep and key != "out" and not Path(value).exists() else [value]
        escaped = (re.sub(r"(\\*)('|$)", lambda found: found[1] * 2 + (found[2] and "\\'"), path) for path in paths)
        return f"{key}=" + ",".join(f"'{path}'" for path in escaped)

    return [quoted(argument) for argument in arguments]


def typed(schema: type[Schema], content: Any, key: str = "") -> Schema:
    """`content` as an instance of the dataclass `schema`, or a refusal that names the key at fault."""
    try:
        return cast(Schema, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(schema), content)))
    except OmegaConfBaseException as error:
        raise Refusal(f"{key}{error.full_key}: {str(error).splitlines()[0]}") from error


def load_config(overrides: list[str]) -> Config:
    """The configuration that `python -m harness.run` would make from these overrides."""
    try:
        with initialize_config_dir(str(config_folder()), version_base="1.3"):
            return typed(Config, compose("config", quote_paths(overrides)))
    except HydraException as error:
        cause = f" {str(error.__cause__).splitlines()[0]}" if error.__cause__ else ""
        raise Refusal(str(error).partition("\nConfig search path")[0].strip() + cause) from error
