"""What the machine offers, on whichever backend Keras runs."""

import importlib
from typing import Any

import keras
from keras import layers, ops
from numpy._core._multiarray_umath import __cpu_features__

Tensor = Any


def sees_gpu() -> bool:
    backend = keras.backend.backend()
    framework = importlib.import_module(backend)
    if backend == "tensorflow":
        return bool(framework.config.list_physical_devices("GPU"))
    return framework.default_backend() == "gpu" if backend == "jax" else framework.cuda.is_available()


def fast_precision() -> str:
    """Half precision is slower than full on a CPU that has no instructions for it."""
    return "mixed_bfloat16" if __cpu_features__.get("AVX512BF16") and not sees_gpu() else "float32"


class Frames(layers.Layer):
    """Training videos (N, T, H, W, 3) that stay on the device, so that a batch is only their numbers."""

    def __init__(self, videos: Any) -> None:
        super().__init__()
        self.length, flat = videos.shape[1], videos.reshape(-1, *videos.shape[2:])
        self.frames = self.add_weight(
            shape=flat.shape, initializer=lambda *_, **__: flat, dtype="uint8", trainable=False
        )
        self.built = True

    def call(self, batch: dict[str, Tensor]) -> Tensor:
        """The frames (B, H, W, 3), from 0 to 1, of the batch's `video` and `frame` numbers, which broadcast."""
        numbers = ops.reshape(batch["video"] * self.length + batch["frame"], (-1,))
        return ops.cast(ops.take(self.frames, numbers, axis=0), "float32") / 255
