"""Physics-as-Inverse-Graphics (Jaques, Burke and Hospedales, ICLR 2020), in Keras 3 on TensorFlow 2.

An encoder reads positions, a physics cell rolls them on, and a decoder draws them.
"""

import os

# Keras would otherwise take its backend from the user's ~/.keras, which may name one that is not installed.
os.environ.setdefault("KERAS_BACKEND", "tensorflow")
# Otherwise the first job of a sweep takes all of a GPU's memory.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
