import pytest
from hypothesis import settings

from harness.processes import tune_process

tune_process()
settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def bounce(tmp_path_factory):
    """A small bouncing-ball dataset. Copy it before changing it."""
    from tests.helpers import make_dataset

    return make_dataset(tmp_path_factory.mktemp("data") / "bounce.h5", "bouncing_ball", "experiment.train=32")
