"""A second process for `measure`, which loads torch and Matplotlib while the first tracks the object."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from importlib import import_module
from multiprocessing import active_children

from harness.processes import child_process


def _preload(refine: bool) -> None:
    import_module("matplotlib.figure")
    pixels = import_module("harness.measure.pixels")
    if refine:
        pixels.refining_model()


@contextmanager
def helper_process(refine: bool) -> Iterator[Executor]:
    with child_process() as helper:
        helper.submit(_preload, refine)
        try:
            yield helper
        finally:
            # Its results are in, and neither a refusal nor the exit should wait for torch.
            for child in active_children():
                child.terminate()
