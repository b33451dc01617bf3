"""Settings, checked against dataclasses."""

import hashlib
import json
from typing import Any, cast

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from harness.errors import Refusal

LARGEST_SETTING = 100_000_000


def typed[Schema](schema: type[Schema], content: Any, key: str = "") -> Schema:
    """`content` as an instance of the dataclass `schema`, or a refusal that names the key at fault."""
    try:
        return cast(Schema, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(schema), content)))
    except OmegaConfBaseException as error:
        raise Refusal(f"{key}{error.full_key}: {str(error).splitlines()[0]}") from error


def checked_settings[Schema](schema: type[Schema], settings: dict[str, Any]) -> Schema:
    """A model's settings as the dataclass `schema`. Its counts must be positive, its other numbers not negative."""
    checked = typed(schema, settings, "model.")
    for name, value in vars(checked).items():
        if type(value) in (int, float) and not (least := int(isinstance(value, int))) <= value <= LARGEST_SETTING:
            raise Refusal(f"model.{name} must lie from {least} to {LARGEST_SETTING}.")
    return checked


def digest(content: Any) -> str:
    """A short name for settings."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:8]
