"""What each framework sees. Each is asked in a process of its own, since the two may not share one."""

import os
import platform
import shutil
import subprocess
import sys
from importlib.util import find_spec

PROBES = {
    ("torch", "ppi"): """
import torch
print(torch.__version__, "built for", f"CUDA {torch.version.cuda}" if torch.version.cuda else "the CPU only", end="; ")
devices = [torch.ones(8, 8, device=f"cuda:{index}") for index in range(torch.cuda.device_count())]
print(", ".join(torch.cuda.get_device_name(one.device) for one in devices if (one @ one).sum() == 512) or "no GPU")
""",
    ("tensorflow", "paig"): """
import tensorflow as tf
cuda = tf.sysconfig.get_build_info().get("cuda_version")
print(tf.__version__, "built for", f"CUDA {cuda}" if cuda else "the CPU only", end="; ")
gpus = tf.config.list_physical_devices("GPU")
tf.nn.conv2d(tf.ones((1, 4, 4, 1)), tf.ones((3, 3, 1, 1)), 1, "SAME").numpy()
names = [tf.config.experimental.get_device_details(one).get("device_name", one.name) for one in gpus]
print(", ".join(names) or "no GPU")
""",
}


def _ask(*command: str) -> str:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode:
        return f"fails: {(result.stderr or result.stdout or f'status {result.returncode}').strip().splitlines()[-1]}"
    return "; ".join(result.stdout.strip().splitlines())


def doctor() -> None:
    """Show the GPUs that the driver, PyTorch and TensorFlow each see."""
    print(
        f"{'python':<12}{platform.python_version()} on {platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    )
    query = ("nvidia-smi", "--query-gpu=name,driver_version,memory.total", "--format=csv,noheader")
    print(f"{'driver':<12}{_ask(*query) if shutil.which(query[0]) else 'no nvidia-smi, so no NVIDIA GPU'}")
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        print(f"{'':<12}CUDA_VISIBLE_DEVICES is '{os.environ['CUDA_VISIBLE_DEVICES']}'")
    for (framework, extra), code in PROBES.items():
        missing = f'not installed. In the physvid folder, run: pip install ".[{extra}]"'
        print(f"{framework:<12}{_ask(sys.executable, '-c', code) if find_spec(framework) else missing}", flush=True)
