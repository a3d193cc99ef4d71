"""Plans that create a note or change its text."""

import asyncio
import json
import posixpath
from collections.abc import Callable
from functools import partial
from typing import Literal

from jupyter_mindlake.changes import exact
from jupyter_mindlake.changes.files import missing_folders
from jupyter_mindlake.changes.notebook_text import NotebookText, blank_cell
from jupyter_mindlake.changes.pairing import with_partners
from jupyter_mindlake.changes.plan import Plan, Step
from jupyter_mindlake.changes.prose import with_prose
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.notes.formats import NOTEBOOK, format_of
from jupyter_mindlake.notes.markdown import sections
from jupyter_mindlake.notes.note import Cell, Note, Task
from jupyter_mindlake.notes.notebook import cells_of, load_json, source_of
from jupyter_mindlake.notes.text import tidy

CellType = Literal["code", "markdown"]

_PYTHON_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def create(workspace: Workspace, path: str, text: str) -> Plan:
    """A new file. A notebook is given as Markdown, whose Python code blocks become cells."""
    path = workspace.boundary.resolve(path if posixpath.splitext(path)[1] else f"{path}.md")
    _require_editable(path)
    text = tidy(text)
    data = (_notebook_from(path, text) if format_of(path) is NOTEBOOK else text).encode()
    steps = [*missing_folders(workspace, path, path), Step("create", path, after=data)]
    return Plan(f"Create {path}", steps)


async def rewrite(
    workspace: Workspace, path: str, change: Callable[[Note, bytes], bytes], verb: str = "Edit"
) -> Plan:
    """An edit whose result `change` works out from the note as the user now sees it."""
    note, before = await workspace.read_with_bytes(path)
    _require_editable(note.path)
    after = await asyncio.to_thread(change, note, before)
    if after == before:
        raise ChangeError(f"That would leave {note.path} as it is.")
    step = Step("edit", note.path, before=before, after=after)
    return Plan(
        f"{verb} {note.path}", await asyncio.to_thread(with_partners, workspace, note, step)
    )


async def replace_text(
    workspace: Workspace, path: str, old: str, new: str, cell: int | None = None
) -> Plan:
    """Replace the one place that holds `old`. With no `old`, add `new` at the end."""

    def change(note: Note, data: bytes) -> bytes:
        if format_of(note.path) is NOTEBOOK:
            return _replace_in_notebook(note, data, old, new, cell)
        file = exact.EncodedText(note.path, data)
        if not old:
            return file.encode(exact.append(file.text, new))
        spans = exact.find_all(file.text, old)
        _require_one(len(spans), note.path)
        return file.encode(exact.splice(file.text, spans[0], new))

    return await rewrite(workspace, path, change)


async def tick(workspace: Workspace, task: Task) -> Plan:
    def ticked(text: str, cell: int | None) -> str:
        if cell != task.place.cell:
            return text
        lines, number = text.split("\n"), (task.place.line or 1) - 1
        if task.text not in "".join(lines[number : number + 1]):
            raise ChangeError("That task has moved or changed. Look at the list again.")
        lines[number] = lines[number].replace("[ ]", "[x]", 1)
        return "\n".join(lines)

    return await rewrite(workspace, task.place.path, partial(with_prose, ticked), "Tick a task in")


async def insert_cell(
    workspace: Workspace, path: str, index: int, cell_type: CellType, source: str
) -> Plan:
    def change(note: Note, data: bytes) -> bytes:
        notebook = _open_notebook(note, data)
        _require_position(index, len(note.cells))
        notebook.cells.insert(index, notebook.new_cell(cell_type, tidy(source)))
        return notebook.to_bytes()

    return await rewrite(workspace, path, change, "Add a cell to")


async def move_cell(
    workspace: Workspace, path: str, index: int, opening: str, to: int | None
) -> Plan:
    """Move the cell, or with no `to` delete it. `opening` guards against cells having shifted."""

    def change(note: Note, data: bytes) -> bytes:
        notebook = _open_notebook(note, data)
        cell = notebook.cells.pop(expected_cell(note, index, opening).index)
        if to is not None:
            _require_position(to, len(notebook.cells))
            notebook.cells.insert(to, cell)
        return notebook.to_bytes()

    verb = "Delete a cell of" if to is None else "Move a cell of"
    return await rewrite(workspace, path, change, verb)


def expected_cell(note: Note, index: int, opening: str) -> Cell:
    cell = _cell_at(note, index)
    source, opening = cell.source.strip(), tidy(opening).strip()
    if not source.startswith(opening) or (source and not opening):
        raise ChangeError(f"Cell {index} begins {cell.opening!r}. Check the cell and its text.")
    return cell


def _replace_in_notebook(note: Note, data: bytes, old: str, new: str, index: int | None) -> bytes:
    notebook = NotebookText(note.path, data)
    if not old and index is None:
        notebook.cells.append(notebook.new_cell("markdown", tidy(new)))
        return notebook.to_bytes()
    cells = note.cells if index is None else [_cell_at(note, index)]
    holders = [cell.index for cell in cells if tidy(old) in cell.source]
    if len(holders) > 1:
        raise ChangeError(f"old_text is in cells {holders[:10]}. Quote more, or give the cell.")
    _require_one(len(holders), note.path)
    raw = notebook.cells[holders[0]]
    source = source_of(json.loads(raw, strict=False))
    if old:
        spans = exact.find_all(source, old)
        _require_one(len(spans), f"cell {holders[0]}")
        source = exact.splice(source, spans[0], new)
    else:
        source = exact.append(source, new).rstrip("\r\n")
    notebook.cells[holders[0]] = notebook.with_source(raw, source)
    return notebook.to_bytes()


def _notebook_from(path: str, text: str) -> str:
    if text.lstrip().startswith("{"):  # only the sources are taken: outputs come from running
        given = cells_of(path, load_json(path, text))
        cells = [
            ("code" if c.get("cell_type") == "code" else "markdown", source_of(c)) for c in given
        ]
    else:
        cells = []
        for section in sections(text):
            piece = text[section.start : section.end].strip("\n")
            opening, _, rest = piece.partition("\n")
            if section.is_code and opening.strip("`~ ").lower() in ("", "py", "python"):
                cells.append(("code", rest.rstrip().rstrip("`~").rstrip()))
            elif piece.strip():
                cells.append(("markdown", piece))
    notebook = {
        "cells": [blank_cell(*cell) for cell in cells],
        "metadata": {"kernelspec": _PYTHON_KERNEL},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _open_notebook(note: Note, data: bytes) -> NotebookText:
    if format_of(note.path) is not NOTEBOOK:
        raise ChangeError(f"{note.path} is not a notebook. Edit its text instead.")
    return NotebookText(note.path, data)


def _cell_at(note: Note, index: int) -> Cell:
    if not 0 <= index < len(note.cells):
        raise ChangeError(f"{note.path} has {len(note.cells)} cells, counted from 0.")
    if note.cells[index].locked:
        raise ChangeError(f"Cell {index} is locked.")
    return note.cells[index]


def _require_position(index: int, last: int) -> None:
    if not 0 <= index <= last:
        raise ChangeError(f"The position must be from 0 to {last}.")


def _require_editable(path: str) -> None:
    file_format = format_of(path)
    if not (file_format and file_format.editable):
        raise ChangeError(f"{path} is not a note, notebook, script or text file.")


def _require_one(matches: int, where: str) -> None:
    if matches == 0:
        raise ChangeError(f"old_text is not in {where}. Read it again and quote it exactly.")
    if matches > 1:
        raise ChangeError(
            f"old_text is in {where} more than once. Quote more of the text around it."
        )
