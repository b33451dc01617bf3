"""The Hydra entry: `python -m harness.run model=M experiment=E`."""

import os
import sys
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig

from harness.config import Config, check_choices, config_folder, hydra_refusal, quote_paths, typed
from harness.errors import Refusal, refusals_as_messages
from harness.job import run, run_apart
from harness.processes import tune_process


@hydra.main(str(config_folder()), "config", version_base="1.3")
def main(content: DictConfig) -> None:
    job = HydraConfig.get()
    if job.mode is not RunMode.MULTIRUN:
        with refusals_as_messages():
            run(typed(Config, content))
        return
    config = typed(Config, content)
    config.out = config.out and str(Path(config.out) / str(job.job.num))
    # Launchers reuse their processes, and TensorFlow and torch can crash when one process loads both.
    if reason := run_apart(config):
        raise Refusal(f"job {job.job.num} ({job.job.override_dirname}) failed: {reason}")


if __name__ == "__main__":
    tune_process()
    with refusals_as_messages():
        check_choices(sys.argv[1:])
        sys.argv[1:] = quote_paths(sys.argv[1:])
        # Hydra then hands a job's error on, instead of printing its traceback.
        if {"-m", "--multirun"} & set(sys.argv):
            os.environ["HYDRA_FULL_ERROR"] = "1"
        try:
            main()
        except HydraException as error:
            raise hydra_refusal(error) from error
