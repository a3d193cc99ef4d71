"""Changing a note's Markdown or code, wherever the file keeps it."""

import json
from collections.abc import Callable

from jupyter_mindlake.changes.exact import EncodedText
from jupyter_mindlake.changes.notebook_text import NotebookText
from jupyter_mindlake.notes.formats import NOTEBOOK, format_of
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.notebook import source_of


def prose_of(note: Note) -> list[str]:
    return [cell.source for cell in note.cells if cell.type == "markdown"] or [note.text]


def with_prose(change: Callable[[str, int | None], str], note: Note, data: bytes) -> bytes:
    """Pass a note's text, or each Markdown cell's source and index, through `change`."""
    cells = [cell.index for cell in note.cells if cell.type == "markdown" and not cell.locked]
    return with_sources(change, note.path, data, cells)


def with_sources(
    change: Callable[[str, int | None], str], path: str, data: bytes, cells: list[int]
) -> bytes:
    """Pass a file's text, or the source and index of each of `cells`, through `change`."""
    if format_of(path) is not NOTEBOOK:
        file = EncodedText(path, data)
        return file.encode(change(file.text, None))
    notebook = NotebookText(path, data)
    for index in cells:
        raw = notebook.cells[index]
        old = source_of(json.loads(raw, strict=False))
        if (new := change(old, index)) != old:
            notebook.cells[index] = notebook.with_source(raw, new)
    return notebook.to_bytes()
