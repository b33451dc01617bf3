"""How the commands use the machine's cores."""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from threading import Thread


def single_threaded_blas() -> None:
    """Call before NumPy loads. Its matrices here are small, and OpenBLAS's idle threads spin on the other cores."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _end_with_parent() -> None:
    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def child_process() -> ProcessPoolExecutor:
    """A fresh interpreter to run functions in, which does not outlive this one even if this one is killed."""
    return ProcessPoolExecutor(1, get_context("spawn"), _end_with_parent)
