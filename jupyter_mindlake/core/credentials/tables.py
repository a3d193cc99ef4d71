"""Credentials in a column of a table: Markdown, CSV, or aligned as pandas prints it."""

import re

from jupyter_mindlake.core.credentials.scanning import Span
from jupyter_mindlake.core.credentials.values import is_password_like, is_placeholder

_MAX_ROW_LENGTH = 1000
_ROW = re.compile(rf"\n([^\n]{{1,{_MAX_ROW_LENGTH}}}+)(?![^\n])")
_HEADER_END = re.compile(rf"[^\n]{{0,{_MAX_ROW_LENGTH}}}+(?=\n)")
_RULE = re.compile(r"\n[ \t|:+]{0,80}+-[-|:+ \t]{2,1000}+(?![^\r\n])")
_NAME_BORDER = re.compile(r"""[*`"]{0,2}(?:[,;\t\r\n]| {0,80}\|| {2}| \w+ {2})""")
_DELIMITED_HEADER = re.compile(r"""(?:"?\w[\w .-]*+"?[,;\t])+"?\w[\w .-]*+"?\r?""")
_ALIGNED_HEADER = re.compile(r"(?=.*\S  +\S)[\w .-]++\r?")
_ALIGNED_CELL = re.compile(r"\S+")
_DECORATION = ' \t\r`*"'


def is_header_row(text: str, index: int) -> bool:
    """Whether a Markdown table's rule follows the line that holds `index`."""
    header_end = _HEADER_END.match(text, index)
    return bool(header_end and _RULE.match(text, header_end.end()))


def find_column_values(text: str, name_start: int, name_end: int) -> tuple[list[Span], range]:
    """If the name heads a column, its values and the range of indexes of the table's body."""
    header_end = _NAME_BORDER.match(text, name_end) and _HEADER_END.match(text, name_end)
    window_start = max(name_start - _MAX_ROW_LENGTH, 0)
    header_start = text.rfind("\n", window_start, name_start) + 1
    if not header_end or header_start < window_start:
        return [], range(0)
    header, index = text[header_start : header_end.end()], header_end.end()
    rule = _RULE.match(text, index)
    if "|" in header and rule:
        delimiter = "|"
    elif _DELIMITED_HEADER.fullmatch(header):
        delimiter = max(",;\t", key=header.count)
    elif _ALIGNED_HEADER.fullmatch(header):
        delimiter = ""
    else:
        return [], range(0)
    columns = _split_row(header, header_start, delimiter)
    # From the right, since a row of a DataFrame starts with an index that has no header.
    column = sum(start <= name_start for start, _ in columns) - len(columns) - 1
    spans, index = [], rule.end() if rule else index
    while row := _ROW.match(text, index):
        cells = _split_row(row[1], row.start(1), delimiter)
        if len(cells) < len(columns):
            break
        cell = text[slice(*cells[column])]
        value, index = cell.strip(_DECORATION), row.end()
        is_word = len(value) >= 4 and " " not in value
        if (is_word if delimiter or rule else is_password_like(value)) and not is_placeholder(
            value
        ):
            start = cells[column][0] + cell.index(value)
            spans.append((start, start + len(value)))
    return spans, range(header_end.end(), index)


def _split_row(row: str, offset: int, delimiter: str) -> list[Span]:
    if not delimiter:
        return [(offset + m.start(), offset + m.end()) for m in _ALIGNED_CELL.finditer(row)]
    cells = []
    for cell in row.split(delimiter):
        cells.append((offset, offset + len(cell)))
        offset += len(cell) + 1
    return cells
