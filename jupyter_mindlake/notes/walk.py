"""Listing the files of the vault, without opening them."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from jupyter_mindlake.core.errors import LockedNoteError, NoteError, RequestError
from jupyter_mindlake.notes.boundary import Boundary, is_unicode
from jupyter_mindlake.notes.formats import format_of
from jupyter_mindlake.notes.ignore import GIT_FILE, LOCK_FILE, Patterns

MAX_ENTRIES = 2_000_000
MAX_DEPTH = 64

_TOOL_FOLDERS = {"node_modules", "__pycache__", "site-packages", "__MACOSX"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}

Stamp = tuple[int, int, int]
"""Differs whenever a file has been written, also by a tool that restores its date."""


class Entry(NamedTuple):
    path: str
    is_folder: bool
    stamp: Stamp = (0, 0, 0)
    problem: str = ""
    """Why this entry cannot be read, if it cannot."""
    is_indexed: bool = False
    """Whether it is a file of a type that Mindlake reads, and git does not ignore it."""

    @property
    def modified(self) -> float:
        return self.stamp[0] / 1e9

    @property
    def size(self) -> int:
        return self.stamp[2]


class _Folder(NamedTuple):
    prefix: str
    locks: Patterns
    git: Patterns
    git_ignored: bool = False


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def stamp_at(file: Path | str) -> Stamp | None:
    """None if there is no such file."""
    try:
        return stamp_of(os.lstat(file))
    except OSError, ValueError:
        return None


def walk(boundary: Boundary, within: str = "", *, notes_only: bool = False) -> Iterator[Entry]:
    """Everything at or under `within` that is not hidden, locked by a pattern, or a tool's.

    With `notes_only`, the files are those to be indexed.
    """
    try:
        pending = [_Folder("", boundary.lock_patterns(""), Patterns(GIT_FILE))]
    except LockedNoteError:
        return
    route, count = within.split("/") if within else [], 0
    while pending:
        folder = pending.pop()
        depth = folder.prefix.count("/")
        only = route[depth] if depth < len(route) else None
        for entry, inner in _list(boundary, folder, only, notes_only):
            if (count := count + 1) > MAX_ENTRIES:
                raise RequestError(
                    f"The vault holds over {MAX_ENTRIES:,} files. Choose a smaller folder, "
                    f"or name its data folders in {LOCK_FILE}."
                )
            if inner:
                pending.append(inner)
            if depth + 1 >= len(route):
                yield entry


def _list(
    boundary: Boundary, folder: _Folder, only: str | None, notes_only: bool
) -> Iterator[tuple[Entry, _Folder | None]]:
    location = boundary.prefix + folder.prefix
    try:
        with os.scandir(location) as listing:
            children = {child.name: child for child in listing}
    except FileNotFoundError:
        return
    except OSError as error:
        yield (
            Entry(folder.prefix[:-1], True, problem=f"it cannot be listed: {error.strerror}"),
            None,
        )
        return
    if folder.prefix and not _ENVIRONMENT_MARKS.isdisjoint(children):
        return
    if LOCK_FILE in children and folder.prefix:
        folder = folder._replace(locks=folder.locks.entering(location))
    if GIT_FILE in children:
        folder = folder._replace(git=folder.git.entering(location))
    for name in children if only is None else children.keys() & {only}:
        if not name.startswith(".") and name not in _TOOL_FOLDERS:
            try:
                yield from _visit(boundary, folder, children[name], notes_only)
            except FileNotFoundError:
                continue  # deleted while we were listing
            except OSError as error:
                problem = f"it cannot be read: {error.strerror}"
                yield Entry(folder.prefix + name, False, problem=problem), None


def _visit(
    boundary: Boundary, folder: _Folder, child: os.DirEntry[str], notes_only: bool
) -> Iterator[tuple[Entry, _Folder | None]]:
    path = folder.prefix + child.name
    is_folder = child.is_dir(follow_symlinks=False)
    location = boundary.prefix + (f"{path}/" if is_folder else path)
    if folder.locks.match(location):
        return
    if not is_unicode(path):
        shown = path.encode(errors="replace").decode()
        yield Entry(shown, is_folder, problem="its name is not valid Unicode"), None
    elif child.is_symlink():
        # What a link inside the vault leads to is listed where it really is.
        if problem := _link_problem(boundary, path):
            yield Entry(path, False, problem=problem), None
    elif not is_folder:
        is_indexed = _is_indexed(folder, location)
        if child.is_file() and (is_indexed or not notes_only):
            yield Entry(path, False, stamp_of(child.stat()), is_indexed=is_indexed), None
    elif path.count("/") >= MAX_DEPTH:
        yield Entry(path, True, problem=f"it is over {MAX_DEPTH} folders deep"), None
    elif location.lower() not in boundary.private_folders:
        ignored = folder.git_ignored or folder.git.match(location)
        inner = _Folder(f"{path}/", folder.locks, folder.git, ignored)
        yield Entry(path, True, stamp_of(child.stat())), inner


def _is_indexed(folder: _Folder, location: str) -> bool:
    file_format = format_of(location)
    if file_format is None:
        return False
    return not (file_format.obeys_gitignore and (folder.git_ignored or folder.git.match(location)))


def _link_problem(boundary: Boundary, path: str) -> str:
    try:
        return "" if boundary.locate(path).exists() else "it is a link that leads nowhere"
    except LockedNoteError:
        return ""
    except NoteError as error:
        return f"it is a link, and {error.reason}"
