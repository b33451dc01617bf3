"""The Hydra entry: `python -m harness.run model=M experiment=E`."""

import os
import sys
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from harness.errors import Refusal, refusals_as_messages
from harness.runs.config import (
    UNREADABLE,
    Config,
    check_choices,
    config_folder,
    hydra_refusal,
    quote_paths,
    store_schema,
)
from harness.runs.job import run, run_apart
from harness.support.processes import tune_process
from harness.support.settings import typed


@hydra.main(str(config_folder()), "config")
def main(content: DictConfig) -> None:
    config, job = typed(Config, content), HydraConfig.get()
    if job.mode is not RunMode.MULTIRUN:
        # Here, since Hydra would print a line of its own before the message.
        with refusals_as_messages():
            return run(config)
    config.out = config.out and str(Path(config.out) / str(job.job.num))
    # Launchers reuse their processes, and TensorFlow and torch can crash when one process loads both.
    ((_, text, failed),) = run_apart([config])
    if failed:
        # Hydra goes on with the other jobs, and ends with the first one's error.
        print(message := f"Job {job.job.num} ({','.join(sorted(job.overrides.task))}) failed: {text}", file=sys.stderr)
        raise Refusal(message)
    print(text, end="", flush=True)


if __name__ == "__main__":
    tune_process()
    with refusals_as_messages():
        check_choices(sys.argv[1:])
        sys.argv[1:] = quote_paths(sys.argv[1:])
        # Hydra then hands its errors on, instead of printing them in its own way.
        os.environ["HYDRA_FULL_ERROR"] = "1"
        store_schema()
        try:
            main()
        except UNREADABLE as error:
            raise hydra_refusal(error) from error
