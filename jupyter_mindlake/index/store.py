"""The index on disk, shared safely between threads and between processes."""

import contextlib
import json
import logging
import shutil
import threading
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import lancedb
from filelock import FileLock

from jupyter_mindlake.core.errors import MindlakeError, StorageError
from jupyter_mindlake.core.folders import make_private
from jupyter_mindlake.index.catalog import Catalog
from jupyter_mindlake.index.embedder import Vectors
from jupyter_mindlake.index.records import Record, Row
from jupyter_mindlake.index.table import PassageTable, drop_old_versions, merge_fragments
from jupyter_mindlake.index.vectors import TABLE_PREFIX, VectorStore

FORMAT = 4
"""Raise it whenever analysis or the schema changes: an older index is thrown away."""
_PARSER_VERSION = 2
"""Raise it when notes or locks are parsed differently: notes are read again, and vectors stay."""

_CACHE_BYTES = 128_000_000


class Store:
    table: PassageTable
    catalog: Catalog

    def __init__(self, state: Path) -> None:
        self._folder = make_private(state) / "index"
        self._across_processes = FileLock(state / "index.lock")
        self._across_threads = threading.RLock()
        self._model: str | None = None
        self._generation = ""
        self.steady = threading.RLock()
        """While it is held, the table and the catalog agree, and no file of theirs is deleted."""

    def use_model(self, model: str | None) -> None:
        """Choose whose vectors to load, or none."""
        with self._across_threads:
            if model != self._model:
                self._model, self._generation = model, ""

    def refresh(self) -> None:
        """Take in what another process has written."""
        if not self._generation or self._generation != self._stored_generation():
            with self.writing():
                pass

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        with self._across_threads, self._across_processes:
            if not self._generation or self._generation != self._stored_generation():
                self._open()
            yield

    def replace(self, removed: list[Record], added: list[Record], rows: list[Row]) -> None:
        with self.writing(), self.steady:
            self._announce()
            self.table.replace([record.id for record in removed], rows)
            self.catalog = self.catalog.changed(removed, added)

    def add_vectors(self, model: str, keys: list[int], vectors: Vectors) -> None:
        with self.writing(), self.steady:
            store = self.catalog.vectors
            if store and model == self._model:
                new = [index for index, key in enumerate(keys) if key not in store]
                if new:
                    self._announce()
                    store.add([keys[index] for index in new], vectors[new])
                self.catalog = self.catalog.changed()

    def build_keyword_index(self) -> None:
        with self.writing():
            self._announce()
            self.table.build_keyword_index()

    def note_secret(self) -> None:
        """Record that text is about to be deleted which must not linger on the disk."""
        (self._folder / "purge").touch()

    @property
    def holds_secret(self) -> bool:
        return (self._folder / "purge").exists()

    def untidiness(self) -> int:
        """The number of writes since the last compaction."""
        try:
            tidy = json.loads((self._folder / "tidy").read_text())
        except OSError, ValueError:
            tidy = {}
        return sum(abs(table.version - tidy.get(table.name, 0)) for table in self._tables())

    def compact(self) -> None:
        with self.writing():
            self._announce()
            self._drop_unused_vectors()
            if self.holds_secret:
                self._purge()
            for table in self._tables():
                merge_fragments(table)
                with self.steady:
                    drop_old_versions(table)
            (self._folder / "purge").unlink(missing_ok=True)
            versions = {table.name: table.version for table in self._tables()}
            (self._folder / "tidy").write_text(json.dumps(versions))

    def erase(self) -> None:
        with self._across_threads, self._across_processes, self.steady:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._open()

    def repairing[T](self, work: Callable[[], T]) -> T:
        """Run `work`, which must first bring the index up to date. If that fails, start afresh."""
        # The first failure may be another process compacting. The second means damage.
        for remedy in (self._forget, self.erase):
            try:
                return work()
            except MindlakeError:
                raise
            except Exception as error:  # LanceDB raises many built-in types
                if "No space left" in str(error):
                    raise StorageError("The disk is full, so the index is not updated.") from error
                logging.getLogger(__name__).info("Repairing the index", exc_info=True)
                remedy()
        return work()

    def _forget(self) -> None:
        self._generation = ""

    def _open(self) -> None:
        if not self._stored_generation().startswith(f"{FORMAT} "):
            shutil.rmtree(self._folder, ignore_errors=True)
            make_private(self._folder)
            self._announce()
        parser_marker = self._folder / f"parser-{_PARSER_VERSION}"
        session = lancedb.Session(_CACHE_BYTES, _CACHE_BYTES // 8)
        with self.steady:
            self._database = lancedb.connect(self._folder, session=session)
            if not parser_marker.exists():
                self._announce()
                PassageTable.drop(self._database)
                parser_marker.touch()
            self.table = PassageTable.create(self._database)
            vectors = VectorStore(self._database, self._model) if self._model else None
            self.catalog = Catalog({r.path: r for r in self.table.records()}, vectors)
            self._generation = self._stored_generation()

    def _announce(self) -> None:
        """Tell other processes to reload. It comes before the write, in case we die in that."""
        self._generation = f"{FORMAT} {uuid.uuid4().hex}"
        with contextlib.suppress(FileExistsError):
            (self._folder / "generation").touch(exist_ok=False)
        with (self._folder / "generation").open("r+") as stream:  # never seen empty
            stream.write(self._generation)
            stream.truncate()

    def _stored_generation(self) -> str:
        try:
            return (self._folder / "generation").read_text(errors="replace")
        except OSError:
            return ""

    def _tables(self) -> list[lancedb.table.Table]:
        vectors = self.catalog.vectors
        tables = (self.table.lance, vectors.lance if vectors else None)
        return [table for table in tables if table is not None]  # an empty table is false

    def _drop_unused_vectors(self) -> None:
        vectors = self.catalog.vectors
        if vectors:
            with self.steady:
                vectors.keep_only({key for note in self.catalog.notes for key in note.keys})
        if vectors or self.holds_secret:
            for name in self._database.list_tables().tables:
                if name.startswith(TABLE_PREFIX) and not (vectors and name == vectors.name):
                    self._database.drop_table(name)

    def _purge(self) -> None:
        """Ordinary compaction leaves a few deleted rows in place, and their words in the index."""
        for table in self._tables():
            table.optimize(compaction_options={"materialize_deletions_threshold": 0.0})
        self.table.build_keyword_index()
