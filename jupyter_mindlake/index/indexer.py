"""Keeping the store in step with the vault."""

import itertools
from collections.abc import Callable, Collection

from jupyter_mindlake.core.errors import LockedNoteError, NoteError
from jupyter_mindlake.index.families import fingerprint_of
from jupyter_mindlake.index.records import Record, Row, rows_of
from jupyter_mindlake.index.results import Skipped
from jupyter_mindlake.index.store import Store
from jupyter_mindlake.notes import ocr
from jupyter_mindlake.notes.boundary import is_within
from jupyter_mindlake.notes.formats import IMAGE, NOTEBOOK, OCR_INSTALLED, format_of
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.pairs import config_files, namesakes, shared_stem
from jupyter_mindlake.notes.reader import Reader
from jupyter_mindlake.notes.walk import Entry

MAX_NOTES = 200_000

_ROWS_PER_COMMIT = 20_000
_ROWS_WORTH_INDEXING = 1000
_PATHS_WORTH_A_FULL_WALK = 50
_NEEDS_OCR = "reading images and scans needs the ocr extra"

Progress = Callable[[int, int], None]


class Indexer:
    def __init__(self, reader: Reader, store: Store, progress: Progress) -> None:
        self._reader = reader
        self._store = store
        self._progress = progress
        self._unlistable: dict[str, str] = {}

    def skipped(self) -> list[Skipped]:
        records = self._store.catalog.by_path.values()
        problems = self._unlistable | {r.path: r.problem for r in records if r.problem}
        return [Skipped(path, reason) for path, reason in sorted(problems.items())]

    def sync(self, paths: Collection[str], reread: Collection[str] = ()) -> bool:
        """Index what has changed at or under `paths`, and `reread` regardless. True if any had."""
        everything = len(paths) > _PATHS_WORTH_A_FULL_WALK or "" in paths
        with self._store.writing():
            known = self._store.catalog.by_path
            listed = self._list([""] if everything else paths)
            gone = [p for p in (known if everything else _under(known, paths)) if p not in listed]
            changed = {
                path: entry
                for path, entry in listed.items()
                if path in reread or not self._is_unchanged(known.get(path), entry)
            }
            # A partner that .gitignore keeps out of the index can still lock its other half.
            unlisted = [p for p in paths if p not in listed and format_of(p)]
            touched = {*changed, *gone, *unlisted}
            changed |= self._partners_of(touched, listed if everything else None)
            written = self._write(list(changed.values()), [known[path] for path in gone])
            if written > _ROWS_WORTH_INDEXING or not self._store.table.has_keyword_index():
                self._store.build_keyword_index()
        return bool(changed or gone)

    def is_current(self, record: Record) -> bool:
        """Whether a hit may be shown: neither its file nor what could lock it has changed."""
        if self._reader.stamp(record.path) != tuple(record.stamp):
            return False
        if self._neighbours(record) != record.neighbours:
            return False
        try:
            for partner in record.partners:
                self._reader.boundary.resolve(partner)
            return self._reader.boundary.resolve(record.path) == record.path
        except NoteError:
            return False

    def add_picture_text(self, path: str, found: dict[str, str]) -> None:
        """Index a note again, with what OCR has found in its pictures."""
        with self._store.writing():
            if record := self._store.catalog.by_path.get(path):
                record.picture_text = record.picture_text | found
                self.sync([path], reread=[path])

    def _is_unchanged(self, record: Record | None, entry: Entry) -> bool:
        if record is None or tuple(record.stamp) != entry.stamp:
            return False
        return not record.neighbours or self._neighbours(record) == record.neighbours

    def _neighbours(self, record: Record) -> dict[str, list[int]]:
        halves = self._stamps([*record.partners, *namesakes(record.path)])
        return halves and halves | self._stamps(config_files(record.path))

    def _stamps(self, paths: list[str]) -> dict[str, list[int]]:
        return {path: list(stamp) for path in paths if (stamp := self._reader.stamp(path))}

    def _list(self, paths: Collection[str]) -> dict[str, Entry]:
        entries = [entry for path in paths for entry in self._reader.walk(path, notes_only=True)]
        stale = set(_under(self._unlistable, paths))
        self._unlistable = {p: why for p, why in self._unlistable.items() if p not in stale}
        self._unlistable |= {entry.path: entry.problem for entry in entries if entry.problem}
        files = {e.path: e for e in entries if not (e.is_folder or e.problem)}
        if len(files) > MAX_NOTES:
            raise NoteError(
                str(self._reader.root),
                f"it holds over {MAX_NOTES:,} notes. Choose a smaller folder, "
                "or name its data folders in .mindlakeignore.",
            )
        return files

    def _partners_of(
        self, touched: set[str], everything: dict[str, Entry] | None
    ) -> dict[str, Entry]:
        """The files whose lock may have changed along with these."""
        if not touched:
            return {}
        known = self._store.catalog.by_path
        halves = {(shared_stem(path), format_of(path) is NOTEBOOK) for path in touched}
        stems = {stem for stem, _ in halves}
        others = {
            path
            for path, record in known.items()
            if (
                shared_stem(path) in stems
                and (shared_stem(path), format_of(path) is not NOTEBOOK) in halves
            )
            or (record.partners and not touched.isdisjoint(record.partners))
        }
        others = {path for path in others if namesakes(path)}
        listed = everything if everything is not None else self._list(others - touched)
        return {path: listed[path] for path in others - touched if path in listed}

    def _write(self, entries: list[Entry], gone: list[Record]) -> int:
        known = self._store.catalog.by_path
        ids = itertools.count(max((record.id for record in known.values()), default=0) + 1)
        removed, added, rows, written = list(gone), list[Record](), list[Row](), 0
        secret = bool(gone)
        for done, (entry, outcome) in enumerate(
            zip(entries, self._reader.read_listed(entries), strict=True)
        ):
            self._progress(done, len(entries))
            record, old = Record(next(ids), entry.path, list(entry.stamp)), known.get(entry.path)
            record.partners = list(outcome.partners) if isinstance(outcome, Note) else []
            record.neighbours = self._neighbours(record)
            rows += _rows_for(record, entry, outcome, old)
            added.append(record)
            if old:
                removed.append(old)
                secret |= record.hides_more_than(old)
            if len(rows) >= _ROWS_PER_COMMIT:
                written += self._commit(removed, added, rows, secret)
                removed, added, rows = [], [], []
        return written + self._commit(removed, added, rows, secret)

    def _commit(self, old: list[Record], new: list[Record], rows: list[Row], secret: bool) -> int:
        if secret:
            self._store.note_secret()
        if old or rows:
            self._store.replace(old, new, rows)
        return len(rows)


def _rows_for(
    record: Record, entry: Entry, outcome: Note | NoteError, old: Record | None
) -> list[Row]:
    if isinstance(outcome, NoteError):
        record.locked = isinstance(outcome, LockedNoteError)
        record.problem = "" if record.locked else outcome.reason
        return [record.row()]
    record.fingerprint = fingerprint_of(outcome)
    record.picture_text = ocr.add_picture_text(outcome, old.picture_text if old else {})
    if outcome.pictures and not outcome.blocks and not OCR_INSTALLED:
        record.problem = _NEEDS_OCR
        return [record.row()]
    if format_of(entry.path) is IMAGE and not outcome.blocks:
        record.problem = ocr.damage_of(entry.path, outcome.pictures[0])
        return [record.row()]  # a picture without words is no note
    return list(rows_of(record, outcome, entry))


def _under(known: Collection[str], paths: Collection[str]) -> list[str]:
    """The known paths at or under any of `paths`."""
    folders = [path for path in paths if path not in known]
    inside = [p for p in known if any(is_within(p, f) for f in folders)] if folders else []
    return list({*inside, *(path for path in paths if path in known)})
