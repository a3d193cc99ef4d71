"""The file that holds the captures, and writing to it."""

import json
import sqlite3
import zlib
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from pathlib import Path

from jupyter_mindlake.core.database import Database
from jupyter_mindlake.index.analysis import terms_of
from jupyter_mindlake.memory.parts import Change, Part
from jupyter_mindlake.notes.locks import SHUT, Locks

FILE = "captures.sqlite"

# A capture's id is its time in milliseconds, or the next that is free. So a range of dates is a
# range of rows, in the index of words too.
_MIGRATIONS = [
    """
    CREATE TABLE notes (
        id INTEGER PRIMARY KEY, path TEXT, gone INTEGER, inode TEXT, stamp TEXT, locks TEXT,
        parts BLOB
    );
    CREATE INDEX notes_by_path ON notes (path);
    CREATE INDEX notes_by_inode ON notes (inode);
    CREATE TABLE captures (
        id INTEGER PRIMARY KEY, note INTEGER, time REAL, from_git INTEGER, part TEXT, verb TEXT,
        cell INTEGER, line INTEGER, heading TEXT, source TEXT, output TEXT, earlier_output TEXT
    );
    CREATE INDEX captures_by_note ON captures (note, time);
    CREATE VIRTUAL TABLE words USING fts5 (
        terms, tokenize = "ascii tokenchars '._'", detail = none, columnsize = 0
    );
    CREATE TABLE hidden (capture INTEGER, mark TEXT, PRIMARY KEY (capture, mark)) WITHOUT ROWID;
    CREATE TABLE undistilled (capture INTEGER PRIMARY KEY);
    CREATE TABLE facts (
        id INTEGER PRIMARY KEY, title TEXT, type TEXT, text TEXT, source TEXT, locks TEXT,
        day TEXT, time REAL, written INTEGER DEFAULT 0, UNIQUE (title, text)
    );
    CREATE TABLE seeded (path TEXT PRIMARY KEY);
    CREATE TABLE times (name TEXT PRIMARY KEY, time REAL)
    """
]
_OF_CAPTURES = {"captures": "id", "words": "rowid", "hidden": "capture", "undistilled": "capture"}


@dataclass
class Tracked:
    """A note as it was when last looked at. Its captures follow it through a rename."""

    id: int | None = None
    path: str = ""
    gone: bool = False
    inode: str = ""
    stamp: str = ""
    locks: Locks = ()
    parts: list[Part] = field(default_factory=list)


@dataclass(frozen=True)
class Holdings:
    count: int = 0
    oldest: float | None = None
    bytes: int = 0
    filled: bool = False
    """From git's history."""


def open_store(state: Path) -> Database:
    return Database(state / FILE, _MIGRATIONS)


def load(db: sqlite3.Connection, condition: str, *values: object) -> list[Tracked]:
    notes = []
    for *plain, locks, parts in db.execute(f"SELECT * FROM notes WHERE {condition}", values):
        notes.append(Tracked(*plain))
        notes[-1].locks = tuple(json.loads(locks))
        notes[-1].parts = [Part(*each) for each in json.loads(zlib.decompress(parts))]
    return notes


def shut_paths(db: sqlite3.Connection) -> list[str]:
    rows = db.execute("SELECT path FROM notes WHERE locks = ? AND NOT gone", (json.dumps(SHUT),))
    return [path for (path,) in rows]


def save(db: sqlite3.Connection, note: Tracked) -> None:
    parts = zlib.compress(json.dumps([list(vars(part).values()) for part in note.parts]).encode())
    row = (note.id, note.path, note.gone, note.inode, note.stamp, json.dumps(note.locks), parts)
    note.id = db.execute("REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?)", row).lastrowid


def add(
    db: sqlite3.Connection,
    note: Tracked,
    time: float,
    changes: Iterable[Change],
    *,
    from_git: bool = False,
) -> None:
    number = id_at(time)
    nearby = "SELECT max(id) FROM captures WHERE id BETWEEN ?1 AND ?1 + 1000"
    for change in changes:
        while taken := db.execute(nearby, (number,)).fetchone()[0]:
            number = taken + 1
        row = (number, note.id, time, from_git, *astuple(change))
        db.execute(f"INSERT INTO captures VALUES ({', '.join('?' * len(row))})", row)
        text = [note.path, change.heading, change.source, change.output, change.earlier_output]
        terms = " ".join(dict.fromkeys(terms_of("\n".join(text)).split()))
        db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (number, terms))
        if not from_git:  # the past goes to a model only by seeding, which shows its size first
            db.execute("INSERT INTO undistilled VALUES (?)", (number,))


def expire(db: sqlite3.Connection, before: float) -> None:
    """Delete what is older, and leave no trace of it in the file."""
    db.execute("PRAGMA secure_delete = ON")
    deleted = sum(
        db.execute(f"DELETE FROM {table} WHERE {column} < ?", (id_at(before),)).rowcount
        for table, column in _OF_CAPTURES.items()
    )
    db.execute("DELETE FROM facts WHERE time < ?", (before,))
    db.execute("DELETE FROM notes WHERE gone AND id NOT IN (SELECT note FROM captures)")
    if deleted:
        db.execute("INSERT INTO words (words) VALUES ('optimize')")


def erase(db: sqlite3.Connection) -> None:
    for table in (*_OF_CAPTURES, "notes", "facts", "times"):
        db.execute(f"DELETE FROM {table}")
    db.execute("INSERT INTO words (words) VALUES ('rebuild')")
    db.commit()
    db.execute("VACUUM")


def holdings(db: sqlite3.Connection) -> Holdings:
    count, first = db.execute("SELECT count(*), min(id) / 1000.0 FROM captures").fetchone()
    size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return Holdings(count, first, db.execute(size).fetchone()[0], bool(get_time(db, "filled")))


def get_time(db: sqlite3.Connection, name: str) -> float | None:
    row = db.execute("SELECT time FROM times WHERE name = ?", (name,)).fetchone()
    return float(row[0]) if row else None


def set_time(db: sqlite3.Connection, name: str, time: float) -> None:
    db.execute("REPLACE INTO times VALUES (?, ?)", (name, time))


def id_at(time: float) -> int:
    return int(time * 1000)
