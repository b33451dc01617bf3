import ast
import shutil
from pathlib import Path

import pytest

from tests.helpers import ROOT, python

PACKAGES = {name: name for name in ("harness", "latent_ode", "paig", "physvid", "ppi")} | {"conf": "harness/conf"}
"""Each folder of the source, and where it is installed."""


@pytest.mark.slow
def test_a_wheel_holds_everything_and_runs_the_example():
    for package in PACKAGES:
        shutil.copytree(ROOT / package, Path("source", package), ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, "source")
    python("-m", "pip", "wheel", "--no-deps", "./source")
    python("-m", "pip", "install", "--no-deps", "--no-compile", "--target", "site", *Path().glob("*.whl"))
    for package, installed in PACKAGES.items():
        files = [path.relative_to(Path("source", package)) for path in Path("source", package).rglob("*.*")]
        assert [file for file in files if not Path("site", installed, file).exists()] == []
    top_level = {path.name for path in Path("site").iterdir() if "-" not in path.name}
    assert top_level == {"bin", *PACKAGES} - {"conf"}

    site, example = str(Path("site").resolve()), ROOT / "examples/own_model.py"
    where = python("-c", "import physvid, harness.runs.config as c; print(physvid, c.config_folder())", PYTHONPATH=site)
    assert where.stdout.count(site) == 2
    assert len(example.read_text().splitlines()) <= 20
    printed = dict(line.split(" ", 1) for line in python(example, PYTHONPATH=site).stdout.splitlines())
    errors = {name: ast.literal_eval(scores)["position_error"] for name, scores in printed.items()}
    assert errors["ppi"] < 0.5 and errors["linear"] < 3
