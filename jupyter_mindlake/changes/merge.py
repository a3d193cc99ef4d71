"""Applying an edit to a version other than the one that it was planned on.

An edit is a pair of versions, `base` and `target`. Notebooks merge by cell, other files by line.
"""

import json
import re
from collections import Counter, defaultdict

from rapidfuzz.distance import Indel, LCSseq

from jupyter_mindlake.changes import exact
from jupyter_mindlake.changes.content import Content, align, upgrade_notebook
from jupyter_mindlake.changes.notebook_text import NotebookText
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.text.diff import diff_sequences

_TOKEN = re.compile(r"\w+|\S")


class MergeConflictError(ChangeError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} has changed since this edit was worked out.")


def merge_edit(base: Content, target: Content, current: Content) -> Content:
    """Return `current` with the edit from `base` to `target`. Parts already made are skipped."""
    if current.data == base.data:
        return target
    if current.is_notebook:
        if not current.has_old_format:  # Jupyter converts an old notebook when it saves
            base, target = upgrade_notebook(base), upgrade_notebook(target)
        elif not target.has_old_format:
            raise MergeConflictError(current.path)
        return Content(current.path, _NotebookMerge(base, target, current).build_bytes())
    return Content(current.path, _merge_text(base, target, current))


def contains_edit(base: Content, target: Content, version: Content) -> bool:
    """Whether `version` is closer to `target` than to `base`, word by word.

    So an edit that the user has added to counts, and one that was undone or overwritten does not.
    """
    if base.data == target.data:  # as when an undo follows Ctrl+Z
        return True
    sides = [_list_lines(each) for each in (base, target, version)]
    old, new, found = map(Counter, sides)

    def split_line(line: str) -> list[str]:
        # A line that all three share stays whole, which keeps a long file quick.
        return [line] if old[line] == new[line] == found[line] else [*_TOKEN.findall(line), "\n"]

    old_tokens, new_tokens, tokens = ([t for x in side for t in split_line(x)] for side in sides)
    if old_tokens == new_tokens:  # the edit changes only whitespace
        old_tokens, new_tokens, tokens = sides
    return Indel.distance(tokens, new_tokens) < Indel.distance(tokens, old_tokens)


def find_lost_outputs(current: Content, result: Content, known: Content) -> list[int]:
    """Return the indexes of the cells of `current` whose output is in neither other version."""
    kept = {"", *result.outputs, *known.outputs}
    return [index for index, outputs in enumerate(current.outputs) if outputs not in kept]


def replace_cells(current: Content, target: Content) -> bytes:
    """Return `current` with the cells and sources of `target`. Its outputs and metadata stay."""
    notebook = NotebookText(current.path, current.data)
    cells = []
    for index, origin in enumerate(align(current, target)):
        if origin is None:
            cells.append(_dump_cell(notebook, current, target, index))
        elif target.sources[index] == current.sources[origin]:
            cells.append(notebook.cells[origin])
        else:
            cells.append(notebook.with_source(notebook.cells[origin], target.sources[index]))
    notebook.cells = cells
    return notebook.to_bytes()


def _list_lines(version: Content) -> list[str]:
    """Return the lines of its text. A cell ends with a line for its type and outputs."""
    if not version.is_notebook:
        return version.sources[0].split("\n")
    lines = []
    for cell, source, outputs in zip(version.cells, version.sources, version.outputs, strict=True):
        lines += [*source.split("\n"), f"{cell.get('cell_type')} {abs(hash(outputs))}"]
    return lines


def _merge_text(base: Content, target: Content, current: Content) -> bytes:
    base_lines = base.sources[0].split("\n")
    hunks = {
        (hunk.old_start, hunk.old_end, tuple(lines[hunk.new_start : hunk.new_end]))
        for lines in (version.sources[0].split("\n") for version in (target, current))
        for hunk in diff_sequences(base_lines, lines)
    }
    merged: list[str] = []
    previous_start, previous_end, previous_lines = -1, 0, set[str]()
    for start, end, lines in sorted(hunks):
        overlaps = start < previous_end or (start, end) == (previous_start, previous_end)
        if overlaps or (start == previous_end and not previous_lines.isdisjoint(lines)):
            raise MergeConflictError(current.path)  # the latter would repeat a line
        merged += [*base_lines[previous_end:start], *lines]
        previous_start, previous_end, previous_lines = start, end, set(filter(str.strip, lines))
    text = "\n".join([*merged, *base_lines[previous_end:]])
    # An editor gives UTF-8 with LF, so the encoding and line endings must come from `current`.
    file = exact.EncodedText(current.path, current.data)
    return file.encode(exact.splice(file.text, (0, len(file.text)), text))


