"""Running git so that it only reads.

A repository's own configuration can have git fetch, or start a program. Neither may happen.
"""

import os
import shutil
import subprocess
from pathlib import Path

from jupyter_mindlake.core.errors import RequestError

_SECONDS_FOR_A_COMMAND = 60
_OVERRIDES = ("core.fsmonitor=", "log.showSignature=false")
# Without optional locks it writes no index, which would run a hook.
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}


def is_in_a_repository(folder: Path) -> bool:
    found = any(os.path.lexists(each / ".git") for each in (folder, *folder.parents))
    return found and bool(shutil.which("git"))


class Git:
    def __init__(self, folder: Path) -> None:
        if not is_in_a_repository(folder):
            raise RequestError("The vault is not in a git repository, or git is not installed.")
        self._folder = folder
        self._overrides = list(_OVERRIDES)
        settings = self.text("config", "--list", "--name-only", "-z").split("\0")
        filters = [name for name in settings if name.startswith("filter.")]
        if any("=" in name for name in filters):  # -c could not override it
            raise RequestError("The repository has a filter that cannot be switched off.")
        self._overrides += [f"{name}=" for name in filters]

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments))

    def run(self, *arguments: str) -> bytes:
        overrides = [part for setting in self._overrides for part in ("-c", setting)]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
        try:
            ran = subprocess.run(
                ["git", "-C", self._folder, *overrides, *arguments],
                env=inherited | _ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_SECONDS_FOR_A_COMMAND,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise RequestError("git took over a minute to read the history.") from error
        if ran.returncode:
            raise RequestError(f"git could not read the history: {os.fsdecode(ran.stderr).strip()}")
        return ran.stdout
