"""How a Jupyter server makes it known that it owns a vault."""

import contextlib
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

import psutil

from jupyter_mindlake.core.errors import StorageError
from jupyter_mindlake.core.folders import state_folder
from jupyter_mindlake.core.storage import read_record, write_record

_FORMAT = 1
_CLOCK_DRIFT_SECONDS = 5


@dataclass(frozen=True)
class Address:
    url: str
    token: str = field(repr=False)
    pid: int
    started: float

    def is_live(self) -> bool:
        """Checked before the token is sent: a dead server's port may be someone else's by now."""
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self.pid)
            same = abs(process.create_time() - self.started) < _CLOCK_DRIFT_SECONDS
            return same and process.status() != psutil.STATUS_ZOMBIE
        return False


def publish(root: Path, url: str, token: str) -> Path:
    """Returns the file to delete when the server stops."""
    file = state_folder(root) / "servers" / f"{os.getpid()}.json"
    write_record(
        file,
        _FORMAT,
        asdict(Address(url, token, os.getpid(), psutil.Process().create_time())),
        spare=False,
    )
    return file


def servers_of(root: Path) -> list[Address]:
    """The running servers that own this vault, oldest first."""
    found = []
    for file in (state_folder(root) / "servers").glob("*.json"):
        with contextlib.suppress(StorageError, TypeError):
            found.append(Address(**read_record(file, _FORMAT)))
    return sorted(filter(Address.is_live, found), key=lambda address: address.started)
