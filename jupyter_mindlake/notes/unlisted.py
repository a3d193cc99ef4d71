"""The names that a walk leaves out. They are for comparing, and must never be shown."""

import contextlib
import itertools
import os
from collections.abc import Iterator, Mapping

from jupyter_mindlake.notes.reader import Reader
from jupyter_mindlake.notes.walk import Entry

_MOST_LOCKED_NAMES = 100_000
"""Locks also keep huge folders of data out of the vault."""


def unlisted_paths(reader: Reader, entries: Mapping[str, Entry]) -> list[str]:
    """What else lies in the folders of a walk: locked files and folders, links, tools' folders."""
    paths: list[str] = []
    for prefix in ["", *(f"{path}/" for path, entry in entries.items() if entry.is_folder)]:
        with contextlib.suppress(OSError):
            names = os.listdir(reader.boundary.prefix + prefix)  # noqa: PTH208 (twice as quick)
            paths += [prefix + name for name in names if not name.startswith(".")]
    return sorted(path for path in paths if path not in entries)


def locked_paths(reader: Reader, unlisted: list[str]) -> list[str]:
    """Those of `unlisted_paths`, and the files inside the ones that are locked folders."""
    folders = (path for path in unlisted if (reader.root / path).is_dir())
    inside = (
        path for folder in folders if reader.is_locked(folder) for path in _files(reader, folder)
    )
    return [*unlisted, *itertools.islice(inside, _MOST_LOCKED_NAMES)]


def _files(reader: Reader, folder: str) -> Iterator[str]:
    for location, _, names in os.walk(reader.boundary.prefix + folder):
        prefix = location.removeprefix(reader.boundary.prefix).replace(os.sep, "/")
        yield from (f"{prefix}/{name}" for name in names)
