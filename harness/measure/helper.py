"""What a second process loads for `measure`, while the first looks for the object."""

from importlib import import_module


def preload(plot: bool, refine: bool) -> None:
    if plot:
        import_module("matplotlib.figure")
        import_module("matplotlib.backends.backend_agg")
    if refine:
        import_module("harness.measure.pixels").refining_model()
