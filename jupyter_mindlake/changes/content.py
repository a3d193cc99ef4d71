"""One version of a file, as a person sees it rather than as it is stored."""

import hashlib
import itertools
import json
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

from rapidfuzz.distance import Indel

from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.notes.formats import MARKDOWN, NOTEBOOK, format_of
from jupyter_mindlake.notes.locks import cell_is_locked
from jupyter_mindlake.notes.notebook import RawCell, cells_of, load_json, source_of
from jupyter_mindlake.notes.outputs import joined
from jupyter_mindlake.notes.text import decode, tidy
from jupyter_mindlake.text.diff import count_common_ends

_MAX_SHIFT = 20
_MIN_MOVED_SIMILARITY = 0.6
_COMPARED_CHARACTERS = 1000


class Content:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self.is_notebook = format_of(path) is NOTEBOOK

    @cached_property
    def document(self) -> Any:
        """A notebook's JSON."""
        return load_json(self.path, decode(self.data)[0])

    @cached_property
    def cells(self) -> list[RawCell]:
        return cells_of(self.path, self.document) if self.is_notebook and self.data else []

    @property
    def has_old_format(self) -> bool:
        """Whether it is a notebook of nbformat 3 or earlier."""
        return bool(self.cells) and "cells" not in self.document

    @cached_property
    def sources(self) -> list[str]:
        """The source of each cell, or the one text of any other file."""
        if self.is_notebook:
            return [tidy(source_of(cell)) for cell in self.cells]
        return [tidy(decode(self.data)[0])]

    @cached_property
    def outputs(self) -> list[str]:
        """Each cell's outputs as canonical JSON, or "" for none. A file and its editor agree."""
        return [_serialize_outputs(cell.get("outputs")) for cell in self.cells]

    @cached_property
    def prose(self) -> list[str]:
        """The sources that are Markdown."""
        if self.is_notebook:
            pairs = zip(self.cells, self.sources, strict=True)
            return [source for cell, source in pairs if cell.get("cell_type") != "code"]
        return self.sources if format_of(self.path) is MARKDOWN else []

    @cached_property
    def locked(self) -> set[int]:
        """The indexes of the locked cells."""
        marked = ((index, cell.get("metadata")) for index, cell in enumerate(self.cells))
        return {index for index, metadata in marked if metadata and cell_is_locked(metadata)}

    @cached_property
    def digest(self) -> str:
        """Stays the same when an editor merely saves the file again, or a cell is run."""
        marks = json.dumps([sorted(self.locked), [cell.get("cell_type") for cell in self.cells]])
        return hashlib.sha256("\0".join([marks, *self.sources]).encode()).hexdigest()

    def reads_as(self, other: Content) -> bool:
        return self.data == other.data or self.digest == other.digest


def upgrade_notebook(version: Content) -> Content:
    """Return `version` in nbformat 4, as an editor holds it."""
    if not version.has_old_format:
        return version
    import nbformat

    try:
        notebook = nbformat.convert(nbformat.reader.reads(json.dumps(version.document)), 4)
    except (nbformat.ValidationError, ValueError, LookupError, AttributeError) as error:
        raise ChangeError(f"{version.path} cannot be converted to nbformat 4: {error}") from error
    for cell in notebook.cells:
        cell.pop("id", None)  # made up on each conversion
    return Content(version.path, json.dumps(notebook).encode())


def align(before: Content, after: Content) -> list[int | None]:
    """For each cell of `after`, the index of the cell of `before` that it continues."""
    if _is_one_cell_edited(before, after):
        return list(range(len(after.cells)))
    return _match_cells(before, after)


