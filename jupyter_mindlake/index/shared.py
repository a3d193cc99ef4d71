"""Searching an index that was published for a team. Nothing is written, here or there."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache

from jupyter_mindlake.core.errors import NoteError, RequestError, StorageError
from jupyter_mindlake.index import editions
from jupyter_mindlake.index.catalog import Catalog
from jupyter_mindlake.index.embedder import Embedder
from jupyter_mindlake.index.families import fingerprint_of
from jupyter_mindlake.index.records import Record
from jupyter_mindlake.index.results import Hit, IndexStatus
from jupyter_mindlake.index.searcher import Searcher
from jupyter_mindlake.index.source import Find
from jupyter_mindlake.index.status import StatusBoard
from jupyter_mindlake.index.table import PassageTable
from jupyter_mindlake.index.vectors import VectorStore
from jupyter_mindlake.notes.pairs import namesakes
from jupyter_mindlake.notes.reader import Reader

_SECONDS_BETWEEN_LOOKS = 30


class SharedIndex:
    def __init__(self, reader: Reader, address: str) -> None:
        self.status = StatusBoard()
        self.steady: AbstractContextManager[bool] = threading.RLock()
        self._reader = reader
        self._address = address
        self._model: str | None = None
        self._edition = ""
        self._next_look = 0.0
        self._embedder_for = cache(Embedder)
        self.status.report(activity="idle")

    def use_model(self, model: str | None, *, retry: bool = False) -> None:
        with self.steady:
            if model != self._model:
                self._model, self._edition, self._next_look = model, "", 0

    def catalog(self) -> Catalog:
        return self._with_edition(lambda: self._catalog)

    def is_current(self, record: Record) -> bool:
        """The publisher could read it then. This user must be able to, and now."""
        reader = self._reader
        try:
            is_unchanged = reader.stamp(record.path) == tuple(record.stamp)
            if is_unchanged and not (
                record.partners or any(map(reader.stamp, namesakes(record.path)))
            ):
                return os.access(reader.boundary.locate(record.path), os.R_OK)
            note = reader.read(record.path)
        except NoteError:
            return False
        return not note.locked_cells or fingerprint_of(note) == record.fingerprint

    def find(self, find: Find) -> list[Hit]:
        def attempt() -> list[Hit]:
            vectors = self._catalog.vectors
            embedder = self._embedder_for(vectors.model) if vectors and vectors.holds_any else None
            hits = find(Searcher(self._table, self._catalog, embedder))
            return [hit for hit in hits if self.is_current(self._catalog.by_path[hit.path])]

        return self._with_edition(attempt)

    def complete(self, rebuild: bool) -> IndexStatus:
        if rebuild:
            raise RequestError(f"The index at {self._address} is read-only. Publish it again.")
        self._next_look = 0
        return self._with_edition(lambda: self.status.current)

    def _with_edition[T](self, work: Callable[[], T]) -> T:
        with self.steady:
            try:
                return self._once(work)
            except StorageError:  # a new edition may just have replaced ours
                self._edition, self._next_look = "", 0
                return self._once(work)

    def _once[T](self, work: Callable[[], T]) -> T:
        with editions.explained(self._address):
            if time.monotonic() >= self._next_look:
                if (edition := editions.present_edition(self._address)) != self._edition:
                    self._open(edition)
                self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
            return work()

    def _open(self, edition: str) -> None:
        database = editions.connect(self._address, edition)
        self._table = PassageTable.open(database)
        vectors = VectorStore(database, self._model) if self._model else None
        self._catalog = catalog = Catalog({r.path: r for r in self._table.records()}, vectors)
        self._edition = edition
        self.status.report(notes=len(catalog.notes), understood=catalog.understood)
