"""Build a model from its config, which is the only way that the harness reaches one."""

import gc
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from harness.errors import Refusal
from harness.runs.config import load_config
from harness.support.processes import silenced
from harness.support.settings import checked_settings

if TYPE_CHECKING:
    from harness.model import Model

DEVICES = ("auto", "cpu", "cuda")


class MissingExtra(Refusal):
    """A model's framework is not installed."""


def check_model(config: Mapping[str, Any], seed: int, device: str) -> None:
    """The checks that need no framework."""
    if not isinstance(config, Mapping) or not {"name", "_target_"} <= set(config):
        raise Refusal("The model's config needs the keys name and _target_.")
    if device not in DEVICES:
        raise Refusal(f"device must be one of {', '.join(DEVICES)}, not '{device}'.")
    if not 0 <= seed < 2**31:
        raise Refusal("seed must lie from 0 to 2147483647.")
    if "_settings_" in config:
        checked_settings(_resolve(config, "_settings_"), _settings(config))


def stored_settings(config: Mapping[str, Any], stored: Mapping[str, Any]) -> dict[str, Any]:
    """A checkpoint's settings for the model of `config`. Its settings class may translate old ones in `upgraded`."""
    schema = _resolve(config, "_settings_") if "_settings_" in config else None
    upgraded = getattr(schema, "upgraded", dict)
    return upgraded({key: value for key, value in stored.items() if key != "_settings_"})


def load_model(config: Mapping[str, Any], seed: int, device: str) -> Model:
    """The model that `config["_target_"]` names, with the config's other keys as its settings."""
    check_model(config, seed, device)
    return _resolve(config, "_target_")(seed=seed, device=device, **_settings(config))


def preload(name: str, config_dir: Path | None) -> None:
    """In a child: import a model's framework ahead of need."""
    # The collector would search the framework's new objects over and over.
    gc.disable()
    try:
        with silenced():
            _resolve(load_config([f"model={name}"], config_dir).model, "_target_")
    finally:
        gc.freeze()
        gc.enable()


def _settings(config: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if key not in ("_target_", "_settings_", "name", "extra")}


def _resolve(config: Mapping[str, Any], key: str) -> Any:
    module, _, name = config[key].rpartition(".")
    try:
        return resolve_name(f"{module}:{name}")
    except ModuleNotFoundError as error:
        cure = f' In the physvid folder, run: pip install ".[{config["extra"]}]"' if "extra" in config else ""
        raise MissingExtra(f"model={config['name']} needs '{error.name}', which is not installed.{cure}") from error
    except (AttributeError, ValueError) as error:
        raise Refusal(f"model.{key}: cannot load {config[key]}: {error}") from error
