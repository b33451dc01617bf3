"""How the commands use the machine's cores. Every child process is started here."""

import ctypes
import gc
import os
import platform
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from threading import Thread
from typing import Any

THREAD_VARIABLES = ("OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OPENCV_FOR_THREADS_NUM")
SLEEPING_THREADS = {
    "OMP_WAIT_POLICY": "PASSIVE",
    "KMP_BLOCKTIME": "0",
    "OPENCV_THREAD_POOL_ACTIVE_WAIT_MAIN": "0",
    "OPENCV_THREAD_POOL_ACTIVE_WAIT_WORKER": "0",
    "OPENBLAS_NUM_THREADS": "1",
}
"""By default these libraries' idle threads spin, and so take the cores from the threads that they wait for."""
KEEP_CHILDREN = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}
"""Loky replaces a child whose memory has grown, but ours grows because it holds a model."""
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
COLLECTED_AFTER = 10_000
"""New objects, after which Python looks for cycles. With its own 700, that is a fifth of the time of the imports."""
SWITCH_SECONDS = 0.0005
"""The longest that a thread waits for Python's lock. One that decodes needs it briefly, several times a frame."""


def tune_process() -> None:
    """Set up threads and memory for a command. Call it before NumPy loads."""
    for name, value in SLEEPING_THREADS.items():
        os.environ.setdefault(name, value)
    gc.set_threshold(COLLECTED_AFTER)
    sys.setswitchinterval(SWITCH_SECONDS)
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each training step hands its arrays back to the kernel, and pays a page fault for each page anew.
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 2**25)
        ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 2**30)


def peak_megabytes() -> float | None:
    """The most memory that this process has held, on Linux. getrusage would count its parent's too."""
    if sys.platform != "linux":
        return None
    (line,) = (line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    return int(line.split()[1]) * 1024 / 1e6


@contextmanager
def silenced() -> Iterator[None]:
    """Discard this process's standard error, where TensorFlow writes notes at any log level."""
    kept = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


def _start_child(lifeline: Connection) -> None:
    def end_with_parent() -> None:
        # Nothing is ever sent, so the wait ends only when the parent's end of the pipe closes.
        try:
            lifeline.poll(None)
        finally:
            os._exit(1)

    tune_process()
    Thread(target=end_with_parent, daemon=True).start()


class ChildProcesses(Executor):
    """`count` fresh interpreters to run functions in, each with at most `threads` threads if that is given.

    They do not run the caller's script again. They are killed when the `with` block ends, or when this process does.
    """

    def __init__(self, count: int = 1, threads: int | None = None) -> None:
        from loky import ProcessPoolExecutor

        limits = {name: os.environ.get(name, str(threads)) for name in THREAD_VARIABLES} if threads else {}
        self._child_end, self._parent_end = Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(
            count, initializer=_start_child, initargs=(self._child_end,), env=limits | KEEP_CHILDREN
        )

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future:
        return self._pool.submit(function, *arguments, **options)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._pool.shutdown(kill_workers=True)
        self._parent_end.close()
        self._child_end.close()


def map_in_children[Task](
    function: Callable[[Task], object], tasks: Iterable[Task], jobs: int, reuse: bool
) -> Iterator[tuple[Task, Future]]:
    """Each task with its finished call, as they end. `jobs` children work at a time, and share the cores.

    A child that dies takes only its own task with it. With `reuse`, a child that succeeded gets the next task too.
    """
    threads = max(1, (os.cpu_count() or 1) // jobs) if jobs > 1 else None
    waiting = deque(tasks)
    running: dict[Future, tuple[Task, ChildProcesses]] = {}
    idle: list[ChildProcesses] = []
    with ExitStack() as started:
        while waiting or running:
            while waiting and len(running) < jobs:
                child = idle.pop() if idle else started.enter_context(ChildProcesses(1, threads))
                task = waiting.popleft()
                running[child.submit(function, task)] = task, child
            for call in wait(running, return_when=FIRST_COMPLETED).done:
                task, child = running.pop(call)
                if reuse and call.exception() is None:
                    idle.append(child)
                else:
                    child.shutdown()
                yield task, call
