"""What the sync has still to read and to write. It is on disk, so a pass can stop at any point."""

import datetime
import json
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from jupyter_mindlake.memory import recall
from jupyter_mindlake.memory.pages import PageType
from jupyter_mindlake.memory.recall import Capture
from jupyter_mindlake.notes.locks import Locks


@dataclass(frozen=True)
class Fact:
    """A statement that a model has drawn from a note, for the page with this title."""

    title: str
    type: PageType
    text: str
    source: str
    locks: Locks
    """Those on the source when it was read."""
    day: datetime.date
    """When it was so."""
    time: float
    """When it was drawn."""


def undistilled(db: sqlite3.Connection) -> list[list[Capture]]:
    """The captures of each note on each day, oldest first."""
    batches: dict[tuple[datetime.date, str], list[Capture]] = {}
    for capture in recall.select(db, "captures.id IN undistilled ORDER BY captures.id"):
        day = datetime.date.fromtimestamp(capture.place.time or 0)
        batches.setdefault((day, capture.place.path), []).append(capture)
    return list(batches.values())


def seeded(db: sqlite3.Connection) -> set[str]:
    return {path for (path,) in db.execute("SELECT path FROM seeded")}


def keep(
    db: sqlite3.Connection, facts: list[Fact], captures: Iterable[Capture] = (), seed: str = ""
) -> None:
    """Store what was drawn from these captures, or this note, and strike those off, all at once.

    A fact that was written before is not taken again, so one that the user deleted stays away.
    """
    rows = [
        (f.title, f.type, f.text, f.source, json.dumps(f.locks), str(f.day), f.time) for f in facts
    ]
    db.executemany("INSERT OR IGNORE INTO facts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0)", rows)
    numbers = [(capture.place.capture,) for capture in captures]
    db.executemany("DELETE FROM undistilled WHERE capture = ?", numbers)
    if seed:
        db.execute("REPLACE INTO seeded VALUES (?)", (seed,))


def unwritten(db: sqlite3.Connection) -> list[list[Fact]]:
    """By page."""
    pages: dict[str, list[Fact]] = {}
    for fact in _facts(db, "NOT written ORDER BY id"):
        pages.setdefault(fact.title.casefold(), []).append(fact)
    return list(pages.values())


def latest_from(db: sqlite3.Connection, source: str) -> list[Fact]:
    return list(_facts(db, "source = ? ORDER BY id DESC LIMIT 30", source))


def mark_written(db: sqlite3.Connection, facts: list[Fact]) -> None:
    rows = [(fact.title, fact.text) for fact in facts]
    db.executemany("UPDATE facts SET written = 1 WHERE title = ? AND text = ?", rows)


def _facts(db: sqlite3.Connection, condition: str, *values: str) -> Iterator[Fact]:
    rows = db.execute(f"SELECT * FROM facts WHERE {condition}", values)
    for _, title, kind, text, source, locks, day, time, _ in rows:
        marks = tuple(json.loads(locks))
        yield Fact(title, kind, text, source, marks, datetime.date.fromisoformat(day), time)
