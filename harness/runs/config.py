"""The typed configuration of a run. Defaults stand here; the files in conf/ hold what differs."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from yaml import YAMLError

from harness.errors import Refusal, unknown
from harness.simulation.settings import Experiment, Style
from harness.support.settings import digest, typed

GROUPS = ("model", "experiment", "style", "conditions")
FLAT_STYLES = ("default", "blog")
UNREADABLE = (HydraException, YAMLError, UnicodeError)
PATH_KEYS = ("dataset", "checkpoint", "out", "data_dir", "runs_dir")


@dataclass
class Config:
    model: Any = None
    experiment: Experiment | None = None
    style: Style = field(default_factory=Style)
    conditions: dict[str, float] = field(default_factory=dict)
    dataset: str | None = None
    checkpoint: str | None = None
    masks: str | None = None
    seed: int = 0
    data_seed: int = 0
    device: str = "auto"
    test_videos: int = 20
    variant: str = ""
    out: str | None = None
    data_dir: str = "datasets"
    runs_dir: str = "runs"


def store_schema() -> None:
    """Make `Config` known to Hydra, under the name that conf/config.yaml uses."""
    ConfigStore.instance().store(name="schema", node=Config)


@contextmanager
def _own_hydra() -> Iterator[None]:
    """Hydra for conf/. The caller may be a Hydra app itself, so its state and its main config are set aside."""
    hydra, store = GlobalHydra.instance(), ConfigStore.instance()
    outer = hydra.hydra, store.repo
    hydra.hydra, store.repo = None, {name: entry for name, entry in store.repo.items() if name != "config.yaml"}
    try:
        store_schema()
        with initialize_config_dir(str(config_folder())):
            yield
    finally:
        GlobalHydra.instance().hydra, store.repo = outer


def config_folder() -> Path:
    """conf/, which lies inside the package once installed and beside it in a checkout."""
    installed = find_spec("harness.conf")
    if installed and installed.origin:
        return Path(installed.origin).parent
    return Path(__file__).resolve().parents[2] / "conf"


def _quoted(text: str) -> str:
    return "'" + re.sub(r"(\\*)('|$)", lambda found: found[1] * 2 + (found[2] and "\\'"), text) + "'"


def quote_paths(arguments: list[str]) -> list[str]:
    """Quote path values, since Hydra's grammar has no place for brackets, commas or accents."""

    sweep = {"-m", "--multirun"} & set(arguments)

    def quoted(argument: str) -> str:
        key, _, value = argument.partition("=")
        if key.lstrip("+") not in PATH_KEYS or value in ("", "null") or value[0] == value[-1] in "'\"":
            return argument
        paths = value.split(",") if sweep and key != "out" and not Path(value).exists() else [value]
        return f"{key}=" + ",".join(map(_quoted, paths))

    return [quoted(argument) for argument in arguments]


def check_choices(arguments: list[str]) -> None:
    """Refuse a model, experiment or style that has no file, with the near match."""
    folders, following = [config_folder()], [*arguments[1:], ""]
    for argument, after in zip(arguments, following, strict=False):
        option, _, value = argument.partition("=")
        if option.lstrip("+") == "hydra.searchpath" or option in ("--config-path", "-cp"):
            return
        if option in ("--config-dir", "-cd"):
            folders.append(Path(value or after))
    for argument in arguments:
        group, _, value = argument.partition("=")
        if group in GROUPS and re.fullmatch(r"[\w,.-]+", value := value.removeprefix("[").removesuffix("]")):
            known = [path.stem for folder in folders for path in (folder / group).glob("*.yaml")]
            for name in set(value.split(",")) - {"null", *known}:
                raise Refusal(unknown(group.removesuffix("s"), name, known))
    _check_room_options(arguments)


def _check_room_options(arguments: list[str]) -> None:
    """Refuse a room's options in a flat style, which has no such section and on which Hydra would crash."""
    given = dict(argument.lstrip("+").partition("=")[::2] for argument in arguments)
    if given.get("style", "default") in FLAT_STYLES:
        for key in given:
            if key.startswith(("style.room", "style.light")):
                raise Refusal(f"{key} is an option of rooms. Use style=room.")


def hydra_refusal(error: HydraException | YAMLError | UnicodeError) -> Refusal:
    if not isinstance(error, HydraException):
        return Refusal(f"A config file is not YAML in UTF-8: {error}")
    cause = f" {str(error.__cause__).splitlines()[0]}" if error.__cause__ else ""
    launcher = ' For joblib and Slurm, run in the physvid folder: pip install ".[sweeps]"' * ("/launcher" in str(error))
    return Refusal(str(error).partition("\nConfig search path")[0].strip() + cause + launcher)


def load_config(overrides: list[str], config_dir: Path | None = None) -> Config:
    """The configuration that `python -m harness.run` would make from these overrides and `--config-dir`."""
    check_choices([*overrides, *([f"--config-dir={config_dir}"] if config_dir else [])])
    search = [f"hydra.searchpath=[{_quoted(f'file://{config_dir.resolve()}')}]"] if config_dir else []
    try:
        with _own_hydra():
            return typed(Config, compose("config", [*quote_paths(overrides), *search]))
    except UNREADABLE as error:
        raise hydra_refusal(error) from error


def result_digest(config: Config, dataset: str) -> str:
    """A name for all that decides a run's result, given a name for its data."""
    places = {"out": None, "dataset": None, "data_dir": "", "runs_dir": ""}
    return digest([asdict(config) | places, dataset])
