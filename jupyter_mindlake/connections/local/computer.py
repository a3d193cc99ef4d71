"""This computer, as far as it decides which models fit."""

import contextlib
import platform
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import psutil

from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.core.worker import Worker

_CGROUPS = Path("/sys/fs/cgroup")
_USABLE_SHARE = 0.85
"""The rest is for the system, Jupyter and the kernels."""


@dataclass(frozen=True)
class Computer:
    chip: str
    device: str | None
    """None if torch is not installed."""
    memory: int
    model_memory: int
    """The most that a model may need."""
    bandwidth: float
    """How many bytes a second the device reads from its memory."""


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers", "llguidance", "onnx")))


def require_installed() -> None:
    if not is_installed():
        raise ModelError("Local models need the local extra: install jupyter-mindlake[local].")


async def inspect_computer() -> Computer:
    device = chip = own_memory = None
    bandwidth = 0.0
    if is_installed():
        probe = Worker("device check", f"{__package__}.inference.device:DeviceProbe")
        try:
            device, chip, own_memory, bandwidth = await probe.call("inspect_device")
        finally:
            probe.stop()
    memory = min([psutil.virtual_memory().total, *_container_limits()])
    usable = int(memory * _USABLE_SHARE)
    return Computer(chip or platform.machine(), device, memory, own_memory or usable, bandwidth)


def _container_limits() -> list[int]:
    files = [_CGROUPS / "memory.max", _CGROUPS / "memory" / "memory.limit_in_bytes"]
    with contextlib.suppress(OSError):
        group = Path(Path("/proc/self/cgroup").read_text().rpartition(":/")[2].strip())
        files += [_CGROUPS / each / "memory.max" for each in (group, *group.parents)]
    limits = []
    for file in files:
        with contextlib.suppress(OSError, ValueError):  # without a limit it holds "max"
            limits.append(int(file.read_text()))
    return limits
