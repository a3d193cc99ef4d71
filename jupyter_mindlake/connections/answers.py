"""What models have answered for jobs, so that the same work is not paid for twice."""

import hashlib
from pathlib import Path

from jupyter_mindlake.connections.model import Prompt
from jupyter_mindlake.core.database import Database

_KEPT = 50_000
_MIGRATIONS = ["CREATE TABLE answers (id INTEGER PRIMARY KEY, key TEXT UNIQUE, text TEXT)"]


class Answers:
    def __init__(self, state: Path) -> None:
        self._database = Database(state / "answers.sqlite", _MIGRATIONS, disposable=True)

    def find(self, model: str, prompt: Prompt) -> str | None:
        with self._database.transaction() as db:
            rows = db.execute("SELECT text FROM answers WHERE key = ?", (_key(model, prompt),))
            return next((str(text) for (text,) in rows), None)

    def keep(self, model: str, prompt: Prompt, text: str) -> None:
        with self._database.transaction() as db:
            row = db.execute(
                "REPLACE INTO answers VALUES (NULL, ?, ?)", (_key(model, prompt), text)
            )
            db.execute("DELETE FROM answers WHERE id <= ? - ?", (row.lastrowid, _KEPT))


def _key(model: str, prompt: Prompt) -> str:
    return hashlib.sha256(ascii((model, prompt)).encode()).hexdigest()
