"""Errors that commands show as a message, without a traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class Refusal(Exception):
    """The input cannot be used. The message names the file or key at fault."""


@contextmanager
def refusals_as_messages() -> Iterator[None]:
    """Print a refusal, or a failure of the disk, to standard error and exit with status 1."""
    try:
        yield
    except (Refusal, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(1) from None
