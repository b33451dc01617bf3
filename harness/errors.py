"""Errors that commands show as a message, without a traceback."""

import difflib
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.util import find_spec


class Refusal(Exception):
    """The input cannot be used. The message names the file or key at fault."""


class Failure(Refusal):
    """A model could not do a run that was properly asked for. The report shows it as failed."""


def unknown(kind: str, name: str, known: Collection[str]) -> str:
    """A message for a name that is not among the known ones, with the nearest if one is near."""
    matches = difflib.get_close_matches(name.lower(), known, 1) or [one for one in known if name.lower() in one][:1]
    near = "".join(f" Did you mean '{match}'?" for match in matches)
    return f"Unknown {kind} '{name}'.{near} The {kind}s are: {', '.join(sorted(known))}."


def require(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            cure = f'In the physvid folder, run: pip install ".[{extra}]"'
            raise Refusal(f"This needs '{module}', which is not installed. {cure}")


@contextmanager
def refusals_as_messages() -> Iterator[None]:
    """Print a refusal, or a failure of the disk, to standard error and exit with status 1."""
    try:
        yield
    except (Refusal, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(1) from None
