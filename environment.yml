# For a Linux machine with an NVIDIA GPU: conda env create -f environment.yml, from the project's folder.
name: physvid
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      - --editable .[all,cuda,dev]
