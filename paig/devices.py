"""Choose the device, on whichever backend Keras runs."""

import importlib

import keras

from harness.model import Refusal


def _sees_gpu(backend: str) -> bool:
    framework = importlib.import_module(backend)
    if backend == "tensorflow":
        return bool(framework.config.list_physical_devices("GPU"))
    return framework.default_backend() == "gpu" if backend == "jax" else framework.cuda.is_available()


def choose_device(wanted: str) -> str:
    """`cpu` or `cuda`, for `auto`, `cpu` or `cuda`."""
    backend = keras.backend.backend()
    if wanted != "cpu" and _sees_gpu(backend):
        return "cuda"
    if wanted == "cuda":
        raise Refusal(f"device=cuda, but {backend} sees no GPU. Use device=cpu, or install its CUDA build.")
    return "cpu"
