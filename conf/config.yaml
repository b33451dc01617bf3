defaults:
  - schema
  - model: null
  - experiment: null
  - style: default
  - conditions: []
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none
  - _self_

# The harness makes the run folder, so Hydra writes nothing of its own for a single run.
hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${runs_dir}/.sweeps/${now:%Y%m%d-%H%M%S-%f}
  job:
    chdir: false
