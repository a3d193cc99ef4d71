"""Every file's record, in memory, laid out for scoring all notes at once."""

import datetime
import itertools
import os
import posixpath
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from jupyter_mindlake.index.analysis import fold, words_of
from jupyter_mindlake.index.query import period
from jupyter_mindlake.index.records import Record
from jupyter_mindlake.index.results import Filters
from jupyter_mindlake.index.vectors import VectorStore
from jupyter_mindlake.notes.boundary import is_within
from jupyter_mindlake.notes.formats import OCR_INSTALLED


class Catalog:
    """A snapshot. A change makes a new one."""

    def __init__(self, by_path: dict[str, Record], vectors: VectorStore | None) -> None:
        self.by_path = by_path
        self.vectors = vectors

    def changed(self, removed: Iterable[Record] = (), added: Iterable[Record] = ()) -> Catalog:
        by_path = dict(self.by_path)
        for record in removed:
            del by_path[record.path]
        by_path.update((record.path, record) for record in added)
        return Catalog(by_path, self.vectors)

    @cached_property
    def notes(self) -> list[Record]:
        return [record for record in self.by_path.values() if record.is_searchable]

    @cached_property
    def position(self) -> dict[int, int]:
        """Where each note's id stands in `notes`."""
        return {record.id: position for position, record in enumerate(self.notes)}

    @cached_property
    def layout(self) -> VectorLayout | None:
        return VectorLayout(self.notes, self.vectors) if self.vectors and self.notes else None

    @property
    def understood(self) -> int:
        return int(self.layout.complete.sum()) if self.layout else 0

    @cached_property
    def awaiting_ocr(self) -> list[Record]:
        records = self.by_path.values() if OCR_INSTALLED else ()
        return [record for record in records if None in record.picture_text.values()]

    def passing(self, filters: Filters) -> set[int] | None:
        """The ids of the notes that pass, or None if the filters rule none out."""
        tests = _tests_for(filters)
        if not tests:
            return None
        return {record.id for record in self.notes if all(test(record) for test in tests)}


class VectorLayout:
    """The vector rows of all passages, note after note."""

    def __init__(self, notes: list[Record], store: VectorStore) -> None:
        each = [store.of_note(record) for record in notes]
        self.store = store
        self.rows = np.concatenate([note.rows for note in each])
        self.starts = np.array([0, *itertools.accumulate(len(note.rows) for note in each)])
        self.sum_lengths = np.array([note.sum_length for note in each], np.float32)
        self.complete = np.array([note.complete for note in each])


def _tests_for(filters: Filters) -> list[Callable[[Record], bool]]:
    tests: list[Callable[[Record], bool]] = []
    if folders := [folder for folder in map(_as_folder, filters.folder) if folder]:
        tests.append(lambda r: all(is_within(_composed(r.path), folder) for folder in folders))
    if among := set(filters.among):
        tests.append(lambda record: record.path in among)
    if tags := [fold(tag.lstrip("#")) for tag in filters.tag]:
        # A tag covers those nested under it, as `project` does `project/churn`.
        tests.append(lambda r: all(any(is_within(fold(t), tag) for t in r.tags) for tag in tags))
    if names := [_name_parts(person) for person in filters.person]:
        tests.append(lambda r: all(any(n <= _name_parts(p) for p in r.people) for n in names))
    if filters.after or filters.before:
        first = period(filters.after)[0] if filters.after else datetime.date.min
        last = period(filters.before)[1] if filters.before else datetime.date.max
        tests.append(lambda record: first.toordinal() <= record.date <= last.toordinal())
    return tests


def _as_folder(typed: str) -> str:
    """Never fails: a folder that cannot exist just holds no notes."""
    return posixpath.normpath("/" + _composed(typed).replace(os.sep, "/").lstrip("/"))[1:]


def _composed(path: str) -> str:
    return unicodedata.normalize("NFC", path)


def _name_parts(name: str) -> set[str]:
    return set(words_of(fold(name).replace("_", " ")))
