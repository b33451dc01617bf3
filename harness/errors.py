"""Errors that commands show as a message, without a traceback."""

import difflib
import re
import signal
import sys
from collections.abc import Collection, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from importlib.util import find_spec

INTERRUPTED_STATUS = 130
"""The exit status that shells give a program that Ctrl-C ended."""

# OpenCV, HDF5, PyAV, torch and TensorFlow each have their own class for these two faults, so the text tells them.
OUT_OF_MEMORY = re.compile(
    r"out of memory|insufficient memory|failed to allocate|(can't|cannot) allocate|memory allocation failed"
    r"|\bOOM when|bad_alloc|can't start new thread|failed to map segment",
    re.IGNORECASE,
)
OUT_OF_SPACE = re.compile(r"no space left|not enough space|quota exceeded|file too large", re.IGNORECASE)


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


def explain(error: BaseException) -> str | None:
    """What to tell the user about an error of the input or the machine. A fault in the code gives None."""
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, MemoryError) or OUT_OF_MEMORY.search(str(error)):
        return "The memory ran out. Close other programs, or use fewer videos, frames or jobs."
    if found := OUT_OF_SPACE.search(str(error)):
        return f"The disk is full ({found[0].lower()}). Free some space, or write to another disk."
    if isinstance(error, BrokenExecutor):
        return "A child process was killed, as happens when the memory runs out. Use fewer videos, frames or jobs."
    return str(error) if isinstance(error, OSError) else None


@contextmanager
def errors_as_refusals() -> Iterator[None]:
    """Raise every error that `explain` knows as a `Refusal`."""
    try:
        yield
    except Exception as error:
        if isinstance(error, Refusal) or (message := explain(error)) is None:
            raise
        raise Refusal(message) from error


@contextmanager
def _clean_interruption() -> Iterator[None]:
    """Let Ctrl-C end the block with a `KeyboardInterrupt` and no other error.

    Inside h5py, it can turn into another error, or leave half-made objects that print errors when they are freed.
    """
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        sys.excepthook = lambda *_: None
        sys.unraisablehook = lambda _: None
        raise KeyboardInterrupt

    # A program that was started in the background ignores Ctrl-C.
    if (before := signal.getsignal(signal.SIGINT)) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        if interrupted:
            raise KeyboardInterrupt


@contextmanager
def refusals_as_messages() -> Iterator[None]:
    """Exit with one message on standard error after Ctrl-C, or after any error that `explain` knows."""
    try:
        with _clean_interruption(), errors_as_refusals():
            yield
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        raise SystemExit(INTERRUPTED_STATUS) from None
    except Refusal as refusal:
        print(f"Error: {refusal}", file=sys.stderr)
        raise SystemExit(1) from None
