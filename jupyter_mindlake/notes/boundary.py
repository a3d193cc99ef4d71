"""Which paths belong to the vault."""

import os
import posixpath
from pathlib import Path

from jupyter_mindlake.core.errors import LockedNoteError, NoteError, RequestError
from jupyter_mindlake.core.folders import config_folder, data_folder
from jupyter_mindlake.notes.ignore import LOCK_FILE, Patterns

LOCKED = "it is locked"


class Boundary:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        if not self.root.is_dir():
            raise RequestError(f"The vault {root} is not a folder.")
        self.prefix = self.root.as_posix().rstrip("/") + "/"
        # With a home folder as the vault, these lie inside it, and on macOS are not hidden.
        self.private_folders = {
            f"{folder.as_posix().lower()}/" for folder in (config_folder(), data_folder())
        }

    def locate(self, path: str) -> Path:
        """Where a path is on disk, if Mindlake may touch it. The file need not exist."""
        return self.root / self.resolve(path)

    def resolve(self, path: str) -> str:
        """The path with symbolic links followed. Both ends of a link must be allowed."""
        named = normalize(path)
        location = Path(os.path.realpath(self.prefix + named)).as_posix()
        if not f"{location}/".startswith(self.prefix):
            raise NoteError(path, "it is outside the vault")
        actual = location[len(self.prefix) :]
        for candidate in {named, actual}:
            self._check(path, candidate)
        return actual

    def lock_patterns(self, folder: str) -> Patterns:
        """The patterns in force in a folder of the vault. Raises if they lock the folder."""
        patterns, location = Patterns(LOCK_FILE), ""
        for name in (self.prefix + folder).rstrip("/").split("/"):
            location += f"{name}/"
            if patterns.match(location):
                raise LockedNoteError(folder or ".", LOCKED)
            patterns = patterns.entering(location)
        return patterns

    def _check(self, asked: str, path: str) -> None:
        location = self.prefix + path
        ours = f"{location.lower()}/".startswith(tuple(self.private_folders))
        if ours or "/." in f"/{path}":
            raise NoteError(asked, "hidden files are never read or changed")
        patterns = self.lock_patterns(posixpath.dirname(path))
        if not (path and patterns.layers):
            return
        if patterns.match(f"{location}/" if Path(location).is_dir() else location):
            raise LockedNoteError(asked, LOCKED)


def normalize(path: str) -> str:
    """A path as Mindlake writes it: relative, with `/`, and empty for the vault itself."""
    if "\0" in path or not is_unicode(path):
        raise NoteError(repr(path), "it is not a valid path")
    normal = posixpath.normpath(path.replace(os.sep, "/"))
    if normal.startswith("/") and normal.strip("/"):
        raise NoteError(path, "a full path counts as outside the vault; give a relative one")
    return "" if normal == "." else normal.strip("/")


def is_unicode(path: str) -> bool:
    """False for a file name whose bytes the system could not decode."""
    return path.isascii() or path.encode(errors="replace").decode() == path


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder`, or lies under it."""
    return not folder or f"{path}/".startswith(f"{folder}/")
