"""When files changed. A clone resets their own times, so git is asked where there is one."""

import contextlib
import datetime
import os
from pathlib import Path

from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.notes.git import Git

_LATEST_TIME = 2**34  # in the year 2514: a damaged date must still be printable
_LOG = "log -z --relative -M100% --name-status --format=%x01%at"
_STATUS = "status -z --porcelain --untracked-files=no --no-renames --ignore-submodules=all -- ."

Commits = dict[str, list[int]]
"""The times at which each file was committed, newest first."""


def day_of(time: float) -> str:
    return minute_of(time)[:10]


def minute_of(time: float) -> str:
    return f"{datetime.datetime.fromtimestamp(min(max(time, 0), _LATEST_TIME)):%Y-%m-%d %H:%M}"


class History:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._logs: dict[str, tuple[str, Commits]] = {}
        self._commits: Commits = {}
        self._edited: set[str] = set()

    def refresh(self, folders: list[str]) -> None:
        """Ask the repository that holds the vault, and each that is one of these folders."""
        clones = [f"{name}/" for name in folders if os.path.lexists(f"{self._root}/{name}/.git")]
        self._commits, self._edited = {}, set()
        for prefix in ["", *sorted(clones)]:
            with contextlib.suppress(RequestError):  # then the files' own times have to do
                self._ask(Git(self._root / prefix), prefix)

    def commits(self, path: str) -> list[int]:
        return self._commits.get(path, [])

    def is_committed(self, path: str) -> bool:
        """Whether the file is just as git has it."""
        return path in self._commits and path not in self._edited

    def changed(self, path: str, file_time: float) -> float:
        return min(file_time, max(self._commits[path])) if self.is_committed(path) else file_time

    def _ask(self, git: Git, prefix: str) -> None:
        head = git.text("rev-parse", "HEAD")
        if prefix not in self._logs or self._logs[prefix][0] != head:
            self._logs[prefix] = head, _commits(git.text(*_LOG.split(), "--", "."))
        above = git.text("rev-parse", "--show-prefix").rstrip("\n")
        edited = (line[len("XY ") :] for line in git.text(*_STATUS.split()).split("\0"))
        self._edited |= {prefix + path.removeprefix(above) for path in edited}
        self._commits |= {prefix + path: times for path, times in self._logs[prefix][1].items()}


def _commits(log: str) -> Commits:
    """A file that was only moved keeps its history, and the move is not counted as work."""
    commits: Commits = {}
    present_name: dict[str, str] = {}
    time = 0
    fields = iter(log.split("\0"))
    for field in fields:
        status = field.lstrip("\n")
        if status.startswith("\x01"):
            time = int(status[1:] or 0)
        elif status.startswith("R"):
            old, new = next(fields), next(fields)
            present_name[old] = present_name.get(new, new)
        elif status:
            path = next(fields)
            if status != "D":
                commits.setdefault(present_name.get(path, path), []).append(time)
    return commits
