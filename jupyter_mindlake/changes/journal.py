"""The record of every change and refused attempt, and the versions kept before each change."""

import contextlib
import hashlib
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from jupyter_mindlake.changes.records import JournalEntry, JournalStep, Version
from jupyter_mindlake.core.database import Database
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.core.events import APPLIED_OUTCOMES, Outcome
from jupyter_mindlake.core.folders import make_private
from jupyter_mindlake.core.storage import write_atomically

VERSIONS_KEPT = 20

_MIGRATIONS = [
    """
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY, time REAL, author TEXT, turn TEXT, summary TEXT, outcome TEXT,
        reason TEXT, undoes INTEGER, undone INTEGER DEFAULT 0
    );
    CREATE TABLE steps (
        id INTEGER PRIMARY KEY, entry INTEGER, action TEXT, path TEXT, destination TEXT,
        after_bytes TEXT, after_content TEXT, done INTEGER DEFAULT 0
    );
    CREATE INDEX steps_by_entry ON steps (entry);
    CREATE TABLE versions (step INTEGER PRIMARY KEY, path TEXT, blob TEXT);
    CREATE INDEX versions_by_path ON versions (path);
    CREATE TABLE stale_outputs (run TEXT PRIMARY KEY);
    """,
    """
    ALTER TABLE entries ADD COLUMN action TEXT DEFAULT '';
    ALTER TABLE entries ADD COLUMN argument TEXT DEFAULT ''
    """,
    """
    ALTER TABLE steps ADD COLUMN disk_stamp TEXT;
    CREATE INDEX unsaved_steps ON steps (id) WHERE disk_stamp IS NOT NULL;
    ALTER TABLE versions ADD COLUMN after_blob TEXT;
    CREATE INDEX versions_by_blob ON versions (blob);
    CREATE INDEX versions_by_after_blob ON versions (after_blob)
    """,
]
_DISCARDED = "Its editor was closed, reloaded or saved without it."

EditState = Literal["unsaved", "saved", "missing", "discarded"]
"""Of an edit made in an editor. A `missing` one is reported as discarded, but is still looked for,
because its tab may only have lost its connection."""


class UnsavedEdit(NamedTuple):
    step: int
    entry: int
    path: str
    """Where its note is now."""
    stamp: str
    """The file's stamp before the edit. See `Disk.get_stamp`."""
    state: EditState


class StepVersions(NamedTuple):
    """A step to record, with the content that it replaces and the content that it leaves."""

    step: JournalStep
    before: bytes | None = None
    after: bytes | None = None


