"""Build a model from its config, which is the only way that the harness reaches one."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from harness.errors import Refusal
from harness.model import Model

DEVICES = ("auto", "cpu", "cuda")


class MissingExtra(Refusal):
    """A model's framework is not installed."""


def load_model(config: Mapping[str, Any], seed: int, device: str) -> Model:
    """The model that `config["_target_"]` names, with the config's other keys as its settings."""
    if device not in DEVICES:
        raise Refusal(f"device must be one of {', '.join(DEVICES)}, not '{device}'.")
    if not 0 <= seed < 2**31:
        raise Refusal("seed must lie from 0 to 2147483647.")
    settings = {key: value for key, value in config.items() if key not in ("_target_", "name", "extra")}
    module, _, name = config["_target_"].rpartition(".")
    try:
        return resolve_name(f"{module}:{name}")(seed=seed, device=device, **settings)
    except ModuleNotFoundError as error:
        cure = f' In the physvid folder, run: pip install ".[{config["extra"]}]"' if "extra" in config else ""
        raise MissingExtra(f"model={config['name']} needs '{error.name}', which is not installed.{cure}") from error
