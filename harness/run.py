"""The Hydra entry: `python -m harness.run model=M experiment=E`."""

import sys
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from harness.config import Config, config_folder, quote_paths, typed
from harness.errors import Refusal, refusals_as_messages
from harness.files import fresh_folder
from harness.processes import child_process, single_threaded_blas


def run(config: Config) -> None:
    if config.model is None:
        raise Refusal("Name a model, as in: python -m harness.run model=ppi experiment=bouncing_ball")
    if not {"name", "_target_"} <= set(config.model):
        raise Refusal("The model's config needs the keys name and _target_.")
    if (config.experiment is None) == (config.dataset is None):
        raise Refusal("Give either experiment=NAME or dataset=FILE.h5.")
    if config.test_videos < 1:
        raise Refusal("test_videos must be at least 1.")
    # These load SciPy, OpenCV and Matplotlib, which --help and a bad argument should not wait for.
    from harness.data.generate import ensure_dataset
    from harness.data.real import real_datasets
    from harness.protocol import run_model
    from harness.scoring.run_folder import describe

    data_dir = Path(config.data_dir).expanduser()
    if config.experiment is None:
        paths = [Path(str(config.dataset)).expanduser()]
    elif config.experiment.real:
        paths = real_datasets(config.experiment.name, config.style.name, data_dir)
    else:
        paths = [ensure_dataset(config.experiment, config.style, config.data_seed, data_dir)]
    label = f"{config.model['name']}-{config.experiment.name if config.experiment else paths[0].stem}"
    out = Path(config.out).expanduser() if config.out else fresh_folder(Path(config.runs_dir).expanduser(), label)
    for path in paths:
        folder = out if len(paths) == 1 else out / path.stem
        print(describe(run_model(config, path, folder)))
        print(f"Wrote {folder}", flush=True)


@hydra.main(str(config_folder()), "config", version_base="1.3")
def main(content: DictConfig) -> None:
    with refusals_as_messages():
        config, job = typed(Config, content), HydraConfig.get()
        if job.mode is not RunMode.MULTIRUN:
            return run(config)
        config.out = config.out and str(Path(config.out) / str(job.job.num))
        # A sweep reuses its process, and TensorFlow and torch can crash when one process loads both.
        with child_process() as pool:
            return pool.submit(run, config).result()


if __name__ == "__main__":
    single_threaded_blas()
    sys.argv[1:] = quote_paths(sys.argv[1:])
    main()