class Journal:
    def __init__(self, state: Path) -> None:
        self._database = Database(state / "journal.sqlite", _MIGRATIONS)
        self._blobs = state / "history"

    def open_entry(
        self,
        author: str,
        turn: str,
        summary: str,
        steps: list[StepVersions],
        *,
        outcome: Outcome = "applying",
        reason: str = "",
        undoes: int | None = None,
        origin: tuple[str, str] = ("", ""),
    ) -> JournalEntry:
        """Record what is about to happen, with the version that each step replaces."""
        blobs = [
            None if before is None else (self._keep(before), self._keep(after or b""))
            for _, before, after in steps
        ]
        with self._database.transaction(keep_spare=outcome != "applying") as db:
            entry = db.execute(
                "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?)",
                (time.time(), author, turn, summary, outcome, reason, undoes, *origin),
            ).lastrowid
            for (step, *_), blob in zip(steps, blobs, strict=True):
                values = (
                    step.action,
                    step.path,
                    step.destination,
                    step.after_bytes,
                    step.after_content,
                )
                row = db.execute(
                    "INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, 0, NULL)", (entry, *values)
                )
                if blob:
                    db.execute(
                        "INSERT INTO versions VALUES (?, ?, ?, ?)",
                        (row.lastrowid, step.path, *blob),
                    )
            return next(_entries(db, "id = ?", entry))

    def mark_sent_to_editor(self, step: JournalStep, stamp: str) -> None:
        """Called before the edit, so that it is still looked for if the editor's reply is lost."""
        with self._database.transaction(keep_spare=False) as db:
            db.execute("UPDATE steps SET disk_stamp = ? WHERE id = ?", (stamp, step.id))

    def mark_done(self, step: JournalStep, stale_runs: list[str] | None = None) -> None:
        with self._database.transaction(keep_spare=False) as db:
            db.execute(
                "UPDATE steps SET done = 1, disk_stamp = iif(?, disk_stamp, NULL) WHERE id = ?",
                (step.unsaved, step.id),
            )
            db.executemany("REPLACE INTO stale_outputs VALUES (?)", zip(stale_runs or []))
            if step.action == "edit":  # a missing edit must not be credited with this one's result
                db.execute(
                    "UPDATE steps SET disk_stamp = NULL WHERE NOT done AND disk_stamp IS NOT NULL "
                    "AND id IN (SELECT step FROM versions WHERE path = ?)",
                    (step.path,),
                )
            if step.action == "move":
                _move_versions(db, step.path, step.destination or "")

    def mark_not_done(self, step: JournalStep) -> None:
        with self._database.transaction(keep_spare=False) as db:
            db.execute("UPDATE steps SET done = 0 WHERE id = ?", (step.id,))

    def follow_rename(self, path: str, destination: str) -> None:
        """Keep the history of a file or directory that the user has renamed."""
        with self._database.transaction() as db:
            _move_versions(db, path, destination)

    def list_unsaved_edits(self) -> list[UnsavedEdit]:
        """Grouped by path, newest first."""
        with self._database.transaction() as db:
            rows = db.execute(
                "SELECT id, entry, versions.path, disk_stamp, iif(done, 'unsaved', 'missing') "
                "FROM steps CROSS JOIN versions ON step = id WHERE disk_stamp IS NOT NULL "
                "ORDER BY versions.path, id DESC"
            )
            return [UnsavedEdit(*row) for row in rows]

    def set_edit_states(self, states: dict[UnsavedEdit, EditState]) -> None:
        """Update these steps, and the outcomes of their entries."""
        with self._database.transaction() as db:
            for edit, state in states.items():
                stamp = edit.stamp if state in ("unsaved", "missing") else None
                db.execute(
                    "UPDATE steps SET done = ?, disk_stamp = ? WHERE id = ?",
                    (state in ("saved", "unsaved"), stamp, edit.step),
                )
            # An edit that was never made keeps the reason for its failure.
            changed = (
                e for e, state in states.items() if e.state == "unsaved" or state != "discarded"
            )
            for number in {edit.entry for edit in changed}:
                entry = next(_entries(db, "id = ?", number))
                outcome = derive_outcome(entry.steps, if_none_done="discarded")
                reason = "" if outcome in APPLIED_OUTCOMES else entry.reason or _DISCARDED
                _set_outcome(db, entry, outcome, reason)

    def close_entry(self, entry: JournalEntry, outcome: Outcome, reason: str = "") -> None:
        with self._database.transaction() as db:
            _set_outcome(db, entry, outcome, reason)
            unused = [blob for step in entry.steps for blob in _prune(db, step.path, entry)]
        for blob in unused:
            (self._blobs / blob).unlink(missing_ok=True)

    def entries(self, limit: int) -> list[JournalEntry]:
        """Newest first."""
        return self._select("1 ORDER BY id DESC LIMIT ?", limit)

    def entry(self, number: int) -> JournalEntry | None:
        if number.bit_length() > 63:  # more than SQLite can hold
            return None
        return next(iter(self._select("id = ?", number)), None)

    def of_turn(self, turn: str) -> list[JournalEntry]:
        return self._select("turn = ? ORDER BY id DESC", turn)

    def undos_of(self, number: int) -> list[JournalEntry]:
        return self._select("undoes = ?", number)

    def list_unsaved_entries(self) -> list[JournalEntry]:
        unsaved = "SELECT entry FROM steps WHERE disk_stamp IS NOT NULL AND done = ?"
        return self._select(f"id IN ({unsaved})", True)

    def unfinished(self) -> list[JournalEntry]:
        return self._select("outcome = ?", "applying")

    def last_undoable(self, allowed: Callable[[JournalEntry], bool]) -> JournalEntry | None:
        with self._database.transaction() as db:
            found = _entries(db, "NOT undone AND undoes IS ? ORDER BY id DESC", None)
            return next((entry for entry in found if entry.can_be_undone and allowed(entry)), None)

    def versions(self, path: str) -> list[Version]:
        with self._database.transaction() as db:
            rows = db.execute(
                "SELECT step, time, author, summary FROM versions JOIN steps ON steps.id = step "
                "JOIN entries ON entries.id = entry WHERE versions.path = ? AND done "
                "ORDER BY step DESC",
                (path,),
            )
            return [Version(*row) for row in rows]

    def path_of_version(self, step: int) -> str:
        """Where its note is now. Empty if the version is no longer kept."""
        with self._database.transaction() as db:
            rows = db.execute("SELECT path FROM versions WHERE step = ?", (step,))
            return next((str(path) for (path,) in rows), "")

    def version_bytes(self, step: int) -> bytes:
        return self._read_blob(self._get_blob_names(step)[0])

    def read_result(self, step: int) -> bytes | None:
        """Return the content that an edit left. Journal format 2 did not keep it."""
        name = self._get_blob_names(step)[1]
        return None if name is None else self._read_blob(name)

    def read_edit(self, step: int) -> tuple[bytes, bytes]:
        """Return the content before and after an unsaved edit."""
        return self.version_bytes(step), self.read_result(step) or b""

    def stale_among(self, runs: list[str]) -> set[str]:
        """Which of these cells were edited after they ran. See `Cell.run`."""
        with self._database.transaction() as db:
            query = "SELECT 1 FROM stale_outputs WHERE run = ?"
            return {run for run in runs if db.execute(query, (run,)).fetchone()}

    def _select(self, where: str, value: object) -> list[JournalEntry]:
        with self._database.transaction() as db:
            return list(_entries(db, where, value))

    def _get_blob_names(self, step: int) -> tuple[str, str | None]:
        with self._database.transaction() as db:
            query = "SELECT blob, after_blob FROM versions WHERE step = ?"
            for before, after in db.execute(query, (step,)):
                return before, after
        raise ChangeError(f"That version is no longer kept: history holds {VERSIONS_KEPT} a note.")

    def _read_blob(self, name: str) -> bytes:
        with contextlib.suppress(OSError):
            if hash_of(data := (self._blobs / name).read_bytes()) == name:
                return data
        raise ChangeError(f"That version is missing or damaged in {self._blobs}.")

    def _keep(self, data: bytes) -> str:
        name = hash_of(data)
        write_atomically(make_private(self._blobs) / name, data, mode=0o600)
        return name


def hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def derive_outcome(steps: list[JournalStep], *, if_none_done: Outcome) -> Outcome:
    if all(step.done for step in steps):
        return "applied_unsaved" if any(step.unsaved for step in steps) else "applied"
    return "partly applied" if any(step.done for step in steps) else if_none_done


def _set_outcome(
    db: sqlite3.Connection, entry: JournalEntry, outcome: Outcome, reason: str
) -> None:
    db.execute(
        "UPDATE entries SET outcome = ?, reason = ? WHERE id = ?", (outcome, reason, entry.id)
    )
    if entry.undoes is not None:
        db.execute(
            "UPDATE entries SET undone = EXISTS "
            "(SELECT 1 FROM entries WHERE undoes = ? AND outcome IN (?, ?)) WHERE id = ?",
            (entry.undoes, *APPLIED_OUTCOMES, entry.undoes),
        )


def _move_versions(db: sqlite3.Connection, path: str, destination: str) -> None:
    """History follows the note. "0" sorts next after "/", so the range uses the index."""
    db.execute(
        "UPDATE versions SET path = :to || substr(path, length(:path) + 1) "
        "WHERE path = :path OR (path > :path || '/' AND path < :path || '0')",
        {"path": path, "to": destination},
    )


def _entries(db: sqlite3.Connection, where: str, value: object) -> Iterator[JournalEntry]:
    for *fields, undone, action, argument in db.execute(
        f"SELECT * FROM entries WHERE {where}", (value,)
    ):
        rows = db.execute("SELECT * FROM steps WHERE entry = ? ORDER BY id", (fields[0],))
        steps = [
            JournalStep(*described, bool(done), number, bool(done) and stamp is not None)  # type: ignore[call-arg]
            for number, _, *described, done, stamp in rows
        ]
        yield JournalEntry(*fields, bool(undone), steps, action, argument)  # type: ignore[call-arg]


def _prune(db: sqlite3.Connection, path: str, latest: JournalEntry) -> list[str]:
    """Forget a note's oldest versions, and return the blobs that nothing else needs.

    Those of the present turn stay, so that it can be undone whole. Undo prunes nothing, or it would
    push out the very versions that the next undo needs.
    """
    if latest.undoes is not None:
        return []
    rows = db.execute(
        "SELECT step, turn, done FROM versions JOIN steps ON steps.id = step "
        "JOIN entries ON entries.id = entry WHERE versions.path = ? AND disk_stamp IS NULL "
        "ORDER BY step DESC",
        (path,),
    ).fetchall()
    # A step that failed replaced nothing, and must not push out a version that was replaced.
    old = [step for step, _, done in rows if not done]
    replaced = [row for row in rows if row[2]]
    old += [step for step, turn, _ in replaced[VERSIONS_KEPT:] if turn != latest.turn]
    deletion = "DELETE FROM versions WHERE step = ? RETURNING blob, after_blob"
    blobs = {blob for step in old for blob in db.execute(deletion, (step,)).fetchall()[0] if blob}
    query = "SELECT 1 FROM versions WHERE blob = :name OR after_blob = :name"
    return [blob for blob in blobs if not db.execute(query, {"name": blob}).fetchone()]
