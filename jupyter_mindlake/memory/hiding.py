"""Hiding the past captures of a cell when it is locked.

A locked cell cannot be read, and cells get split, pasted and rewritten. So a capture stays in sight
only if it is plainly of a cell that is still open.
"""

import sqlite3
from dataclasses import fields

from jupyter_mindlake.memory.parts import Change, Part, checksums
from jupyter_mindlake.memory.store import Tracked


def hide(
    db: sqlite3.Connection, note: Tracked, now: list[Part], headings: set[str], marks: list[str]
) -> None:
    """`now` and `headings` are what is still open, and `marks` name the new locks."""
    parts, out_of_sight = {part.key: part for part in now}, _lines(note.parts) - _lines(now)

    def is_plainly_open(change: Change) -> bool:
        whole = f"{change.source}\n{change.output}\n{change.earlier_output}"
        part = parts.get(change.part)
        if (
            not part
            or change.heading not in {"", *headings}
            or out_of_sight & set(checksums(whole))
        ):
            return False
        # Without an id, which cell an edited one had been was only a guess.
        return bool(part.name) or (
            checksums(change.source) == part.lines and change.is_of_one_source
        )

    columns = ", ".join(field.name for field in fields(Change))
    rows = db.execute(f"SELECT id, {columns} FROM captures WHERE note = ?", (note.id,))
    doubtful = [number for number, *change in rows if not is_plainly_open(Change(*change))]
    hiding = [(number, mark) for number in doubtful for mark in marks]
    db.executemany("INSERT OR IGNORE INTO hidden VALUES (?, ?)", hiding)


def reveal(db: sqlite3.Connection, note: Tracked, marks: set[str]) -> None:
    db.executemany(
        "DELETE FROM hidden WHERE mark = ? AND capture IN (SELECT id FROM captures WHERE note = ?)",
        [(mark, note.id) for mark in marks],
    )


def _lines(parts: list[Part]) -> set[int]:
    return {line for part in parts for line in (*part.lines, *checksums(part.output)) if line}
