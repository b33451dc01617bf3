"""Child processes, and the messages for Ctrl-C and for a machine that runs out of memory."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import psutil
import pytest

from harness.errors import explain, refusals_as_messages
from harness.support.processes import map_in_children
from tests.helpers import ROOT

ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}
UNGUARDED_SCRIPT = """
import os, sys, time
from harness.support.processes import ChildProcesses
print("started", flush=True)
with ChildProcesses() as child:
    print(child.submit(os.getpid).result(), flush=True)
    print(child.submit(lambda: os.environ["OMP_WAIT_POLICY"]).result(), flush=True)
    child.submit(time.sleep, 600).result()
"""


def test_a_child_does_not_repeat_the_script_and_ends_when_its_parent_is_killed():
    Path("script.py").write_text(UNGUARDED_SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([sys.executable, "script.py"], env={"PYTHONPATH": str(ROOT)}, **pipes) as parent:
        first, pid, policy = (parent.stdout.readline().strip() for _ in range(3))
        parent.kill()
        # The output ends only once every process that holds it has.
        assert (first, policy, parent.stdout.read()) == ("started", "PASSIVE", "")
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)


def test_a_child_that_dies_takes_only_its_own_task():
    def pid_or_die(task):
        return os._exit(9) if task == "die" else os.getpid()

    calls = dict(map_in_children(pid_or_die, ["a", "b", "die", "c"], jobs=1, reuse=True))
    assert calls["a"].result() == calls["b"].result() != calls["c"].result()
    assert "killed" in explain(calls["die"].exception())


@pytest.mark.slow
def test_a_job_leaves_standard_input_alone(bounce):
    """A thread that blocks on a piped standard input deadlocks the import of SciPy on Windows."""
    Path("model").mkdir()
    Path("model/reader.yaml").write_text("{name: reader, _target_: reader.Reader}")
    Path("reader.py").write_text(
        "import os\nfrom harness.baselines.static import Static\nclass Reader(Static):\n"
        "    def fit(self, observations):\n        print('terminal', os.fstat(0).st_ino)\n"
    )
    command = [sys.executable, "-m", "harness.run", "-m", "-cd", ".", "model=reader", f"dataset={bounce}"]
    with Path("reader.py").open() as given:
        printed = subprocess.check_output(command, stdin=given, env=ENVIRONMENT, text=True)
    assert f"terminal {Path('reader.py').stat().st_ino}" in printed


@pytest.mark.slow
def test_ctrl_c_ends_a_run_with_one_line():
    command = [sys.executable, "-m", "harness.run", "model=static", "experiment=pendulum"]
    options = {"stderr": subprocess.PIPE, "text": True, "env": ENVIRONMENT}
    # A test that runs in the background would hand on that Ctrl-C is ignored.
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options) as run:
        while not any(Path().glob("datasets/.*.partial")):
            assert run.poll() is None
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        assert (run.stderr.read(), run.wait()) == ("Interrupted.\n", 130)
    assert not any(Path().glob("datasets/*.h5"))


INTERRUPTED_LIBRARY = """
import signal
from harness.errors import refusals_as_messages

class HalfMade:
    def __del__(self):
        raise KeyError(0)

signal.signal(signal.SIGINT, signal.default_int_handler)
with refusals_as_messages():
    try:
        signal.raise_signal(signal.SIGINT)
    finally:
        HalfMade()
        raise TypeError
"""


def test_the_errors_that_ctrl_c_causes_in_a_library_are_not_shown():
    run = subprocess.run([sys.executable, "-c", INTERRUPTED_LIBRARY], capture_output=True, text=True, env=ENVIRONMENT)
    assert (run.stderr, run.returncode) == ("Interrupted.\n", 130)


def allocate_with_torch():
    import torch

    torch.empty(2**55)


@pytest.mark.parametrize(
    "allocate",
    [lambda: np.empty(2**55), lambda: cv2.resize(np.ones((2, 2)), (2**27, 2**27)), allocate_with_torch],
    ids=["numpy", "opencv", "torch"],
)
@pytest.mark.slow
def test_running_out_of_memory_gives_a_message(allocate, capsys):
    with pytest.raises(SystemExit, match="1"), refusals_as_messages():
        allocate()
    assert capsys.readouterr().err.startswith("Error: The memory ran out.")


def test_a_fault_in_the_code_keeps_its_traceback():
    with pytest.raises(ZeroDivisionError), refusals_as_messages():
        print(1 / 0)
