"""What was drawn from a note goes with that note, and not with its name."""

import datetime
import sqlite3
from collections.abc import Iterable, Mapping

from jupyter_mindlake.memory import store
from jupyter_mindlake.notes.locks import SHUT


def once_held(db: sqlite3.Connection, paths: Iterable[str]) -> dict[str, bool]:
    """The paths at which a note was last seen with content, and whether it was open and there."""
    return {
        path: not (last.gone or last.locks == SHUT)
        for path in paths
        for last in store.load(db, "path = ? ORDER BY gone, id DESC LIMIT 1", path)
        if last.parts
    }


def among(former_paths: Mapping[str, str], held: Iterable[str], now: float) -> dict[str, str]:
    """From old path to new. A note whose place is taken gets one that goes on counting as gone."""
    minute = f"{datetime.datetime.fromtimestamp(now):%Y-%m-%d %H:%M}"
    displaced = {p: f"{p} as it was before {minute}" for p in held if former_paths[p] != p}
    return displaced | {old: new for new, old in former_paths.items() if old not in ("", new)}


def follow(db: sqlite3.Connection, renames: Mapping[str, str]) -> None:
    for table, column in (("facts", "source"), ("seeded", "path")):
        listed = db.execute(f"SELECT rowid, {column} FROM {table}")
        rows = [(renames[path], number) for number, path in listed if path in renames]
        db.executemany(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE rowid = ?", rows)
