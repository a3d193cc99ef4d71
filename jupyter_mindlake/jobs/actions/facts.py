"""The vault table: every file, with what actions have found out about it."""

from dataclasses import dataclass
from pathlib import Path

from jupyter_mindlake.changes.relink import moved
from jupyter_mindlake.core.database import Database
from jupyter_mindlake.index.results import VaultFile

_MIGRATIONS = [
    """
    CREATE TABLE facts (
        path TEXT, name TEXT, value TEXT, fingerprint TEXT, PRIMARY KEY (fingerprint, name)
    );
    CREATE INDEX facts_by_path ON facts (path)
    """
]


@dataclass(frozen=True)
class TableRow:
    path: str
    modified: float
    language: str
    outdated: list[str]
    """The fields that were worked out before the file last changed."""
    summary: str = ""
    comment: str = ""
    kind: str = ""
    topic: str = ""
    date: str = ""
    """`YYYY`, `YYYY-MM` or `YYYY-MM-DD`, as far as the file states it."""


class Facts:
    """A fact belongs to a text, wherever that is. Once no file has the text, to its last path."""

    def __init__(self, state: Path) -> None:
        self._database = Database(state / "facts.sqlite", _MIGRATIONS)

    def keep(self, path: str, fingerprint: str, facts: dict[str, str]) -> None:
        rows = [(path, name, value, fingerprint) for name, value in facts.items()]
        with self._database.transaction() as db:
            db.executemany("REPLACE INTO facts VALUES (?, ?, ?, ?)", rows)

    def kinds(self) -> set[str]:
        with self._database.transaction() as db:
            return {kind for (kind,) in db.execute("SELECT value FROM facts WHERE name = 'kind'")}

    def follow(self, moves: dict[str, str]) -> None:
        with self._database.transaction() as db:
            paths = db.execute("SELECT rowid, path FROM facts").fetchall()
            rows = [(moved(path, moves), id_) for id_, path in paths if moved(path, moves) != path]
            db.executemany("UPDATE facts SET path = ? WHERE rowid = ?", rows)

    def table(self, files: list[VaultFile]) -> list[TableRow]:
        """`files` are all of the vault's."""
        present = {file.fingerprint for file in files}
        by_text: dict[str, dict[str, str]] = {}
        by_path: dict[str, dict[str, str]] = {}
        with self._database.transaction() as db:
            for path, name, value, fingerprint in db.execute("SELECT * FROM facts ORDER BY rowid"):
                if fingerprint in present:
                    by_text.setdefault(fingerprint, {})[name] = value
                else:
                    by_path.setdefault(path, {})[name] = value

        def row(file: VaultFile) -> TableRow:
            current = by_text.get(file.fingerprint, {})
            # An earlier summary may tell of a cell that has been locked since.
            earlier = {} if file.locked_cells else by_path.get(file.path, {})
            fields = {name: value for name, value in (earlier | current).items() if value}
            outdated = [name for name in fields if name not in current]
            fields.setdefault("date", file.date)
            return TableRow(file.path, file.modified, file.language, outdated, **fields)

        return list(map(row, files))