def _match_cells(before: Content, after: Content) -> list[int | None]:
    def same(content: Content, index: int) -> Hashable:
        return content.cells[index].get("cell_type"), content.sources[index]

    def same_id(content: Content, index: int) -> Hashable:
        cell = content.cells[index]
        return (str(cell["id"]), cell.get("cell_type")) if cell.get("id") else None

    def same_run(content: Content, index: int) -> Hashable:
        return same(content, index), str(content.cells[index].get("execution_count"))

    def untouched(content: Content, index: int) -> Hashable:
        return same_id(content, index), same_run(content, index)  # ids can repeat

    origins: list[int | None] = [None] * len(after.cells)
    # The unchanged cells at both ends come first, so that equal cells do not change places.
    old, new = ([untouched(side, i) for i in range(len(side.cells))] for side in (before, after))
    head, tail = count_common_ends(old, new)
    origins[:head] = range(head)
    origins[len(new) - tail :] = range(len(old) - tail, len(old))
    for identity in (untouched, same_id, same_run, same):
        free: dict[Hashable, list[int]] = {}
        for index in sorted(set(range(len(before.cells))).difference(origins), reverse=True):
            free.setdefault(identity(before, index), []).append(index)
        free.pop(None, None)
        for index, origin in enumerate(origins):
            if origin is None and (matches := free.get(identity(after, index))):
                origins[index] = matches.pop()
    if not all(side.cells and "id" in side.cells[0] for side in (before, after)):
        _match_edited_cells(before, after, origins)
    return origins


def _match_edited_cells(before: Content, after: Content, origins: list[int | None]) -> None:
    """Fill in `origins` for cells without ids: an edited cell is the most similar one in its gap.

    A gap is a run of unmatched cells that follows the same matched cell in both versions.
    """
    matched = set(origins)

    def match_pairs(old_indexes: Iterable[int], new_indexes: list[int], minimum: float = 0) -> None:
        pairs = [
            (-_measure_similarity(before.sources[old], after.sources[new]), old, new)
            for position, old in enumerate(old_indexes)
            for new in new_indexes[max(position - _MAX_SHIFT, 0) : position + _MAX_SHIFT]
            if before.cells[old].get("cell_type") == after.cells[new].get("cell_type")
        ]
        for negated_similarity, old, new in sorted(pairs):
            if -negated_similarity >= minimum and old not in matched and origins[new] is None:
                origins[new] = old
                matched.add(old)

    gaps: dict[int | None, list[int]] = {}
    anchor: int | None = None
    for index, origin in enumerate(origins):
        if origin is None:
            gaps.setdefault(anchor, []).append(index)
        else:
            anchor = origin
    for anchor, new_indexes in gaps.items():
        following = range(0 if anchor is None else anchor + 1, len(before.cells))
        match_pairs(itertools.takewhile(lambda index: index not in matched, following), new_indexes)
    # What is left may have been moved as well as edited.
    match_pairs(
        sorted(set(range(len(before.cells))) - matched),
        [index for index, origin in enumerate(origins) if origin is None],
        _MIN_MOVED_SIMILARITY,
    )


def _measure_similarity(one: str, other: str) -> float:
    return Indel.normalized_similarity(one[:_COMPARED_CHARACTERS], other[:_COMPARED_CHARACTERS])


def _is_one_cell_edited(before: Content, after: Content) -> bool:
    """The usual case, which is quick to see."""
    if len(before.cells) != len(after.cells):
        return False
    changed = [(old, new) for old, new in zip(before.cells, after.cells, strict=True) if old != new]
    return len(changed) <= 1 and all(
        old.get(key) == new.get(key) for old, new in changed for key in ("id", "cell_type")
    )


def _serialize_outputs(outputs: object) -> str:
    """An editor joins lists of lines, and consecutive outputs of one stream."""
    normalized: list[list[Any]] = []
    for output in outputs if isinstance(outputs, list) else ():
        match output:
            case {"output_type": "stream"}:
                if not normalized or normalized[-1][0] != output.get("name"):
                    normalized.append([output.get("name"), ""])
                normalized[-1][1] += joined(output.get("text"))
            case {"data": dict(bundle)}:
                data = {k: v if k.endswith("json") else joined(v) for k, v in bundle.items()}
                normalized.append(["data", data])
            case _:
                normalized.append(["other", output])
    return json.dumps(normalized, sort_keys=True) if normalized else ""
