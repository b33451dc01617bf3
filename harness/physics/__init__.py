"""Physical systems, their integration, and fitting them to tracks.

A system is a module here that defines `SYSTEM`, under the system's own name.
"""

import difflib
import functools
import importlib
import pkgutil

from harness.errors import Refusal
from harness.physics.system import System


@functools.cache
def systems() -> dict[str, System]:
    modules = (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
    return {module.SYSTEM.name: module.SYSTEM for module in modules if hasattr(module, "SYSTEM")}


def get_system(name: str) -> System:
    if name not in systems():
        near = "".join(f" Did you mean '{match}'?" for match in difflib.get_close_matches(name, systems(), 1))
        raise Refusal(f"Unknown system '{name}'.{near} The systems are: {', '.join(systems())}.")
    return systems()[name]
