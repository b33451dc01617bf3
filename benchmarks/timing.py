"""The time and peak memory of a command, as a whole process."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.{2 if self.seconds < 2 else 1}f} s, {self.megabytes:.0f} MB"


def timed(module: str, *arguments: object, folder: Path | None = None, refused: bool = False) -> Cost:
    """Run `python -m module` in `folder`. A command that should work and does not, or the reverse, is an error.

    Linux counts the caller's memory at the start into the peak, so the caller should be small.
    """
    command, started = [sys.executable, "-m", module, *map(str, arguments)], time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, cwd=folder, text=True)
    assert child.stderr
    messages = child.stderr.read()
    _, status, usage = os.wait4(child.pid, 0)
    if bool(status) != refused:
        raise RuntimeError(f"{' '.join(command)} ended with status {status}:\n{messages}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6)
