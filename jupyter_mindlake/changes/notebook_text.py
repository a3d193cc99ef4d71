"""Editing a notebook's JSON in place.

Parsing and writing it again would reorder keys, reindent and re-escape, so a one-line edit could
touch every line of the file. This finds where each cell is in the text, and changes only that.
"""

import json
import re
import uuid
from collections.abc import Iterator
from typing import Any, NamedTuple

from jupyter_mindlake.changes.exact import EncodedText, newline_of
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.notes.notebook import RawCell

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"[ \t\r\n]*")
_PUNCTUATION = re.compile(r"[ \t\r\n]*[,:]?[ \t\r\n]*")
_ESCAPED_LETTER = re.compile(r"\\u(?!00[01])")
_OLD_FORMAT = "This notebook is in an old format. Open and save it in Jupyter first."


class _Value(NamedTuple):
    start: int
    end: int
    value: Any
    """For a list of cells, only where each of them is."""


class NotebookText:
    """`cells` holds each cell's JSON text. Change the list, then call `to_bytes`."""

    def __init__(self, path: str, data: bytes) -> None:
        self._file = EncodedText(path, data)
        text = self._text = self._file.text
        start = _skip(_SPACE, text, 0)
        self._top = dict(_members(text, start))
        holder = self._top
        if "cells" not in holder:
            sheets = list(_items(text, holder["worksheets"].start))
            if len(sheets) != 1:
                raise ChangeError(_OLD_FORMAT)
            holder = dict(_members(text, sheets[0].start))
        self._array = holder["cells"]
        self._items: list[_Value] = self._array.value
        self.cells = [text[item.start : item.end] for item in self._items]
        first_gap = text[start + 1 : _skip(_SPACE, text, start + 1)]
        self._newline = newline_of(first_gap) if "\n" in first_gap else ""
        self._indent = first_gap.rpartition("\n")[2] if self._newline else ""

    def to_bytes(self) -> bytes:
        array = self._list_like(self._text, self._array, self._items, self.cells)
        return self._file.encode(_replace(self._text, self._array, array))

    def with_source(self, cell: str, source: str) -> str:
        """A cell's JSON with another source, written the way the old one was."""
        members = dict(_members(cell, 0))
        old = members.get("source") or members.get("input")
        if old is None or not isinstance(old.value, str | list):
            return self.dump(json.loads(cell, strict=False) | {"source": source.splitlines(True)})
        escape = self._escapes(cell[old.start : old.end])
        if isinstance(old.value, str):
            return _replace(cell, old, json.dumps(source, ensure_ascii=escape))
        items = list(_items(cell, old.start))
        # Old formats may leave the line breaks out, and joining such lines would run them together.
        if "cells" not in self._top and len(items) > 1 and "\n" not in str(items[0].value):
            raise ChangeError(_OLD_FORMAT)
        as_written = {str(item.value): cell[item.start : item.end] for item in items}
        lines = _cut_like(source, [str(item.value) for item in items])
        written = [as_written.get(line) or json.dumps(line, ensure_ascii=escape) for line in lines]
        return _replace(cell, old, self._list_like(cell, old, items, written))

    def new_cell(self, cell_type: str, source: str) -> str:
        major, minor = (self._top.get(key) for key in ("nbformat", "nbformat_minor"))
        version = (major.value if major else 4, minor.value if minor else 0)
        if version[0] != 4:
            raise ChangeError(_OLD_FORMAT)
        # An id makes a notebook older than 4.5 invalid.
        return self.dump(blank_cell(cell_type, source, with_id=version[1] not in range(5)))

    def dump(self, cell: RawCell) -> str:
        indent = self._indent if self._newline else None
        text = json.dumps(cell, indent=indent, ensure_ascii=self._escapes(""))
        margin = _margin(self._text, self._items[0].start) if self._items else self._indent * 2
        return text.replace("\n", self._newline + margin)

    def _escapes(self, sample: str) -> bool:
        """Whether to write letters beyond ASCII as escapes."""
        unicode_file = self._file.encoding.startswith("utf")
        return not unicode_file or (sample.isascii() and bool(_ESCAPED_LETTER.search(sample)))

    def _list_like(self, text: str, old: _Value, items: list[_Value], new: list[str]) -> str:
        """A JSON array of `new`, spaced as the old array was."""
        if not new:
            return "[]"
        if items:
            lead, trail = text[old.start + 1 : items[0].start], text[items[-1].end : old.end - 1]
        else:
            trail = self._newline and self._newline + _margin(text, old.start)
            lead = trail + self._indent
        between = text[items[0].end : items[1].start] if len(items) > 1 else f",{lead}"
        return f"[{lead}{between.join(new)}{trail}]"


def blank_cell(cell_type: str, source: str, *, with_id: bool = True) -> RawCell:
    cell: RawCell = {"cell_type": cell_type, "metadata": {}, "source": source.splitlines(True)}
    if cell_type == "code":
        cell |= {"execution_count": None, "outputs": []}
    if with_id:
        cell["id"] = uuid.uuid4().hex[:8]
    return dict(sorted(cell.items()))


def _cut_like(source: str, old: list[str]) -> list[str]:
    """`source` as lines, but for the longer pieces that some tools write, which stay whole."""
    pieces = [piece for piece in old if "\n" in piece[:-1]]
    if pieces and len(old) == 1:
        return [source]
    return re.findall("|".join([*map(re.escape, pieces), r"[^\n]*\n|[^\n]+"]), source)


def _items(text: str, start: int) -> Iterator[_Value]:
    """The values of the array that opens at `start`."""
    position = _skip(_SPACE, text, start + 1)
    while text[position] != "]":
        value, end = _DECODER.raw_decode(text, position)
        yield _Value(position, end, value)
        position = _skip(_PUNCTUATION, text, end)


def _members(text: str, start: int) -> Iterator[tuple[str, _Value]]:
    position = _skip(_SPACE, text, start + 1)
    while text[position] != "}":
        key, position = _DECODER.raw_decode(text, position)
        position = _skip(_PUNCTUATION, text, position)
        if key == "cells" and text[position] == "[":
            value = [_Value(cell.start, cell.end, None) for cell in _items(text, position)]
            end = _skip(_SPACE, text, value[-1].end if value else position + 1) + 1
        else:
            value, end = _DECODER.raw_decode(text, position)
        yield key, _Value(position, end, value)
        position = _skip(_PUNCTUATION, text, end)


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _margin(text: str, position: int) -> str:
    start = text.rfind("\n", 0, position) + 1
    return text[start : _skip(_SPACE, text, start)]


def _replace(text: str, old: _Value, new: str) -> str:
    return "".join([text[: old.start], new, text[old.end :]])
