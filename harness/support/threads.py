"""Use further cores for work that mostly runs inside OpenCV, FFmpeg or NumPy, which release Python's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat
from typing import Any

AHEAD = 6  # items: enough to even out slow and quick ones, and few enough to hold as pictures
THREADS = 2  # with more, the threads mostly wait for Python's lock


def in_threads[Item](function: Callable[[Any], Item], items: Iterable[Any], threads: int = THREADS) -> Iterator[Item]:
    """Like `map`, but other threads work a few items ahead of the caller."""
    pool, waiting = ThreadPoolExecutor(threads), deque[Future[Item]]()
    try:
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > AHEAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def read_ahead[Item](items: Iterator[Item], count: int) -> Iterator[Item]:
    """The first `count` items, which another thread produces while the caller works on those before them."""
    return in_threads(next, repeat(items, count), threads=1)
