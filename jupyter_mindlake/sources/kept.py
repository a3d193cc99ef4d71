"""The sources that the user keeps with each note."""

import json
from dataclasses import dataclass
from pathlib import Path

from jupyter_mindlake.core.database import Database
from jupyter_mindlake.core.wire import from_json, to_json
from jupyter_mindlake.index.families import are_near_copies, sketch_of
from jupyter_mindlake.notes.note import Note

_MIGRATIONS = ["CREATE TABLE kept (path TEXT PRIMARY KEY, sketch TEXT, sources TEXT)"]


@dataclass(frozen=True)
class Source:
    url: str
    title: str
    why: str = ""
    ticked: bool = False
    """The chat may read it."""


class KeptSources:
    def __init__(self, root: Path, state: Path) -> None:
        self._root = root
        self._database = Database(state / "sources.sqlite", _MIGRATIONS)

    def of(self, note: Note) -> list[Source]:
        with self._database.transaction() as db:
            rows = {path: rest for path, *rest in db.execute("SELECT * FROM kept")}
            # A note is moved in many ways that we never hear of, so it is known again by its text.
            moved = (
                path
                for path, (sketch, _) in rows.items()
                if not (self._root / path).exists()
                and are_near_copies(path, json.loads(sketch), note.path, sketch_of(note))
            )
            path = note.path if note.path in rows else next(moved, None)
            if path is None:
                return []
            db.execute(
                "UPDATE kept SET path = ?, sketch = ? WHERE path = ?",
                (note.path, json.dumps(sketch_of(note)), path),
            )
        return from_json(list[Source], json.loads(rows[path][1]))

    def keep(self, note: Note, sources: list[Source]) -> None:
        row = (note.path, json.dumps(sketch_of(note)), json.dumps(to_json(sources)))
        with self._database.transaction() as db:
            db.execute("REPLACE INTO kept VALUES (?, ?, ?)", row)
