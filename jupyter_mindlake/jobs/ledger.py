"""What the background jobs have done, and what they have proposed that awaits review."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jupyter_mindlake.changes.proposal import Proposal
from jupyter_mindlake.core.database import Database
from jupyter_mindlake.core.wire import from_json, to_json

_TRIES = 3
_MIGRATIONS = [
    """
    CREATE TABLE handled (job TEXT, key TEXT, tries INTEGER, PRIMARY KEY (job, key));
    CREATE TABLE waiting (
        id INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT, path TEXT UNIQUE, proposal TEXT
    );
    """
]


@dataclass(frozen=True)
class Suggestion:
    id: int
    job: str
    proposal: Proposal


class Ledger:
    """A key is a note's fingerprint, or its path."""

    def __init__(self, state: Path) -> None:
        self._database = Database(state / "jobs.sqlite", _MIGRATIONS)

    def handled(self, job: str) -> set[str]:
        with self._database.transaction() as db:
            rows = db.execute("SELECT key FROM handled WHERE job = ? AND tries >= ?", (job, _TRIES))
            return {key for (key,) in rows}

    def finish(self, job: str, keys: Iterable[str], waiting: Iterable[Proposal] = ()) -> None:
        with self._database.transaction() as db:
            db.executemany(
                "REPLACE INTO handled VALUES (?, ?, ?)", ((job, key, _TRIES) for key in keys)
            )
            rows = ((job, each.path, json.dumps(to_json(each))) for each in waiting)
            db.executemany("REPLACE INTO waiting VALUES (NULL, ?, ?, ?)", rows)

    def count_failure(self, job: str, key: str) -> None:
        """A note that the model keeps failing on is given up, so that the others get their turn."""
        with self._database.transaction() as db:
            db.execute(
                "INSERT INTO handled VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET tries = tries + 1",
                (job, key),
            )

    def forget(self, job: str, key: str) -> None:
        with self._database.transaction() as db:
            db.execute("DELETE FROM handled WHERE job = ? AND key = ?", (job, key))

    def waiting(self) -> list[Suggestion]:
        with self._database.transaction() as db:
            rows = db.execute("SELECT id, job, proposal FROM waiting ORDER BY id").fetchall()
        return [
            Suggestion(id_, job, from_json(Proposal, json.loads(text))) for id_, job, text in rows
        ]

    def dismiss(self, ids: Iterable[int]) -> None:
        with self._database.transaction() as db:
            db.executemany("DELETE FROM waiting WHERE id = ?", zip(ids))
