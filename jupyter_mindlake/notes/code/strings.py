"""String values that remember the literals which they were built from."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

_MAX_PIECES = 200
_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")


class Symbol(Enum):
    """The origin of a piece that no literal spells."""

    START_DIRECTORY = auto()
    """The working directory in which the code starts."""
    WORKING_DIRECTORY = auto()
    """As from `os.getcwd()`, until the next `os.chdir`."""
    FILE = auto()
    """`__file__`."""
    UNKNOWN = auto()


class Piece(NamedTuple):
    text: str
    origin: ast.Constant | Symbol | None = None
    """None for text that an operation added, such as the slash of `os.path.join`."""
    offset: int = 0
    """Where `text` starts in the value of a literal `origin`."""

    @property
    def is_literal(self) -> bool:
        return isinstance(self.origin, ast.Constant)


Pieces = tuple[Piece, ...]

UNKNOWN = Piece("x$", Symbol.UNKNOWN)
"""SQL takes its text for a name or a value, and no table or file with a `$` is reported."""


class Text(str):
    """The concatenation of `pieces`. `is_path` is set by `Path` and `os.path.join`."""

    __slots__ = ("is_path", "pieces")
    pieces: Pieces
    is_path: bool


@dataclass(frozen=True)
class Template:
    """A string of which some pieces are `UNKNOWN`."""

    pieces: Pieces
    is_path: bool = False


String = str | Template


def make_text(*pieces: Piece, is_path: bool = False) -> Text:
    text = Text("".join(piece.text for piece in pieces))
    text.pieces = pieces if len(pieces) <= _MAX_PIECES else (Piece(str(text)),)
    text.is_path = is_path
    return text


def get_pieces(value: object) -> Pieces:
    if isinstance(value, Text | Template):
        return value.pieces
    return (Piece(value),) if isinstance(value, str) else (UNKNOWN,)


def concatenate(values: Iterable[object], *, is_path: bool = False) -> String | None:
    """A value that is not a string becomes `UNKNOWN`. None if no piece is known."""
    return make_string([piece for value in values for piece in get_pieces(value)], is_path=is_path)


def join_path(values: Iterable[object]) -> String | None:
    """Like `os.path.join`."""
    joined: list[Piece] = []
    for pieces in map(get_pieces, values):
        if is_absolute(pieces):
            joined = []
        elif joined and not joined[-1].text.endswith("/"):
            joined.append(Piece("/"))
        joined += (piece for piece in pieces if piece.text)
    return make_string(joined or [Piece(".")], is_path=True)


def make_string(pieces: list[Piece], *, is_path: bool = False) -> String | None:
    if UNKNOWN not in pieces:
        return make_text(*pieces, is_path=is_path)
    is_informative = any(piece.origin not in (None, Symbol.UNKNOWN) for piece in pieces)
    fits = len(pieces) <= _MAX_PIECES
    return Template(tuple(pieces), is_path) if is_informative and fits else None


def is_absolute(pieces: Pieces) -> bool:
    """Whether the path is independent of the working directory."""
    return bool(pieces) and (
        pieces[0].origin in (Symbol.START_DIRECTORY, Symbol.FILE)
        or bool(_ABSOLUTE.match(pieces[0].text))
    )


def slice_pieces(pieces: Pieces, start: int, end: int) -> Pieces:
    """The pieces of the characters from `start` to `end`."""
    sliced, position = [], 0
    for piece in pieces:
        skipped = max(start - position, 0)
        if text := piece.text[skipped : max(end - position, 0)]:
            sliced.append(Piece(text, piece.origin, piece.offset + skipped))
        position += len(piece.text)
    return tuple(sliced)
