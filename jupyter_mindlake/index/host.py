"""The index worker: what it can be asked. Each request names the embedding model now chosen."""

import datetime
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

from jupyter_mindlake.core.wire import from_json
from jupyter_mindlake.index import editions
from jupyter_mindlake.index.duplicates import find_duplicates
from jupyter_mindlake.index.embedder import quantize
from jupyter_mindlake.index.inventory import Listed, describe, unlocked_files
from jupyter_mindlake.index.own import OwnIndex
from jupyter_mindlake.index.query import parse_query, period
from jupyter_mindlake.index.records import Record
from jupyter_mindlake.index.results import (
    CopyGroup,
    DatedNote,
    Filters,
    Hit,
    IndexStatus,
    VaultFile,
)
from jupyter_mindlake.index.shared import SharedIndex
from jupyter_mindlake.index.source import Source
from jupyter_mindlake.notes.note import Task
from jupyter_mindlake.notes.reader import Reader
from jupyter_mindlake.notes.tasks import sort_tasks


class IndexHost:
    def __init__(self, root: Path, shared_at: str = "") -> None:
        self._reader = Reader(root)
        self._source: Source = (
            SharedIndex(self._reader, shared_at) if shared_at else OwnIndex(self._reader)
        )

    def search(
        self, model: str | None, typed: str, filters: Filters, limit: int, unfinished: bool
    ) -> list[Hit]:
        query = parse_query(typed, filters, unfinished=unfinished)
        return self._using(model).find(lambda searcher: searcher.search(query, limit))

    def related(self, model: str | None, path: str, filters: Filters, limit: int) -> list[Hit]:
        path = self._reader.read(path).path
        return self._using(model).find(lambda searcher: searcher.related(path, filters, limit))

    def tasks(self, model: str | None) -> list[Task]:
        """The open ones, those due soonest first."""
        records = self._records(model, lambda record: bool(record.tasks))
        tasks: list[Task] = from_json(list[Task], [task for r in records for task in r.tasks])
        return sort_tasks(tasks)

    def dated(self, model: str | None, within: str) -> list[DatedNote]:
        first, last = (day.toordinal() for day in period(within))
        records = self._records(model, lambda record: first <= record.date <= last)
        return [DatedNote(r.path, r.title, str(datetime.date.fromordinal(r.date))) for r in records]

    def tags(self, model: str | None, limit: int) -> list[str]:
        holders: dict[str, list[Record]] = {}
        for record in self._using(model).catalog().notes:
            for tag in record.tags:
                holders.setdefault(tag, []).append(record)
        ranked = sorted(holders, key=lambda tag: (-len(holders[tag]), tag))
        # A tag whose only note has just been locked must not be named.
        current = (tag for tag in ranked if any(map(self._source.is_current, holders[tag])))
        return list(itertools.islice(current, limit))

    def files(self, model: str | None, folder: str, languages: bool) -> list[VaultFile]:
        return [describe(*file, languages=languages) for file in self._listed(model, folder)]

    def duplicates(self, model: str | None, folder: str) -> list[CopyGroup]:
        return find_duplicates(self._reader, self._listed(model, folder))

    def note_vectors(self, model: str | None, paths: list[str]) -> dict[str, bytes]:
        """The direction of each of these notes that has one, in signed eight-bit numbers."""
        wanted = set(paths)
        records = self._records(model, lambda record: record.path in wanted)
        if not (store := self._source.catalog().vectors):
            return {}
        with self._source.steady:
            rows = {record.path: store.of_note(record).rows for record in records}
            return {p: quantize(store.sum_of(r)).tobytes() for p, r in rows.items() if r.any()}

    def complete(self, model: str | None, rebuild: bool) -> IndexStatus:
        return self._using(model).complete(rebuild)

    def publish(self, model: str | None, address: str) -> IndexStatus:
        assert isinstance(self._source, OwnIndex)
        status = self.complete(model, rebuild=False)
        editions.publish(self._source.store, address)
        return status

    def configure(self, model: str | None) -> None:
        self._source.use_model(model, retry=True)

    def statuses(self, model: str | None) -> Iterator[IndexStatus | None]:
        return self._using(model).status.follow()

    def _using(self, model: str | None) -> Source:
        self._source.use_model(model)
        return self._source

    def _listed(self, model: str | None, folder: str) -> list[Listed]:
        folder, known = self._reader.boundary.resolve(folder), self._using(model).catalog().by_path
        return list(unlocked_files(self._reader, folder, known, self._source.is_current))

    def _records(self, model: str | None, wanted: Callable[[Record], bool]) -> list[Record]:
        notes = self._using(model).catalog().notes
        return list(filter(self._source.is_current, filter(wanted, notes)))
