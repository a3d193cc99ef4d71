"""Every file that is not locked, with what the index knows of it."""

import datetime
from collections.abc import Callable, Iterator
from typing import NamedTuple

from jupyter_mindlake.index.language import language_of
from jupyter_mindlake.index.records import Record
from jupyter_mindlake.index.results import VaultFile
from jupyter_mindlake.notes.formats import format_of
from jupyter_mindlake.notes.reader import Reader
from jupyter_mindlake.notes.walk import Entry


class Listed(NamedTuple):
    entry: Entry
    record: Record | None
    """None for a file that is no note, or that has only just changed."""


def unlocked_files(
    reader: Reader, folder: str, known: dict[str, Record], is_current: Callable[[Record], bool]
) -> Iterator[Listed]:
    for entry in reader.walk(folder):
        if entry.is_folder or entry.problem:
            continue
        record = known.get(entry.path)
        if (
            record
            and tuple(record.stamp) == entry.stamp
            and (not record.neighbours or is_current(record))
        ):
            if not record.locked:
                yield Listed(entry, record)
        elif not (format_of(entry.path) and reader.is_locked(entry.path)):
            yield Listed(entry, None)


def describe(entry: Entry, record: Record | None, *, languages: bool) -> VaultFile:
    if record is None or not record.is_searchable:
        return VaultFile(entry.path, entry.modified, record.fingerprint if record else "")
    return VaultFile(
        entry.path,
        entry.modified,
        record.fingerprint,
        record.title,
        str(datetime.date.fromordinal(record.date)) if record.states_date else "",
        language_of(record.sample) if languages else "",
        len(record.locked_cells),
    )
