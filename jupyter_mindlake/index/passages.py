"""A note as passages: the units that are scored and embedded.

A passage holds one kind of text, so that code does not blur what the prose around it means.
"""

import hashlib
import posixpath
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from jupyter_mindlake.notes.note import Block, Kind, Note

MAX_CHARACTERS = 1000
_ENOUGH_CHARACTERS = 600

_BREAKS = ("\n\n", "\n", ". ", " ")
_MARKUP = re.compile(r"\]\([^()\s]*\)|https?://\S+|</?[a-zA-Z][^<>]*>|[\[\]*`#|=]+|-{3,}")
_LONG_WORD = re.compile(r"[^\W\d_]{3,}")


@dataclass(frozen=True, slots=True)
class Passage:
    kind: Kind
    pieces: list[Block]

    @property
    def text(self) -> str:
        return "\n".join(piece.text for piece in self.pieces)


def meaning_of(kind: Kind, text: str, title: str) -> str:
    """What to embed for a passage. Empty where there is no meaning, as in a table of numbers."""
    if kind == "prose":
        text = " ".join(_MARKUP.sub(" ", text).split())
    else:
        # Punctuation and repeats are most of the tokens of code and logs, and none of the sense.
        text = " ".join(dict.fromkeys(_LONG_WORD.findall(text)))
        if kind != "error" and text.count(" ") < 8:
            return ""
    return text and f"{title}: {text}"


def title_of(note: Note) -> str:
    return note.title[:200] or posixpath.splitext(posixpath.basename(note.path))[0]


def passages_of(note: Note) -> list[Passage]:
    passages: list[Passage] = []
    filling: dict[Kind, tuple[Passage, int]] = {}
    for block in note.blocks:
        for piece in _cut(block):
            passage, size = filling.get(piece.kind, (None, 0))
            if passage is None or _should_close(passage, size, piece):
                passage, size = Passage(piece.kind, []), 0
                passages.append(passage)
            passage.pieces.append(piece)
            filling[piece.kind] = passage, size + len(piece.text)
    # An empty note can still be found by its name.
    return passages or [Passage("prose", [Block("prose", title_of(note))])]


def meaning_key(text: str) -> int:
    """Names a vector, so that the same text is embedded once. Zero stands for no text."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:7]) if text else 0


def _should_close(passage: Passage, size: int, following: Block) -> bool:
    if size + len(following.text) > MAX_CHARACTERS or following.page != passage.pieces[0].page:
        return True
    # Borders that depend on the text, not on position, let an edit leave later passages unchanged.
    return size >= _ENOUGH_CHARACTERS and (
        following.heading != passage.pieces[-1].heading
        or zlib.crc32(following.text[:40].encode()) % 4 == 0
    )


def _cut(block: Block) -> Iterator[Block]:
    text, line, start = block.text, block.line, 0
    if len(text) <= MAX_CHARACTERS:
        if text.strip():
            yield block
        return
    while start < len(text):
        end = _break_after(text, start)
        if (piece := text[start:end]).strip():
            yield block._replace(text=piece, line=line)
        line, start = line and line + piece.count("\n"), end


def _break_after(text: str, start: int) -> int:
    limit = start + MAX_CHARACTERS
    if limit < len(text):
        for mark in _BREAKS:
            if (found := text.rfind(mark, start + MAX_CHARACTERS // 3, limit)) >= 0:
                return found + len(mark)
    return limit
