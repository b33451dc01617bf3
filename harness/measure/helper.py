"""What a second process loads for `measure`, while the first tracks the object."""

from importlib import import_module


def preload(refine: bool) -> None:
    import_module("matplotlib.figure")
    if refine:
        import_module("harness.measure.pixels").refining_model()
