"""Jupyter notebooks of formats 2, 3 and 4, read as leniently as people's files require."""

import bisect
import dataclasses
import json
import re
from typing import Any

from jupyter_mindlake.core.errors import UnreadableNoteError
from jupyter_mindlake.notes.front_matter import apply_front_matter, apply_misplaced_marks
from jupyter_mindlake.notes.locks import (
    broken_notebook_is_locked,
    cell_is_locked,
    cell_mark,
    has_misplaced_notebook_lock,
    notebook_is_locked,
)
from jupyter_mindlake.notes.markdown import add_markdown
from jupyter_mindlake.notes.note import Block, Cell, Note
from jupyter_mindlake.notes.outputs import is_ours, joined, output_blocks, output_pictures
from jupyter_mindlake.notes.scripts import apply_comment_locks
from jupyter_mindlake.notes.text import tidy, without_data_uris

RawCell = dict[str, Any]

_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_OUR_MAGIC = re.compile(r"^[ \t]*(?:\w+ *= *)?%%?mindlake\b.*$", re.MULTILINE)


def parse_notebook(note: Note, text: str) -> None:
    try:
        document = load_json(note.path, text)
        raw_cells = cells_of(note.path, document)
    except UnreadableNoteError:
        note.locked = broken_notebook_is_locked(text)
        if note.locked:
            return
        raise
    metadata = document.get("metadata")
    note.locked = notebook_is_locked(metadata) or has_misplaced_notebook_lock(text, raw_cells)
    if isinstance(metadata, dict) and isinstance(pairing := metadata.get("jupytext"), dict):
        note.paired_formats = tidy(str(pairing.get("formats", "")))
    for index, raw in enumerate(raw_cells):
        note.cells.append(_read_cell(note, index, raw))
    _mark_how_cells_ran(note.cells)


def load_json(path: str, text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except RecursionError as error:
        raise UnreadableNoteError(path, "its JSON is nested too deeply") from error
    except ValueError as error:
        raise UnreadableNoteError(path, _why_not_json(text, error)) from error


def cells_of(path: str, document: Any) -> list[RawCell]:
    match document:
        case {"cells": list(cells)}:
            pass
        case {"worksheets": list(sheets)} if all(map(_is_worksheet, sheets)):
            cells = [cell for sheet in sheets for cell in sheet.get("cells") or []]
        case _:
            raise UnreadableNoteError(path, "it is not a notebook: it has no list of cells")
    if not all(isinstance(cell, dict) for cell in cells):
        raise UnreadableNoteError(path, "it is not a notebook: a cell is not an object")
    return cells


def source_of(raw: RawCell) -> str:
    return joined(raw.get("source", raw.get("input")))


def _is_worksheet(sheet: object) -> bool:
    return isinstance(sheet, dict) and isinstance(sheet.get("cells") or [], list)


def _why_not_json(text: str, error: ValueError) -> str:
    if not text.strip():
        return "the file is empty"
    if _CONFLICT.search(text):
        return "it has merge conflict markers"
    if text.lstrip().startswith("{") and text.count("{") > text.count("}"):
        return "it is cut off, as if caught in the middle of a save"
    return f"it is not valid JSON ({error})"


def _read_cell(note: Note, index: int, raw: RawCell) -> Cell:
    cell_type = str(raw.get("cell_type", "raw"))
    source = tidy(source_of(raw))
    cell_id = tidy(raw["id"]) if isinstance(raw.get("id"), str) else None
    is_locked = cell_is_locked(raw.get("metadata"))
    if cell_type == "code":
        apply_comment_locks(note, source)
    else:
        # A locked cell can lock the notebook, but must not give it a title or tags.
        target = Note(note.path) if is_locked else note
        body_start = apply_front_matter(target, source) if index == 0 else 0
        apply_misplaced_marks(target, source, body_start)
        note.locked |= target.locked
    if is_locked:
        return Cell(index, cell_type, "", id=cell_mark(cell_id, source), locked=True)
    if is_ours(raw):  # the wording and code of a report, which say nothing about the user's work
        return Cell(index, cell_type, source, id=cell_id, execution_count=_execution_count(raw))
    if cell_type != "code":
        add_markdown(note, f"# {source}" if cell_type == "heading" else source, cell=index)
        return Cell(index, cell_type, source, id=cell_id)

    heading = note.blocks[-1].heading if note.blocks else ""
    code, raw_outputs = source, raw.get("outputs")
    if "%mindlake" in source and _OUR_MAGIC.search(source):
        # Our own questions and answers must not come back as sources.
        code, raw_outputs = "" if source.startswith("%%") else _OUR_MAGIC.sub("", source), []
    outputs = tuple(output_blocks(raw_outputs, index, heading))
    if code.strip():
        note.blocks.append(Block("code", without_data_uris(code), index, 1, None, heading))
    note.blocks += outputs
    note.pictures += output_pictures(raw_outputs, index)
    return Cell(index, cell_type, source, outputs, cell_id, _execution_count(raw))


def _execution_count(raw: RawCell) -> int | None:
    count = raw.get("execution_count", raw.get("prompt_number"))
    return count if type(count) is int else None


def _mark_how_cells_ran(cells: list[Cell]) -> None:
    in_order = _longest_ascending_run(cells)
    for cell in cells:
        if any(output.kind == "error" for output in cell.outputs):
            cells[cell.index] = dataclasses.replace(cell, state="errored")
        elif cell.execution_count is not None and cell.index not in in_order:
            cells[cell.index] = dataclasses.replace(cell, state="ran out of order")
        elif cell.type == "code" and cell.source and not (cell.execution_count or cell.outputs):
            cells[cell.index] = dataclasses.replace(cell, state="never ran")


def _longest_ascending_run(cells: list[Cell]) -> set[int]:
    """The most cells that ran top to bottom, so that one re-run cell marks only itself."""
    counts: list[int] = []
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for cell in cells:
        if cell.execution_count is not None:
            length = bisect.bisect_left(counts, cell.execution_count)
            previous[cell.index] = ends[length - 1] if length else None
            counts[length : length + 1] = [cell.execution_count]
            ends[length : length + 1] = [cell.index]
    run: set[int] = set()
    index = ends[-1] if ends else None
    while index is not None:
        run.add(index)
        index = previous[index]
    return run
