# For a Linux machine with an NVIDIA GPU: conda env create -f environment.yml, from the project's folder.
# Both frameworks must bring the same CUDA libraries. torch 2.11 and later use CUDA 13, and TensorFlow uses CUDA 12.
name: physvid
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - tensorflow[and-cuda]==2.20.0
      - torch==2.10.0
      - --editable .[all,dev]