class _NotebookMerge:
    def __init__(self, base: Content, target: Content, current: Content) -> None:
        self._base, self._target, self._current = base, target, current
        self._notebook = NotebookText(current.path, current.data)
        self._cells = dict(enumerate(self._notebook.cells))
        """The JSON of the cells that keep their position, by index in `current`."""
        origins = align(base, current)
        self._current_index_of = {origin: index for index, origin in enumerate(origins)}
        self._added_since = [index for index, origin in enumerate(origins) if origin is None]

    def build_bytes(self) -> bytes:
        origins = align(self._base, self._target)
        moved = _find_moved_cells(origins)
        for base_index in set(range(len(self._base.cells))).difference(origins):
            self._delete_cell(base_index)
        # An inserted or moved cell goes after the nearest earlier cell that keeps its position.
        followers: defaultdict[int, list[str]] = defaultdict(list)
        anchor = -1
        for target_index, origin in enumerate(origins):
            if origin is None:
                index = self._pop_inserted_cell(target_index)
            else:
                index = self._update_cell(origin, target_index)
            if origin is None and index is None:
                followers[anchor].append(self._dump_target_cell(target_index))
            elif index is not None and origin in moved:
                followers[anchor].append(self._cells.pop(index))
            elif index is not None:
                anchor = index
        self._notebook.cells = followers[-1]
        for index in range(len(self._current.cells)):
            self._notebook.cells += [self._cells[index]] if index in self._cells else []
            self._notebook.cells += followers[index]
        return self._notebook.to_bytes()

    def _delete_cell(self, base_index: int) -> None:
        if (index := self._current_index_of.get(base_index)) is not None:
            self._require(self._current.sources[index] == self._base.sources[base_index])
            del self._cells[index]

    def _update_cell(self, base_index: int, target_index: int) -> int | None:
        """Return the cell's index in `current`, or None if it has been deleted."""
        base, target, current = self._base, self._target, self._current
        index = self._current_index_of.get(base_index)
        old, new = base.sources[base_index], target.sources[target_index]
        if index is None:
            self._require(old == new)
            return None
        self._require(old == new or current.sources[index] in (old, new))
        source = current.sources[index] if old == new else new
        if current.outputs[index] == base.outputs[base_index] != target.outputs[target_index]:
            cell = self._dump_target_cell(target_index)
            self._cells[index] = self._notebook.with_source(cell, source)
        elif source != current.sources[index]:
            self._cells[index] = self._notebook.with_source(self._cells[index], source)
        return index

    def _pop_inserted_cell(self, target_index: int) -> int | None:
        """Return the index of the cell of `current` that already is this new cell, if any."""
        cell_id = self._target.cells[target_index].get("id")
        for index in self._added_since:
            is_same = self._current.sources[index] == self._target.sources[target_index]
            if self._current.cells[index].get("id") == cell_id and (cell_id or is_same):
                self._require(is_same)
                self._added_since.remove(index)
                return index
        return None

    def _dump_target_cell(self, index: int) -> str:
        return _dump_cell(self._notebook, self._current, self._target, index)

    def _require(self, is_mergeable: bool) -> None:
        if not is_mergeable:
            raise MergeConflictError(self._current.path)


def _find_moved_cells(origins: list[int | None]) -> set[int]:
    """Return the fewest base indexes whose removal leaves the others in their old order."""
    order = [origin for origin in origins if origin is not None]
    edits = LCSseq.editops(order, sorted(order))
    return {order[edit.src_pos] for edit in edits if edit.tag == "delete"}


def _dump_cell(notebook: NotebookText, current: Content, target: Content, index: int) -> str:
    """Return the JSON of a cell of `target`, with an id only if `current` uses ids."""
    cell = target.cells[index]
    if not current.cells or ("id" in current.cells[0]) == ("id" in cell):
        return notebook.dump(cell)
    blank = json.loads(notebook.new_cell(cell["cell_type"], target.sources[index]))
    return notebook.dump(blank | {key: value for key, value in cell.items() if key != "id"})
