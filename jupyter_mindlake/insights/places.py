"""Places and quotations that are safe to pass on: a report is made to be sent to others."""

import itertools
from collections.abc import Iterator

from jupyter_mindlake.core.masking import MASK, cut, mask
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.text import clipped

_QUOTE_CHARACTERS = 160
_CONTEXT_CHARACTERS = 400


def place_in(note: Note, cell: int | None, line: int | None = None) -> Place:
    if cell is None:
        return Place(note.path, line=line)
    found = note.cells[cell]
    start = mask(found.source[:_CONTEXT_CHARACTERS]).partition(MASK)[0]
    return Place(note.path, cell, line, None, found.id, start[: len(found.opening)], found.state)


def quoted(text: str) -> str:
    """The start of a text, on one line, with credentials masked."""
    opening = cut(text, 0, _CONTEXT_CHARACTERS) if len(text) > _CONTEXT_CHARACTERS else text
    return clipped(" ".join(mask(opening).split()), _QUOTE_CHARACTERS)


def with_folders(path: str) -> Iterator[str]:
    """Each folder that holds a path, and then the path itself."""
    return itertools.accumulate(path.split("/"), lambda folder, name: f"{folder}/{name}")
