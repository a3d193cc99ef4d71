"""The captures, as the rest of Mindlake sees them: never any of what is locked by now."""

import asyncio
import datetime
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass

from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.folders import state_folder
from jupyter_mindlake.core.settings import SettingsStore
from jupyter_mindlake.core.worker import Worker
from jupyter_mindlake.index.query import parse_query
from jupyter_mindlake.index.results import Filters
from jupyter_mindlake.memory import finding, recall, store
from jupyter_mindlake.memory.days import start_of
from jupyter_mindlake.memory.live_locks import locks_now
from jupyter_mindlake.memory.recall import Capture
from jupyter_mindlake.notes.locks import new_locks


@dataclass(frozen=True)
class Orders:
    """What the worker is told with each request."""

    recording: bool
    """While paused it still follows locks and renames, but keeps no text."""
    since: float
    now: float
    oldest: float


class Captures:
    def __init__(self, workspace: Workspace, settings: SettingsStore) -> None:
        root = workspace.boundary.root
        self.file = state_folder(root) / store.FILE
        self.database = store.open_store(self.file.parent)
        self._workspace = workspace
        self._settings = settings
        self._worker = Worker("capture worker", "jupyter_mindlake.memory.recorder:Recorder", root)

    async def in_store[T](self, work: Callable[[sqlite3.Connection], T]) -> T:
        def run() -> T:
            with self.database.transaction() as db:
                return work(db)

        return await asyncio.to_thread(run)

    def in_use(self) -> bool:
        return self._settings.load().captures or self.file.exists()

    async def exist(self) -> bool:
        query = "SELECT 1 FROM captures LIMIT 1"
        return self.file.exists() and bool(await self.in_store(lambda db: list(db.execute(query))))

    async def catch_up(self, *, thorough: bool = False) -> bool:
        """Capture what has been saved, unless paused. True if any note had changed.

        `thorough` looks at every file, and not only at those that the system has reported.
        """
        orders = self._orders()
        if not (orders.recording or await self.exist()):
            return False
        return bool(await self._worker.call_with_retry("catch_up", orders, thorough))

    async def fill_from_git(self) -> int:
        if not (orders := self._orders()).recording:
            raise RequestError("Captures are off. Switch them on first.")
        return int(await self._worker.call_with_retry("fill_from_git", orders))

    async def erase(self) -> None:
        await self._worker.call_with_retry("erase")

    async def search(self, typed: str, filters: Filters, limit: int) -> list[Capture]:
        """Best first. Days may be named in words. With no other words, it gives an overview."""
        query = parse_query(typed, filters)
        await self.catch_up()
        if not self.file.exists():
            return []
        return await self._unlocked(await self.in_store(lambda db: finding.find(db, query, limit)))

    async def snapshot(self, number: int) -> list[Capture]:
        """All that one save changed."""
        await self.catch_up()
        is_possible = self.file.exists() and 0 < number < 2**63
        save = await self.in_store(lambda db: recall.save_of(db, number)) if is_possible else []
        found = await self._unlocked(save)
        if not any(capture.place.capture == number for capture in found):
            raise RequestError("That snapshot has expired or been erased, or is locked.")
        return found

    async def notes_holding(self, terms: set[str]) -> set[str]:
        if not (terms and self.file.exists()):
            return set()
        return await self.in_store(lambda db: recall.notes_holding(db, terms))

    async def _unlocked(self, captures: list[Capture]) -> list[Capture]:
        """The worker may not have seen a lock yet, and cannot see one that is not saved."""
        now = await locks_now(self._workspace, {capture.place.path for capture in captures})
        return [c for c in captures if not new_locks(now[c.place.path], c.locks)]

    def close(self) -> None:
        self._worker.stop()

    def _orders(self) -> Orders:
        settings = self._settings.load()
        oldest = start_of(datetime.date.today() - datetime.timedelta(settings.capture_days))
        return Orders(settings.captures, settings.captures_since, time.time(), oldest)
