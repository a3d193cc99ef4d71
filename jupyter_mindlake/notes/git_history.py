"""Earlier versions of the vault's notes, from the git repository that it lies in."""

import re
from typing import NamedTuple

from jupyter_mindlake.core.errors import LockedNoteError
from jupyter_mindlake.notes.boundary import LOCKED
from jupyter_mindlake.notes.formats import parse
from jupyter_mindlake.notes.git import Git
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.reader import Reader

_LOG = "log --no-merges --raw --root --no-abbrev --no-color --relative -M -z --format=@%at"
_ENTRY = re.compile(
    r"@(?P<time>\d+)\0"
    r"|:\d+ (?P<mode>\d+) (?P<old>\w+) (?P<new>\w+) (?:[RC]\d+\0(?P<origin>[^\0]+)|\w+)"
    r"\0(?P<path>[^\0]+)\0"
)


class Revision(NamedTuple):
    """What one commit did to one file."""

    time: int
    path: str
    blob: str
    old_path: str
    old_blob: str
    """Empty if the file was new."""


def revisions(git: Git, since: float) -> list[Revision]:
    """Newest first."""
    log = git.text(*_LOG.split(), f"--since=@{max(since, 0):.0f} +0000", "--", ".")
    found, time = [], 0
    for entry in _ENTRY.finditer(log):
        if entry["time"]:
            time = int(entry["time"])
        elif entry["mode"].startswith("100") and entry["old"] != entry["new"]:
            path, old = entry["path"], entry["old"] if entry["old"].strip("0") else ""
            found.append(Revision(time, path, entry["new"], entry["origin"] or path, old))
    return found


def note_at(reader: Reader, git: Git, path: str, blob: str) -> Note:
    """Raises if it was locked then, or if its path is locked now."""
    note = parse(reader.boundary.resolve(path), git.run("cat-file", "blob", blob))
    if note.locked or note.has_locked_text_cell:
        raise LockedNoteError(path, LOCKED)
    return note
