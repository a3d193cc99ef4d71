"""What is captured: which files, and their cells or sections."""

import itertools
from collections import Counter
from typing import NamedTuple

from jupyter_mindlake.memory import preferences
from jupyter_mindlake.notes.formats import format_of
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.text import without_data_uris


class Piece(NamedTuple):
    """A cell or a section, as it is now."""

    name: str
    """A cell's id if it has one of its own, or a section's heading."""
    source: str
    output: str = ""
    cell: int | None = None
    line: int | None = None
    heading: str = ""


def is_captured(path: str) -> bool:
    file_format = format_of(path)
    return bool(file_format and file_format.editable) and path != preferences.FILE


def pieces_of(note: Note) -> list[Piece]:
    if note.is_derived:
        return []
    if not note.cells:
        runs = (list(run) for _, run in itertools.groupby(note.blocks, lambda b: b.heading))
        return [
            Piece(b.heading, "".join(x.text for x in (b, *rest)), "", None, b.line, b.heading)
            for b, *rest in runs
        ]
    ids, headings = Counter(c.id for c in note.cells), {b.cell: b.heading for b in note.blocks}
    return [
        Piece(
            cell.id if cell.id and ids[cell.id] == 1 else "",
            without_data_uris(cell.source),
            "\n".join(output.text for output in cell.outputs),
            cell.index,
            heading=headings[cell.index],
        )
        for cell in note.cells
        if cell.index in headings  # not one that is empty or locked, or that only asks Mindlake
    ]
