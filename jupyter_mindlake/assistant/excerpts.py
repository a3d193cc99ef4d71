"""Notes as text for a model, within a budget of characters."""

import itertools
from typing import NamedTuple

from jupyter_mindlake.assistant.sources import Sources
from jupyter_mindlake.core.masking import cut
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.notes.formats import MARKDOWN, format_of
from jupyter_mindlake.notes.front_matter import split_front_matter
from jupyter_mindlake.notes.markdown import sections
from jupyter_mindlake.notes.note import Cell, Note
from jupyter_mindlake.notes.text import shortened, without_data_uris

OUTPUT_LABEL = "\nOutput:\n"

_LINES_PER_PART = 60
_OUTLINE_LINE = 70
_CELLS_IN_A_READING = 4
"""One cell of many gets at most this share of the budget."""


class Part(NamedTuple):
    """A cell, a page or a run of lines. Its numbers are those that `read_note` takes."""

    first: int
    last: int
    place: Place
    text: str


def cell_place(note: Note, cell: Cell) -> Place:
    return Place(note.path, cell.index, None, None, cell.id, cell.opening, cell.state)


def cell_text(cell: Cell, budget: int, focus: str = "") -> str:
    """A cell and what it printed. Where it must be shortened, `focus` is kept."""
    output = "\n".join(block.text for block in cell.outputs)
    source = shortened(
        without_data_uris(cell.source), max(budget - len(output), budget // 2), focus
    )
    if not output:
        return source
    return f"{source}{OUTPUT_LABEL}{shortened(output, budget - len(source), focus)}"


def read_range(
    note: Note, sources: Sources, budget: int, start: int | None, end: int | None
) -> str:
    """The note from `start` to `end`. A note too long to read whole gives its outline instead."""
    unit = "cell" if note.cells else "line" if note.text else "page"
    each = budget if start is not None and start == end else budget // _CELLS_IN_A_READING
    parts = _parts(note, each, start or 0, end)
    if not parts:
        return f"{note.path} has no text there. Locked cells and pictures are left out."
    if start is None and end is None and sum(len(part.text) + 60 for part in parts) > budget:
        return _outline(note.path, unit, parts, budget)
    shown: list[str] = []
    for part in parts:
        if shown and sum(map(len, shown)) + len(part.text) > budget:
            shown.append(f"(Read on from {unit} {part.first}.)")
            break
        shown.append(sources.add(part.place, shortened(part.text, budget)))
    return "\n\n".join(shown)


def _parts(note: Note, cell_budget: int, start: int, end: int | None) -> list[Part]:
    if note.cells:
        cells = [cell for cell in note.cells if cell.source or cell.outputs]
        parts = [
            Part(c.index, c.index, cell_place(note, c), cell_text(c, cell_budget)) for c in cells
        ]
    elif note.text:
        return _line_parts(note, start, end)
    else:
        numbered = [(block.page or number, block) for number, block in enumerate(note.blocks, 1)]
        parts = [Part(n, n, Place(note.path, page=block.page), block.text) for n, block in numbered]
    return [part for part in parts if start <= part.first and (end is None or part.first <= end)]


def _line_parts(note: Note, start: int, end: int | None) -> list[Part]:
    text = without_data_uris(note.text)
    lines = text.split("\n")
    starts = [0, *itertools.accumulate(len(line) + 1 for line in lines)]
    first, stop = max(start, 1), min(len(lines) if end is None else end, len(lines)) + 1
    borders, line = {first, stop, *range(first, stop, _LINES_PER_PART)}, 1
    # The last line of front matter looks like an underlined heading.
    body = len(note.text) - len(split_front_matter(note.text)[1] or note.text)
    for section in sections(note.text) if format_of(note.path) is MARKDOWN else ():
        if section.heading and first < line < stop and section.start >= body:
            borders.add(line)
        line += note.text.count("\n", section.start, section.end)
    runs = itertools.pairwise(sorted(borders)) if first < stop else ()
    parts = [
        Part(a, b - 1, Place(note.path, line=a), cut(text, starts[a - 1], starts[b - 1] - 1))
        for a, b in runs
    ]
    return [part for part in parts if part.text.strip()]


def _outline(path: str, unit: str, parts: list[Part], budget: int) -> str:
    room = max(budget // (_OUTLINE_LINE + 10), 5)
    listed = parts
    if len(parts) > room:
        headed = [p for p in parts if p.text.lstrip().startswith("#")]
        listed = headed if len(headed) > 2 else parts
        listed = listed[:: -(-len(listed) // room)]
    lines = [f"{p.first}: {p.text.strip().partition(chr(10))[0][:_OUTLINE_LINE]}" for p in listed]
    return "\n".join(
        [
            f"{path} is too long to read at once: {unit}s {parts[0].first} to {parts[-1].last}. "
            "Search it, or read a range with start and end. Outline:",
            *lines,
        ]
    )
