"""What the machine offers, on whichever backend Keras runs."""

import importlib
from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np
from keras import layers, ops
from numpy._core._multiarray_umath import __cpu_features__

Tensor = Any
Batch = dict[str, Tensor]
VALUES_AT_ONCE = 2**20


def sees_gpu() -> bool:
    backend = keras.backend.backend()
    framework = importlib.import_module(backend)
    if backend == "tensorflow":
        return bool(framework.config.list_physical_devices("GPU"))
    return framework.default_backend() == "gpu" if backend == "jax" else framework.cuda.is_available()


def fast_precision() -> str:
    """Half precision is slower than full on a CPU that has no instructions for it."""
    return "mixed_bfloat16" if __cpu_features__.get("AVX512BF16") and not sees_gpu() else "float32"


class DeviceData(layers.Layer):
    """Arrays with one row for each example. They stay on the device, so that only row numbers travel at each step."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        super().__init__()
        self.arrays = {name: self._stored(array) for name, array in arrays.items()}
        self.built = True

    def _stored(self, array: np.ndarray) -> keras.Variable:
        dtype = "uint8" if array.dtype == np.uint8 else "float32"
        values = array.astype(dtype, copy=False)
        return self.add_weight(shape=array.shape, initializer=lambda *_, **__: values, dtype=dtype, trainable=False)

    def call(self, rows: Tensor) -> Batch:
        """The `rows` (B,) of each array, as floats. Bytes are colours, and become values from 0 to 1."""
        batch = {}
        for name, array in self.arrays.items():
            values = ops.cast(_gather(array, rows), "float32")
            batch[name] = values / 255 if array.dtype == "uint8" else values
        return batch


def _gather(array: keras.Variable, rows: Tensor) -> Tensor:
    if keras.backend.backend() == "tensorflow":
        # TensorFlow can gather bytes on a GPU only from a variable. `take` would copy the whole array to the host.
        return array.value.sparse_read(rows)
    return ops.take(array, rows, axis=0)


def as_feed(batches: Iterator[np.ndarray]) -> Any:
    """Batches of row numbers, as `fit` takes them."""
    if keras.backend.backend() != "tensorflow":
        return ((rows,) for rows in batches)
    tf = importlib.import_module("tensorflow")
    options = tf.data.Options()
    # Otherwise `fit` ends by waiting for the tuner's thread, which may sleep for seconds.
    options.autotune.enabled = False
    dataset = tf.data.Dataset.from_generator(lambda: batches, output_signature=tf.TensorSpec([None], tf.int32))
    return dataset.with_options(options)


def compiled(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """A function of float tensors as one graph, for any lengths of their first two axes.

    Run step by step, TensorFlow spends far longer on calling a small operation than on computing it.
    """
    if keras.backend.backend() != "tensorflow":
        return function
    tf = importlib.import_module("tensorflow")
    graph = tf.function(function, autograph=False)

    def call(*tensors: Tensor) -> Tensor:
        shapes = [tf.TensorSpec([None, None, *tensor.shape[2:]]) for tensor in tensors]
        return graph.get_concrete_function(*shapes)(*tensors)

    return call


def evaluate(function: Callable[[Batch], Tensor], arrays: dict[str, np.ndarray], result_size: int = 0) -> np.ndarray:
    """A function's results for all rows of `arrays`, in batches that fit in memory. Bytes are scaled as in training.

    `result_size` is the number of values in one row's result. It matters only if that is far larger than the row.
    """
    rows = len(next(iter(arrays.values())))
    values = sum(array.size for array in arrays.values()) + rows * result_size
    batches = min(rows, 1 + values // VALUES_AT_ONCE)
    results = []
    for part in np.array_split(np.arange(rows), batches):
        scaled = {name: array[part] / (255 if array.dtype == np.uint8 else 1) for name, array in arrays.items()}
        result = function({name: ops.convert_to_tensor(array.astype(np.float32)) for name, array in scaled.items()})
        results.append(ops.convert_to_numpy(ops.cast(result, "float32")))
    return np.concatenate(results)
