"""The summaries of a vault's notes, each kept until its file changes."""

import functools
import posixpath
from typing import NamedTuple

from jupyter_mindlake.core.errors import LockedNoteError, NoteError
from jupyter_mindlake.insights.history import History
from jupyter_mindlake.insights.summary import Depth, Summary, summarise
from jupyter_mindlake.notes.boundary import is_within
from jupyter_mindlake.notes.formats import IMAGE, NOTEBOOK, format_of
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.pairs import configured_formats, declared_partners, shared_stem
from jupyter_mindlake.notes.reader import Reader
from jupyter_mindlake.notes.unlisted import unlisted_paths
from jupyter_mindlake.notes.walk import Entry


class _Known(NamedTuple):
    summary: Summary
    version: object
    is_paired: bool
    """Its other half may lie anywhere and shut it, so it is read again each time."""


class Survey:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.notes: dict[str, Summary] = {}
        self.entries: dict[str, Entry] = {}
        """Every file and folder, of any type."""
        self.unlisted: list[str] = []
        self.locked: set[str] = set()
        """The notes that hold a lock of their own."""
        self.unreadable: dict[str, str] = {}
        self._known: dict[str, _Known] = {}
        self._history = History(reader.root)
        self._history_is_fresh = False

    def refresh(self, within: str, depth: Depth) -> None:
        """Afterwards `notes` has those at or under `within`, and none that is locked by now."""
        self.entries = {entry.path: entry for entry in self.reader.walk() if not entry.problem}
        self.unlisted = unlisted_paths(self.reader, self.entries)
        self.locked, self.unreadable, self._history_is_fresh = set(), {}, False
        self._known = {path: known for path, known in self._known.items() if path in self.entries}
        files = [e for e in self.entries.values() if is_a_note(e) and is_within(e.path, within)]
        versions = self._versions(files)
        for path, version in versions.items():
            known = self._known.get(path)
            if known and (known.version != version or known.summary.depth < depth):
                del self._known[path]
        unsure = [e for e in files if e.path not in self._known or self._known[e.path].is_paired]
        for entry, note in zip(unsure, self.reader.read_listed(unsure), strict=True):
            self._take(entry.path, note, versions[entry.path], depth)
        self.notes = {p: self._known[p].summary for p in sorted(versions) if p in self._known}

    @property
    def history(self) -> History:
        """Git is asked only by the requests that need dates."""
        if not self._history_is_fresh:
            self._history.refresh([path for path, e in self.entries.items() if e.is_folder])
            self._history_is_fresh = True
        return self._history

    def changed(self, path: str) -> float:
        entry = self.entries.get(path)
        return self.history.changed(path, entry.modified) if entry else 0

    def _take(self, path: str, note: Note | NoteError, version: object, depth: Depth) -> None:
        known = self._known.pop(path, None)
        if isinstance(note, LockedNoteError):
            self.locked.add(path)
        elif isinstance(note, NoteError):
            self.unreadable[path] = note.reason
        elif is_original(note):
            root = self.reader.boundary.prefix
            summary = known.summary if known else summarise(note, depth, root)
            self._known[path] = _Known(summary, version, bool(note.partners or note.paired_formats))

    def _versions(self, files: list[Entry]) -> dict[str, object]:
        """What differs when a file has changed, or may have become half of a jupytext pair."""
        namesakes: dict[tuple[str, bool], list[str]] = {}
        for path in (*self.entries, *self.unlisted):
            namesakes.setdefault((shared_stem(path), format_of(path) is NOTEBOOK), []).append(path)
        root, stamp = self.reader.root, functools.cache(self.reader.stamp)

        @functools.cache
        def pairings(folder: str) -> list[str]:
            own = configured_formats(root / folder)
            if folder:
                return pairings(posixpath.dirname(folder)) + own
            return [each for above in root.parents for each in configured_formats(above)] + own

        def version(entry: Entry) -> object:
            path = entry.path
            notations = pairings(path.rpartition("/")[0])
            halves = [
                *namesakes.get((shared_stem(path), format_of(path) is not NOTEBOOK), ()),
                # These may lie inside a locked folder, which is not listed.
                *(half for notation in notations for half in declared_partners(path, notation)),
            ]
            return entry.stamp, {half: stamp(half) for half in halves}, notations

        return {entry.path: version(entry) for entry in files}


def is_a_note(entry: Entry) -> bool:
    return entry.is_indexed and format_of(entry.path) is not IMAGE


def is_original(note: Note) -> bool:
    """False for our wiki and reports, which repeat other notes that may be locked by now."""
    is_report = not note.blocks and any(cell.source.strip() for cell in note.cells)
    return not (note.wiki_role or is_report)
