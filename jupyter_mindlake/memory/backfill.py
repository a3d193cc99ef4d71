"""Captures for the time before they were switched on, from git's history."""

import contextlib
import itertools
from collections.abc import Iterator

from jupyter_mindlake.core.database import Database
from jupyter_mindlake.core.errors import NoteError
from jupyter_mindlake.memory import store
from jupyter_mindlake.memory.parts import Change, compare
from jupyter_mindlake.memory.pieces import is_captured, pieces_of
from jupyter_mindlake.notes.git import Git
from jupyter_mindlake.notes.git_history import Revision, note_at, revisions
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.reader import Reader


def fill(reader: Reader, database: Database, oldest: float) -> int:
    """Returns how many captures it added. A note that was filled before is left alone."""
    with database.transaction() as db:
        began = store.get_time(db, "began") or 0
    git = Git(reader.root)
    wanted = [r for r in revisions(git, oldest) if oldest <= r.time < began]
    wanted = sorted((r for r in reversed(wanted) if is_captured(r.path)), key=lambda r: r.path)
    unfilled = (
        "path = ? AND NOT gone "
        "AND NOT EXISTS (SELECT 1 FROM captures WHERE note = notes.id AND from_git)"
    )
    added = 0
    for path, commits in itertools.groupby(wanted, lambda revision: revision.path):
        with contextlib.suppress(NoteError), database.transaction() as db:
            for tracked in store.load(db, unfilled, path):
                for time, changes in _history(reader, git, reader.read(path), list(commits)):
                    store.add(db, tracked, time, changes, from_git=True)
                    added += len(changes)
    with database.transaction() as db:
        store.set_time(db, "filled", began)
    return added


def _history(
    reader: Reader, git: Git, present: Note, commits: list[Revision]
) -> Iterator[tuple[float, list[Change]]]:
    history, ever_locked = [], bool(present.locked_cells)
    for commit in commits:
        with contextlib.suppress(NoteError):  # it was locked or broken then
            new = note_at(reader, git, commit.path, commit.blob)
            old = Note("")
            if commit.old_blob:
                old = note_at(reader, git, commit.old_path, commit.old_blob)
            ever_locked |= bool(old.locked_cells or new.locked_cells)
            old_parts, _ = compare([], pieces_of(old))
            _, changes = compare(old_parts, pieces_of(new))
            history.append((commit.time, changes))
    # Which old cell became a locked one cannot be told, so only cells that are open now are kept.
    pieces = pieces_of(present)
    still_open = {(piece.heading, piece.source.rstrip()) for piece in pieces}
    for time, changes in history if pieces else ():
        yield time, [c for c in changes if not ever_locked or _is_among(c, still_open)]


def _is_among(change: Change, cells: set[tuple[str, str]]) -> bool:
    return (change.heading, change.source) in cells and change.is_of_one_source
