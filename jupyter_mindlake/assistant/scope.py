"""The part of the vault that a chat is about."""

from dataclasses import dataclass
from typing import Literal

from jupyter_mindlake.core.errors import MissingNoteError, NoteError, RequestError
from jupyter_mindlake.index.results import Filters
from jupyter_mindlake.notes.boundary import Boundary, is_within
from jupyter_mindlake.notes.formats import CANVAS, format_of
from jupyter_mindlake.notes.reader import Reader

ScopeKind = Literal["vault", "folder", "note", "canvas", "list", "task", "calendar"]


@dataclass(frozen=True)
class Scope:
    kind: ScopeKind = "vault"
    path: str = ""
    """The folder, note or canvas."""
    listed: tuple[str, ...] = ()
    """The files on a canvas, in a list, or of a day."""

    def __str__(self) -> str:
        if self.path:
            return f"the {self.kind} {self.path}"
        return "the listed notes" if self.listed else "the vault"

    @property
    def is_note(self) -> bool:
        return self.kind in ("note", "task")

    @property
    def filters(self) -> Filters:
        return Filters(among=self.listed) if self.listed else Filters(folder=(self.path,))

    def holds(self, path: str) -> bool:
        return path in self.listed if self.listed else is_within(path, self.path)

    def admit(self, boundary: Boundary, path: str) -> str:
        """The real path, if it is in scope."""
        resolved = boundary.resolve(path)
        if not self.holds(resolved):
            raise NoteError(path, f"this chat is limited to {self}")
        return resolved

    def checked(self, reader: Reader) -> Scope:
        """A caller's scope with real paths. Unless it is a list, what is at its path decides."""
        if self.kind in ("list", "calendar"):
            if not self.listed:
                raise RequestError("The list is empty.")
            return Scope(self.kind, "", tuple(map(reader.boundary.resolve, self.listed)))
        path = reader.boundary.resolve(self.path)
        if not (reader.root / path).exists():
            raise MissingNoteError(self.path, "there is no such note or folder")
        if (reader.root / path).is_dir():
            return Scope("folder" if path else "vault", path)
        if format_of(path) is CANVAS:
            return Scope("canvas", path, (path, *sorted(reader.read(path).links)))
        return Scope("task" if self.kind == "task" else "note", path)
