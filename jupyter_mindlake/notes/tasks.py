"""The checkboxes in a note."""

import re
from collections.abc import Iterator

from jupyter_mindlake.core.place import Place
from jupyter_mindlake.notes.front_matter import iso_date_in
from jupyter_mindlake.notes.markdown import TASK
from jupyter_mindlake.notes.note import Note, Task

_DUE = re.compile(
    r"(?:\b(?:due|by|deadline)\b|📅)[\s:(\[]*(\d{4}[-/.]\d\d?[-/.]\d\d?)", re.IGNORECASE
)


def open_tasks(note: Note) -> Iterator[Task]:
    for block in note.blocks:
        if block.kind != "prose" or block.line is None or "[ ]" not in block.text:
            continue
        cell = note.cells[block.cell] if block.cell is not None else None
        for number, line in enumerate(block.text.split("\n"), block.line):
            if (found := TASK.match(line)) and found["mark"] == " ":
                due = iso_date_in(written[1]) if (written := _DUE.search(line)) else None
                place = Place(
                    note.path,
                    block.cell,
                    number,
                    None,
                    cell.id if cell else None,
                    cell.opening if cell else None,
                )
                yield Task(place, found["text"].strip(), due.isoformat() if due else None)


def sort_tasks(tasks: list[Task]) -> list[Task]:
    """Those due soonest come first."""
    return sorted(tasks, key=lambda task: (task.due is None, task.due, task.place.path))
