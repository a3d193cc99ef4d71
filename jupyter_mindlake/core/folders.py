"""Where our own state lives: outside the vault, private to the user."""

import hashlib
import os
from pathlib import Path

from jupyter_core.paths import jupyter_config_dir, jupyter_data_dir


def config_folder() -> Path:
    return _home("config", jupyter_config_dir())


def data_folder() -> Path:
    return _home("data", jupyter_data_dir())


def state_folder(vault: Path) -> Path:
    """The folder for one vault's index, history and journal."""
    digest = hashlib.sha256(os.fsencode(vault)).hexdigest()[:16]
    return data_folder() / "vaults" / digest


def make_private(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _home(name: str, jupyter_folder: str) -> Path:
    if home := os.environ.get("MINDLAKE_HOME"):
        return Path(home).expanduser().resolve() / name
    return Path(jupyter_folder).resolve() / "mindlake"
