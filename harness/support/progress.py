"""Progress bars, on standard error and only in a terminal."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from operator import length_hint

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress


def progress[Item](items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    with shared_progress(label, total or length_hint(items) or None) as advance:
        for item in items:
            yield item
            advance()


@contextmanager
def shared_progress(label: str, total: int | None) -> Iterator[Callable[[], None]]:
    """A function by which several threads advance one bar.

    Once the block has ended, as it does at Ctrl-C, the function raises, and so stops the threads that still work.
    """
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(escape(label), total=total)

        def advance() -> None:
            if not bar.tasks:
                raise CancelledError
            bar.advance(task)

        try:
            yield advance
        finally:
            bar.remove_task(task)
