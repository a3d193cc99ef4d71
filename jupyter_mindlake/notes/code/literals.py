"""Replacing part of a string literal in source text, and no other character."""

import ast
import re
from typing import NamedTuple

from jupyter_mindlake.notes.code.strings import Piece
from jupyter_mindlake.notes.code.syntax import Code

_NEWLINE = re.compile(r"\r\n?|\n")
_OPENING = re.compile(r"""([rRuUfF]{0,2})("|')""")
_SHELL_SPECIAL = re.compile(r"""["'\\$`{}<>|&;()=]""")


class Literal(NamedTuple):
    """A string in a cell, or the whole cell where its text is not Python."""

    code: Code
    node: ast.Constant

    @property
    def is_python(self) -> bool:
        return hasattr(self.node, "lineno")


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Source:
    """The text of a cell or a script as it is stored, with any line endings."""

    def __init__(self, text: str) -> None:
        self._text = text
        breaks = [found.span() for found in _NEWLINE.finditer(text)]
        self._line_starts = [0, *(end for _, end in breaks)]
        self._line_ends = [*(start for start, _ in breaks), len(text)]
        self._python_lines: list[str] = []

    def find_splice(self, literal: Literal, piece: Piece, new: str) -> Splice | None:
        """What turns `piece` of `literal` into `new`. None if the source spells it indirectly."""
        start, end, is_python = self._find_span(literal)
        opening = _OPENING.match(self._text, start, end) if is_python else None
        start = opening.end() if opening else start
        # A part of an f-string has no opening of its own, so either quote may enclose it.
        quotes = opening[2] if opening else "'\""
        for is_raw in (True, False):
            old = piece.text if is_raw else _escape(piece.text, quotes)
            if (index := self._find_occurrence(literal, piece, old, start, end)) is None:
                continue
            if is_python:
                is_raw = "r" in opening[1].lower() if opening else is_raw and "\\" in old
                text = _spell_in_python(new, quotes, is_raw=is_raw)
            else:
                text = _spell_as_word(new, self._text[max(index - 1, 0) : index])
            return None if text is None else Splice(index, index + len(old), text)
        return None

    def apply(self, splices: list[Splice]) -> str:
        parts, position = list[str](), 0
        for splice in sorted(splices):
            if splice.start >= position:
                parts += self._text[position : splice.start], splice.text
                position = splice.end
        return "".join([*parts, self._text[position:]])

    def _find_span(self, literal: Literal) -> tuple[int, int, bool]:
        """The offsets of `literal`, and whether Python's quoting applies there."""
        node = literal.node
        if not literal.is_python:
            return 0, len(self._text), False
        self._python_lines = self._python_lines or literal.code.python.split("\n")
        start = self._find_offset(node.lineno, node.col_offset)
        end = self._find_offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        if start is not None and end is not None:
            return start, end, True
        # `%cd directory` was parsed as a call of `os.chdir`.
        line_start, line_end = self._line_starts[node.lineno - 1], self._line_ends[node.lineno - 1]
        return self._text.find("cd", line_start, line_end) + len("cd"), line_end, False

    def _find_offset(self, line_number: int, byte_column: int) -> int | None:
        """Counts from the line's end, because the parser was not shown `%time` or an indent."""
        rest = self._python_lines[line_number - 1].encode()[byte_column:].decode()
        end = self._line_ends[line_number - 1]
        return end - len(rest) if self._text.endswith(rest, 0, end) else None

    def _find_occurrence(
        self, literal: Literal, piece: Piece, spelling: str, start: int, end: int
    ) -> int | None:
        """The nth `spelling` in the source, where `piece` is the nth of its text in the value."""
        value, segment = str(literal.node.value), self._text[start:end]
        if not spelling or segment.count(spelling) != value.count(piece.text):
            return None
        skipped_count = value.count(piece.text, 0, piece.offset)
        rest = segment.split(spelling, skipped_count + 1)[-1]
        return end - len(rest) - len(spelling)


def _escape(text: str, quotes: str) -> str:
    return re.sub(rf"[\\{quotes}]", r"\\\g<0>", text)


def _spell_in_python(text: str, quotes: str, *, is_raw: bool) -> str | None:
    if not is_raw:
        return _escape(text, quotes)
    return text if set(quotes).isdisjoint(text) and not text.endswith("\\") else None


def _spell_as_word(text: str, preceding: str) -> str | None:
    """For the argument of a magic, or a string in SQL."""
    if preceding in ("'", '"'):
        return None if preceding in text else text
    if _SHELL_SPECIAL.search(text):
        return None
    return f'"{text}"' if " " in text else text
