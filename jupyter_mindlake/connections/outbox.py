"""The record of what was sent where."""

import datetime
import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jupyter_mindlake.core.database import Database
from jupyter_mindlake.core.errors import ModelError

_MIGRATIONS = [
    "CREATE TABLE sent (turn TEXT PRIMARY KEY, time REAL, recipient TEXT, "
    "purpose TEXT, notes TEXT)",
    "CREATE TABLE unattended (day TEXT PRIMARY KEY, calls INTEGER)",
]


class DailyLimitError(ModelError):
    """Caught by the work that runs by itself, which is all that it applies to."""


@dataclass(frozen=True)
class Sending:
    time: float
    recipient: str
    purpose: str
    notes: list[str]
    """Those whose text was sent, in whole or in part."""


class Outbox:
    def __init__(self, state: Path) -> None:
        self._database = Database(state / "sent.sqlite", _MIGRATIONS)

    def record(self, turn: str, recipient: str, purpose: str, notes: Iterable[str]) -> None:
        """Call it before sending. A later call for the same turn replaces the list of notes."""
        row = (turn, time.time(), recipient, purpose, json.dumps(sorted(set(notes))))
        with self._database.transaction() as db:
            db.execute("REPLACE INTO sent VALUES (?, ?, ?, ?, ?)", row)

    def spend_call(self, limit: int) -> None:
        """Count a cloud call that nobody has asked for. Raises if today's are used up."""
        with self._database.transaction() as db:
            today = str(datetime.date.today())
            db.execute("INSERT OR IGNORE INTO unattended VALUES (?, 0)", (today,))
            query = "UPDATE unattended SET calls = calls + 1 WHERE day = ? AND calls < ?"
            if not db.execute(query, (today, limit)).rowcount:
                raise DailyLimitError(
                    f"Today's {limit} cloud calls for background work are used up. "
                    "It goes on tomorrow, or raise the limit in Settings."
                )

    def latest(self, limit: int) -> list[Sending]:
        with self._database.transaction() as db:
            rows = db.execute("SELECT * FROM sent ORDER BY time DESC LIMIT ?", (limit,))
            return [Sending(at, to, why, json.loads(notes)) for _, at, to, why, notes in rows]
