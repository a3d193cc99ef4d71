"""The one way to read the vault. It enforces the boundary and every kind of lock."""

import contextlib
import errno
import os
import posixpath
import stat
from collections.abc import Iterator
from pathlib import Path

from jupyter_mindlake.core.errors import (
    LockedNoteError,
    MissingNoteError,
    NoteError,
    UnreadableNoteError,
)
from jupyter_mindlake.core.folders import state_folder
from jupyter_mindlake.notes import pairs
from jupyter_mindlake.notes.boundary import LOCKED, Boundary
from jupyter_mindlake.notes.formats import LOCKABLE, format_of, parse, require_format
from jupyter_mindlake.notes.imprints import Imprints
from jupyter_mindlake.notes.link_hints import Hints, hints_in
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.walk import Entry, Stamp, stamp_at, walk
from jupyter_mindlake.notes.withholding import Withholding

_PERCENT_CELL = ("# %%", "#%%")

Pairings = dict[str, list[str]]
"""The jupytext formats configured for each directory. A batch of reads shares one as a cache."""


class Reader:
    def __init__(self, root: Path) -> None:
        self.boundary = Boundary(root)
        self.root = self.boundary.root
        self.imprints = Imprints(self)
        self.withholding = Withholding(self, state_folder(self.root))

    def read(self, path: str, unsaved: bytes | None = None) -> Note:
        """A note, without its locked cells. `unsaved` is its content in an open editor."""
        return self.read_with_bytes(path, unsaved)[0]

    def read_with_bytes(
        self, path: str, unsaved: bytes | None = None, pairings: Pairings | None = None
    ) -> tuple[Note, bytes]:
        """For the writer, which must keep every byte, those of locked cells too."""
        note, data = self.read_for_review(path, unsaved, pairings)
        return self.withholding.apply(note), data

    def read_for_review(
        self, path: str, unsaved: bytes | None = None, pairings: Pairings | None = None
    ) -> tuple[Note, bytes]:
        """The same, even of a wiki page that is withheld from the assistant. Never for a model."""
        path = self.boundary.resolve(path)
        data = self._load(path)
        pairings = {} if pairings is None else pairings
        note = self._admit(parse(path, data), pairings)
        if unsaved is None:
            return note, data
        # A lock holds from when it is typed until its removal is saved.
        live = self._admit(parse(path, unsaved), pairings)
        if live.locked_cells < note.locked_cells:
            raise LockedNoteError(path, "a locked cell was unlocked or removed; save it first")
        return live, unsaved

    def read_listed(self, entries: list[Entry]) -> Iterator[Note | NoteError]:
        """Read what `walk` has just listed, without checking each path all over again.

        This is for the user's own search, so it gives withheld pages too.
        """
        configured: Pairings = {}
        for entry in entries:
            try:
                note = self._admit(parse(entry.path, self._load(entry.path)), configured)
            except NoteError as error:
                yield error
            else:  # the wiki's index and log only repeat its pages
                is_listing = note.wiki_role in ("index", "log")
                yield Note(note.path, wiki_role=note.wiki_role) if is_listing else note

    def walk(self, within: str = "", *, notes_only: bool = False) -> Iterator[Entry]:
        return walk(self.boundary, within, notes_only=notes_only)

    def stamp(self, path: str) -> Stamp | None:
        """None if there is no such file."""
        return stamp_at(self.boundary.prefix + path)

    def inode(self, path: str) -> str:
        """What a file keeps through a rename. Empty if there is no such file."""
        try:
            return str(os.lstat(self.boundary.prefix + path).st_ino)
        except OSError, ValueError:
            return ""

    def is_locked(self, path: str) -> bool:
        """Whether a file of any type must not even be named."""
        try:
            self.read(path) if format_of(path) in LOCKABLE else self.boundary.resolve(path)
        except NoteError as error:
            return isinstance(error, LockedNoteError)
        return False

    def bytes_for_writing(self, path: str) -> bytes:
        """For the writer to keep a pair in step, when a locked cell shuts its text half."""
        path = self.boundary.resolve(path)
        data = self._load(path)
        if parse(path, data).locked:
            raise LockedNoteError(path, LOCKED)
        return data

    def link_hints(self, path: str) -> Hints:
        """For the writer, to choose which of the notes that `walk` listed are worth reading."""
        try:
            return hints_in(path, self._load(path))
        except NoteError:
            return Hints()

    def read_bytes_despite_locks(self, path: str) -> bytes:
        """For the writer, to learn whether a move breaks a locked note. Never for a model.

        A path that `.mindlakeignore` locks is still refused.
        """
        return self._load(self.boundary.resolve(path))

    def _load(self, path: str) -> bytes:
        file = Path(self.boundary.prefix + path)
        try:
            status = file.stat()
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableNoteError(path or ".", "it is not a file")
            limit = require_format(path).max_megabytes
            if status.st_size > limit * 1_000_000:
                raise UnreadableNoteError(path, f"it is over the limit of {limit} MB for its type")
            return file.read_bytes()
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR):
                raise MissingNoteError(path, "there is no such file") from error
            raise UnreadableNoteError(path, f"it cannot be read: {error.strerror}") from error

    def _admit(self, note: Note, configured: Pairings) -> Note:
        if note.locked or note.has_locked_text_cell:
            raise LockedNoteError(note.path, LOCKED)
        if namesakes := pairs.namesakes(note.path):
            notations = [note.paired_formats, *self._configured(note.path, configured)]
            declared = [p for n in notations for p in pairs.declared_partners(note.path, n)]
            candidates = dict.fromkeys(declared + namesakes)
            note.partners = tuple(
                other
                for other in candidates
                if self.stamp(other) and self._check_partner(note, other, other in declared)
            )
        return note

    def _check_partner(self, note: Note, path: str, declared: bool) -> bool:
        """Whether `path` is the other half of `note`. Raises if its lock extends to `note`."""
        partner = None
        with contextlib.suppress(NoteError):
            partner = parse(path, self._load(path))
        paired = declared or any(
            half.paired_formats or half.text.lstrip().startswith(_PERCENT_CELL)
            for half in (note, partner)
            if half
        )
        if not paired:
            return False
        # A notebook hides its locked cells itself. Its text half shows them, so it stays shut.
        if partner and (
            partner.locked
            or (partner.locked_cells or int(partner.has_locked_text_cell)) > note.locked_cells
        ):
            raise LockedNoteError(note.path, LOCKED)
        try:
            self.boundary.resolve(path)
        except LockedNoteError as error:
            raise LockedNoteError(note.path, LOCKED) from error
        except NoteError:
            return False
        if partner is None:
            raise UnreadableNoteError(note.path, f"its pair {path} cannot be read for locks")
        return True

    def _configured(self, path: str, known: Pairings) -> list[str]:
        folder = posixpath.dirname(path)
        if folder not in known:
            own = pairs.configured_formats(self.root / folder)
            above = (pairs.configured_formats(parent) for parent in self.root.parents)
            known[folder] = own or (
                self._configured(folder, known) if folder else next(filter(None, above), [])
            )
        return known[folder]
