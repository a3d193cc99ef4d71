"""Finding and reading the notes that a move may affect."""

import asyncio
import contextlib
from dataclasses import dataclass, field
from functools import cached_property, partial

from jupyter_mindlake.changes.code_imports import find_modules
from jupyter_mindlake.changes.code_paths import Origin
from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.relocation import Relocation
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.core.errors import LockedNoteError, NoteError
from jupyter_mindlake.notes.code.references import References, find_references
from jupyter_mindlake.notes.formats import MARKDOWN, NOTEBOOK, format_of, may_hold_code, parse
from jupyter_mindlake.notes.link_hints import Clues
from jupyter_mindlake.notes.note import Cell, Note
from jupyter_mindlake.notes.reader import Pairings, Reader


@dataclass(frozen=True)
class Referrer:
    """One version of a note whose links or code may name a file that moves."""

    path: str
    data: bytes
    readable: Note | None = None
    """None for a locked note, which is checked but never edited, named or quoted."""
    _versions: dict[bytes, Referrer] = field(default_factory=dict, compare=False)

    @cached_property
    def unlocked(self) -> Note:
        """The note with its locked cells. Never for a model."""
        if self.readable and not self.readable.locked_cells:
            return self.readable
        content = Content(self.path, self.data)
        if not content.is_notebook:
            return parse(self.path, self.data)
        types = (str(cell.get("cell_type")) for cell in content.cells)
        cells = enumerate(zip(types, content.sources, strict=True))
        return Note(self.path, cells=[Cell(index, *cell) for index, cell in cells])

    @cached_property
    def prose(self) -> dict[int | None, str]:
        """The Markdown of each cell, or of the whole note."""
        if format_of(self.path) is MARKDOWN:
            return {None: self.unlocked.text}
        return {cell.index: cell.source for cell in self.unlocked.cells if cell.type == "markdown"}

    @cached_property
    def code(self) -> References:
        return find_references(self.unlocked) if may_hold_code(self.path) else References([], {})

    def with_data(self, data: bytes) -> Referrer:
        """The same note after an edit. Cached, so that each version is traced once."""
        if data == self.data:
            return self
        return self._versions.setdefault(data, Referrer(self.path, data))

    def is_locked(self, cell: int | None) -> bool:
        return self.readable is None or (cell is not None and self.readable.cells[cell].locked)

    def list_loaded_files(self, relocation: Relocation) -> set[str]:
        """The files whose code this note imports or runs, in its own working directory."""
        origin = Origin(relocation, self.path.rpartition("/")[0], self.path)
        run = (origin.locate(each, {}) for each in self.code.found if each.verb == "runs")
        files = {*find_modules(self.code.found, origin).values(), *filter(None, run)}
        return (files - {self.path}) & relocation.before


async def load_referrers(
    workspace: Workspace, moves: dict[str, str]
) -> tuple[list[str], list[Referrer]]:
    """All of the vault's paths, and the notes that move or may refer to something that does."""
    relocation, candidates = await asyncio.to_thread(_list_candidates, workspace, moves)
    documents = workspace.documents
    unsaved = {p: await documents.unsaved(p) for p in candidates if documents.is_open(p)}

    def read_all() -> list[Referrer]:
        read = partial(_read, workspace.reader, {})
        found = {path: read(path, unsaved.get(path)) for path in candidates}
        for referrer in filter(None, [found.get(path) for path in relocation.destinations]):
            for path in referrer.list_loaded_files(relocation).difference(found):
                found[path] = read(path, None)
        # The text half of a pair repeats its notebook, and is edited along with it.
        notes = (each.readable for each in found.values() if each and each.readable)
        halves = {path for note in notes if note.cells for path in note.partners}
        return [each for path, each in sorted(found.items()) if each and path not in halves]

    return list(relocation.before - {""}), await asyncio.to_thread(read_all)


def _list_candidates(workspace: Workspace, moves: dict[str, str]) -> tuple[Relocation, list[str]]:
    entries = list(workspace.reader.walk())
    relocation = Relocation(workspace.boundary.prefix, [entry.path for entry in entries], moves)
    # A new name counts too, as it could take over the wikilinks to another note of that name.
    clues = Clues(relocation.destinations, moves.values())
    candidates = [
        entry.path
        for entry in entries
        if format_of(entry.path) in (MARKDOWN, NOTEBOOK) or may_hold_code(entry.path)
        if entry.path in relocation.destinations
        or workspace.documents.is_open(entry.path)
        or clues.match(workspace.link_hints(entry))
    ]
    return relocation, candidates


def _read(reader: Reader, pairings: Pairings, path: str, unsaved: bytes | None) -> Referrer | None:
    """None if the note cannot be parsed, `.mindlakeignore` locks it, or it is locked and empty."""
    with contextlib.suppress(NoteError):
        try:
            note, data = reader.read_with_bytes(path, unsaved, pairings)
        except LockedNoteError:
            saved = reader.read_bytes_despite_locks(path)
            locked = Referrer(path, unsaved or saved)
            return locked if locked.prose or locked.code.found else None
        return Referrer(path, data, note)
    return None
