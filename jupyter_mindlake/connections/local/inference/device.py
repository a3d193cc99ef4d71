"""The device that models run on. It is inspected in a worker."""

import contextlib
import ctypes
import os
import platform
import re
import sys
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import numpy as np
import psutil
from numpy.typing import NDArray

_PROBE_SHAPE = (16_384, 4096)
"""A float32 matrix of 268 MB, which no processor's cache holds."""
_PROBE_ROUNDS = 8


def count_threads() -> int:
    """A core's second hardware thread only slows the kernels."""
    return min(psutil.cpu_count(logical=False) or 1, os.process_cpu_count() or 1)


def find_device() -> str:
    """A torch device type, such as `cpu`, `mps` or `cuda`."""
    if not _may_have_accelerator():
        return "cpu"  # which needs no torch, whose import takes seconds
    import torch

    device = torch.accelerator.current_accelerator(check_available=True)
    return device.type if device else "cpu"


def _may_have_accelerator() -> bool:
    if sys.platform == "darwin" or version("torch").partition("+")[2].startswith(("rocm", "xpu")):
        return True
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


class DeviceProbe:
    def inspect_device(self) -> tuple[str, str, int | None, float]:
        """Its type, name, memory (None if it is the computer's own), and bytes read a second."""
        if (device := find_device()) == "cpu":
            return device, _get_processor_name(), None, _measure_cpu_bandwidth()
        import torch

        # Writing a token reads every active weight once, as this product reads its matrix.
        matrix = torch.ones(_PROBE_SHAPE, device=device)
        timer = timeit.Timer(lambda: (matrix @ matrix[0])[0].item())
        bandwidth = matrix.nbytes / min(timer.repeat(_PROBE_ROUNDS, 1))
        if device == "mps":
            return (
                device,
                torch.backends.mps.get_name(),
                torch.mps.recommended_max_memory(),
                bandwidth,
            )
        card = torch.get_device_module(device).get_device_properties(0)
        return device, card.name, card.total_memory, bandwidth


def _get_processor_name() -> str:
    with contextlib.suppress(OSError, IndexError):  # on Linux, `platform` has only its family
        return str(re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0])
    return platform.processor()


def _measure_cpu_bandwidth() -> float:
    """In each thread's own CPU time, because the first index is usually being built meanwhile."""

    def measure_thread(rows: NDArray[np.float32]) -> float:
        started = time.thread_time()
        for _ in range(_PROBE_ROUNDS):
            np.vecdot(rows, rows[0])
        return _PROBE_ROUNDS * rows.nbytes / max(time.thread_time() - started, 1e-3)

    parts = np.array_split(np.ones(_PROBE_SHAPE, np.float32), count_threads())
    with ThreadPoolExecutor(len(parts)) as threads:
        return sum(threads.map(measure_thread, parts))
