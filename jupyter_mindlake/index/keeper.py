"""Deciding when the index is updated, embedded, read by OCR and compacted."""

import logging
import threading
import time
from collections.abc import Collection
from typing import Literal

from jupyter_mindlake.core.errors import MindlakeError, ModelError
from jupyter_mindlake.index.indexer import Indexer
from jupyter_mindlake.index.meaning import Meaning
from jupyter_mindlake.index.recognition import Recognition
from jupyter_mindlake.index.results import IndexStatus
from jupyter_mindlake.index.status import StatusBoard
from jupyter_mindlake.index.store import Store
from jupyter_mindlake.index.table import PassageTable
from jupyter_mindlake.index.watcher import EVERYTHING, Watcher
from jupyter_mindlake.notes.reader import Reader

Activity = Literal["embedding", "recognising", "idle"]

_PAUSE_SECONDS: dict[Activity, float] = {"embedding": 0.001, "recognising": 0.05, "idle": 0.25}
_PAUSE_AT_REST_SECONDS = 2
"""A search never waits for this: it looks for changes itself."""
_RETRY_SECONDS = 30
_QUIET_SECONDS = 1
_QUIET_SECONDS_TO_PURGE = 10
_WRITES_TO_TIDY_WHEN_QUIET = 8
_WRITES_TO_TIDY_AT_ONCE = 100


class Keeper:
    """Locks are taken in this order: `_chores`, `_syncing`, the store's."""

    def __init__(self, reader: Reader, store: Store) -> None:
        self.status = StatusBoard()
        self.meaning = Meaning(store, None)
        self.indexer = Indexer(reader, store, self._report_reading)
        self._store = store
        self._watcher = Watcher(reader.root)
        self._recognition = Recognition(reader.root)
        self._chores = threading.Lock()
        self._syncing = threading.RLock()
        self._synced: PassageTable | None = None
        self._walk_wanted = threading.Event()
        self._untidy_since: float | None = time.monotonic()  # an earlier run may have left work
        self._thread = threading.Thread(target=self._keep_up, daemon=True)

    def use_model(self, model: str | None) -> None:
        """Choose the embedding model, or none. The first call starts the background work."""
        with self._syncing:
            if model != self.meaning.model:
                self.meaning = Meaning(self._store, model)
                self._store.use_model(model)
            if self._thread.ident is None:
                self._thread.start()

    def prepare_for_search(self) -> None:
        if self._watcher.doubts():
            self._walk_wanted.set()
        self.catch_up([EVERYTHING] if self._watcher.is_blind else ())

    def catch_up(self, paths: Collection[str] = (), reread: Collection[str] = ()) -> None:
        """Index what the watcher has seen change, and what has changed under `paths`."""
        with self._syncing:
            changed = {*paths, *self._watcher.changes()}
            self._store.repairing(lambda: self.sync(changed, reread))

    def sync(self, paths: Collection[str] = (), reread: Collection[str] = ()) -> None:
        """Without arguments, this only makes sure of a table that is open and filled."""
        with self._syncing:
            # Should this fail, its paths are lost, so the next call has to look at everything.
            synced, self._synced = self._synced, None
            self._store.refresh()
            table = self._store.table
            if table is not synced:  # one that was just opened may be new, or behind
                paths = [EVERYTHING]
            if paths:
                if self.indexer.sync(paths, reread):
                    self._untidy_since = time.monotonic()
                    # A run of short commands is never quiet for long enough.
                    if self._store.untidiness() >= _WRITES_TO_TIDY_AT_ONCE:
                        self._store.compact()
                self._report()
            self._synced = table

    def complete(self, rebuild: bool) -> IndexStatus:
        """Return when all is indexed."""
        self.meaning.problem = self._recognition.problem = ""
        with self._chores, self._syncing:
            if rebuild:
                self._store.erase()
            self.catch_up([EVERYTHING])
        while True:
            with self._chores:
                self.catch_up()
                activity = self._store.repairing(lambda: self._do_a_chore(finishing=True))
                if activity == "idle":
                    status = self._report(activity)
                    break
            time.sleep(_PAUSE_SECONDS[activity])
        if self.meaning.problem:
            raise ModelError(self.meaning.problem)
        return status

    def _keep_up(self) -> None:
        while True:
            try:
                with self._chores:
                    if walk := self._walk_wanted.is_set():
                        self._walk_wanted.clear()
                    self.catch_up([EVERYTHING] if walk else ())
                    activity = self._store.repairing(self._do_a_chore)
                is_at_rest = activity == "idle" and self._untidy_since is None
                time.sleep(_PAUSE_AT_REST_SECONDS if is_at_rest else _PAUSE_SECONDS[activity])
            except Exception as error:  # searching must outlive whatever went wrong here
                if not isinstance(error, MindlakeError):
                    logging.getLogger(__name__).exception("Indexing failed")
                self.status.report(activity="idle", problem=str(error))
                time.sleep(_RETRY_SECONDS)

    def _do_a_chore(self, *, finishing: bool = False) -> Activity:
        """Do a little of the slow work that is waiting, and say what is going on."""
        self.sync()
        if findings := self._recognition.take_findings():
            self.indexer.add_picture_text(*findings)
            self._untidy_since = self._untidy_since or time.monotonic()
            self._report("recognising")
        if (meaning := self.meaning).has_work():
            self._report("embedding")
            meaning.embed_some()
            self._untidy_since = self._untidy_since or time.monotonic()
            return "embedding"
        recognising = self._recognition.work_on(self._store.catalog.awaiting_ocr)
        activity: Activity = "recognising" if recognising else "idle"
        if finishing and not recognising and (self._store.untidiness() or self._store.holds_secret):
            self._store.compact()
        self._tidy_when_quiet()
        if self.status.current.activity != activity:
            self._report(activity)
        return activity

    def _tidy_when_quiet(self) -> None:
        since = self._untidy_since
        if since is None or (quiet := time.monotonic() - since) <= _QUIET_SECONDS:
            return
        purge = False
        if quiet > _QUIET_SECONDS_TO_PURGE:
            self._untidy_since = None  # first, so that a change made meanwhile sets it again
            purge = self._store.holds_secret
        if purge or self._store.untidiness() >= _WRITES_TO_TIDY_WHEN_QUIET:
            self._store.compact()

    def _report_reading(self, done: int, total: int) -> None:
        if done % 50 == 1:
            self.status.report(activity="reading", done=done, total=total)

    def _report(self, activity: Activity | None = None) -> IndexStatus:
        with self._store.steady:
            catalog = self._store.catalog
            understood = catalog.understood
        done, total = understood, len(catalog.notes)
        if activity == "recognising":
            total = sum(bool(record.picture_text) for record in catalog.by_path.values())
            done = total - len(catalog.awaiting_ocr)
        return self.status.report(
            notes=len(catalog.notes),
            understood=understood,
            skipped=self.indexer.skipped(),
            problem=self.meaning.problem or self._recognition.problem,
            **({"activity": activity, "done": done, "total": total} if activity else {}),
        )
