# conda env create -f environment.yml, from the project's folder. It installs the versions that `make setup` does.
name: physvid
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[paig,ppi,dev]
