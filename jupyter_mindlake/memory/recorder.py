"""The capture worker. It watches the disk, so a save never waits for it, whoever makes it."""

import dataclasses
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from jupyter_mindlake.core.errors import LockedNoteError, NoteError
from jupyter_mindlake.core.folders import make_private, state_folder
from jupyter_mindlake.index.watcher import EVERYTHING, Watcher
from jupyter_mindlake.memory import backfill, hiding, renames, store
from jupyter_mindlake.memory.captures import Orders
from jupyter_mindlake.memory.parts import Change, are_one_note, compare
from jupyter_mindlake.memory.pieces import Piece, is_captured, pieces_of
from jupyter_mindlake.memory.store import Tracked
from jupyter_mindlake.notes.boundary import is_within
from jupyter_mindlake.notes.locks import SHUT, cell_mark, locks_in, new_locks
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.pairs import shared_stem
from jupyter_mindlake.notes.reader import Reader
from jupyter_mindlake.notes.walk import Entry

_NOTES_PER_COMMIT = 100
_PATHS_WORTH_A_FULL_WALK = 50


class Recorder:
    def __init__(self, root: Path) -> None:
        self._reader = Reader(root)
        self._state = state_folder(self._reader.root)
        self._database = store.open_store(self._state)
        self._watcher = Watcher(self._reader.root)
        self._unseen = {EVERYTHING}

    def catch_up(self, orders: Orders, thorough: bool = False) -> bool:
        """Capture what has been saved since the last call. True if any note had changed."""
        with self._alone():
            self._unseen |= self._watcher.changes()
            with self._database.transaction() as db:
                starting = orders.recording and store.get_time(db, "since") != orders.since
                if store.get_time(db, "oldest") != orders.oldest:
                    store.expire(db, orders.oldest)
                    store.set_time(db, "oldest", orders.oldest)
            many = len(self._unseen) > _PATHS_WORTH_A_FULL_WALK or EVERYTHING in self._unseen
            if starting or thorough or many or self._watcher.doubts():
                self._unseen = {EVERYTHING}
            changed = bool(self._unseen) and self._look(orders, starting)
            self._unseen = set()
            return changed

    def fill_from_git(self, orders: Orders) -> int:
        self.catch_up(orders, thorough=True)
        with self._alone():
            return backfill.fill(self._reader, self._database, orders.oldest)

    def erase(self) -> None:
        with self._alone(), self._database.transaction() as db:
            store.erase(db)

    def _alone(self) -> FileLock:
        return FileLock(make_private(self._state) / "captures.lock")

    def _look(self, orders: Orders, starting: bool) -> bool:
        """When `starting`, each note is only noted as it is: a pause's changes are not captured."""
        with self._database.transaction() as db:
            entries = self._changed(db, everything=starting)
        for first in range(0, len(entries), _NOTES_PER_COMMIT):
            batch = entries[first : first + _NOTES_PER_COMMIT]
            with self._database.transaction() as db:
                held = renames.once_held(db, (entry.path for entry in batch))
                former_paths = {
                    entry.path: self._track(db, entry, outcome, orders, starting)
                    for entry, outcome in zip(batch, self._reader.read_listed(batch), strict=True)
                }
                if moves := renames.among(former_paths, held, orders.now):
                    unclaimed = held.keys() - former_paths.values()
                    self._reader.withholding.follow(moves, {p for p in unclaimed if held[p]})
                    renames.follow(db, moves)
        if starting:
            with self._database.transaction() as db:
                store.set_time(db, "since", orders.since)
                store.set_time(db, "began", store.get_time(db, "began") or orders.now)
        return starting or bool(entries)

    def _changed(self, db: sqlite3.Connection, everything: bool) -> list[Entry]:
        """The notes to read. Those that have left their place are marked as gone."""
        walked = (e for path in self._unseen for e in self._reader.walk(path, notes_only=True))
        listed = {
            e.path: e for e in walked if not (e.is_folder or e.problem) and is_captured(e.path)
        }
        known = {
            path: (inode, stamp)
            for path, inode, stamp in self._tracked_under_unseen(db)
            if any(is_within(path, top) for top in self._unseen)
        }
        changed = [
            entry
            for path, entry in listed.items()
            if everything or path not in known or known[path][1] != str(entry.stamp)
        ]
        inodes = {entry.path: self._reader.inode(entry.path) for entry in changed}
        arrived = set(inodes.values())
        gone = [
            (path,)
            for path, (inode, _) in known.items()
            if path not in listed or (inode in arrived and inodes.get(path, inode) != inode)
        ]
        db.executemany("UPDATE notes SET gone = 1 WHERE path = ?", gone)
        touched = {*(entry.path for entry in changed), *(path for (path,) in gone)}
        return sorted([*changed, *self._shut_namesakes(db, touched)], key=lambda e: e.stamp)

    def _shut_namesakes(self, db: sqlite3.Connection, paths: set[str]) -> Iterator[Entry]:
        """A jupytext pair is unlocked by a change to either half."""
        names = {shared_stem(path) for path in paths}
        for path in store.shut_paths(db) if names else ():
            if shared_stem(path) in names and path not in paths:
                yield from self._reader.walk(path, notes_only=True)

    def _tracked_under_unseen(self, db: sqlite3.Connection) -> Iterator[tuple[str, str, str]]:
        query = "SELECT path, inode, stamp FROM notes WHERE path BETWEEN ? AND ? AND NOT gone"
        for top in self._unseen:
            yield from db.execute(query, (top, f"{top}\U0010ffff"))

    def _track(
        self,
        db: sqlite3.Connection,
        entry: Entry,
        outcome: Note | NoteError,
        orders: Orders,
        starting: bool,
    ) -> str:
        """Returns the path that the note had until now, which for a new one is empty."""
        pieces = pieces_of(outcome) if isinstance(outcome, Note) else None
        note = self._identify(db, entry.path, pieces)
        was_out_of_sight = note.locks == SHUT or (note.gone and note.path == entry.path)
        former, changes = note.path, []
        if isinstance(outcome, Note):
            changes = _follow(db, note, outcome, pieces or [])
        elif isinstance(outcome, LockedNoteError):
            note.locks = SHUT
        if note.locks == SHUT or not orders.recording:
            note.parts = [dataclasses.replace(part, output="") for part in note.parts]
        note.path, note.gone, note.stamp = entry.path, False, str(entry.stamp)
        store.save(db, note)
        time = min(entry.modified, orders.now)
        if orders.recording and time >= orders.oldest and not (starting or was_out_of_sight):
            store.add(db, note, time, changes)
        return former

    def _identify(self, db: sqlite3.Connection, path: str, pieces: list[Piece] | None) -> Tracked:
        """The note that this file is a version of. A new file must not inherit another's past."""
        inode = self._reader.inode(path)
        here = store.load(db, "path = ? AND NOT gone", path)
        if here and (pieces is None or (here[0].inode == inode and here[0].locks != SHUT)):
            return here[0]
        away = store.load(db, "gone AND (inode = ? OR path = ?) ORDER BY id DESC", inode, path)
        away = [note for note in away if note.parts and (note.locks != SHUT or note.path == path)]
        found = next((n for n in here + away if pieces and are_one_note(n.parts, pieces)), None)
        db.execute("UPDATE notes SET gone = 1 WHERE path = ?", (path,))
        return dataclasses.replace(found or Tracked(), inode=inode)


def _follow(
    db: sqlite3.Connection, tracked: Tracked, note: Note, pieces: list[Piece]
) -> list[Change]:
    """Bring `tracked` up to date, with the locks that have come and gone."""
    locks = locks_in(note)
    added = new_locks(locks, tracked.locks)
    parts, changes = compare(tracked.parts, pieces, after_a_lock=bool(added))
    if added:
        hiding.hide(db, tracked, parts, {piece.heading for piece in pieces}, added)
    if tracked.locks:  # a locked cell that was deleted, and not unlocked, stays hidden
        open_marks = {cell_mark(cell.id, cell.source) for cell in note.cells if not cell.locked}
        hiding.reveal(db, tracked, open_marks.difference(locks))
    tracked.parts, tracked.locks = parts, locks
    return changes
