"""A note's prose in pieces for a model to rewrite, and what a rewrite must leave alone."""

import asyncio
import difflib
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

from jupyter_mindlake.changes.proposal import Proposal, Replacement
from jupyter_mindlake.core.errors import UnreadableNoteError
from jupyter_mindlake.core.masking import mask
from jupyter_mindlake.jobs.slices import slices
from jupyter_mindlake.notes.formats import MARKDOWN, NOTEBOOK, PLAIN, format_of
from jupyter_mindlake.notes.front_matter import apply_front_matter
from jupyter_mindlake.notes.note import Note

PROTECTED = re.compile(
    r"``[^\n]+?``|`[^`\n]+`|\$\$[^$]+\$\$|\$[^$\s](?:[^$\n]*[^$\s])?\$|\\\(.+?\\\)|\\\[.+?\\\]"
    r"|!?\[\[[^\]\n]+\]\]|\]\((?:[^()\n]|\([^()\n]*\))*\)|\]\[[^\]\n]*\]|\[\^[^\]\n]+\]"
    r"|</?[a-zA-Z!][^<>]*>|https?://[^\s<>]*[^\s<>.,;:!?)]|(?<![\w#])[#@]\w[\w/-]*"
)
"""Code, maths, link targets, markup, tags and mentions."""

_MARKDOWN = MarkdownIt("commonmark").disable("inline")
_DISPLAYED_MATHS = re.compile(r"\$\$[^$]+\$\$|\\begin\{(\w+\*?)\}.{1,5000}?\\end\{\1\}", re.DOTALL)
_LETTERS = re.compile(r"[^\W\d_]{2}")


class Passage(NamedTuple):
    text: str
    cell: int | None
    line: int

    def replaced_by(self, new: str) -> Replacement:
        return Replacement(self.text, new, self.cell, self.line)

    def proposing(self, path: str, new: str) -> Proposal:
        lines = difflib.unified_diff(self.text.split("\n"), new.split("\n"), n=0, lineterm="")
        diff = "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))
        where = f"Line {self.line}" if self.cell is None else f"Cell {self.cell}"
        return Proposal(path, where, self.replaced_by(new), diff=diff)


def has_own_prose(note: Note) -> bool:
    return format_of(note.path) in (MARKDOWN, NOTEBOOK, PLAIN)


def require_own_prose(note: Note) -> None:
    if not has_own_prose(note):
        raise UnreadableNoteError(note.path, "it is not a note, a notebook or a text file")


def has_words(text: str) -> bool:
    return bool(_LETTERS.search(PROTECTED.sub("", text)))


async def passages_of(note: Note, size: int, *, joined: bool) -> list[Passage]:
    """Its paragraphs, or with `joined` runs of them, each of up to `size` bytes."""
    cells = [(c.source, c.index) for c in note.cells if c.type == "markdown"]
    texts = cells if note.cells else [(note.text, None)]
    return await asyncio.to_thread(
        lambda: [each for text, cell in texts for each in _passages(text, cell, size, joined)]
    )


def _passages(text: str, cell: int | None, size: int, joined: bool) -> Iterator[Passage]:
    lines = text.split("\n")
    wanted = _prose_lines(text)

    def is_part(number: int) -> bool:
        return number in wanted or (joined and not lines[number].strip())

    for in_prose, run in itertools.groupby(range(len(lines)), is_part):
        if not in_prose:
            continue
        numbers = list(run)
        line = numbers[0] + 1
        for piece in slices("\n".join(lines[n] for n in numbers), size):
            if has_words(piece):
                blank_lines = piece.count("\n", 0, len(piece) - len(piece.lstrip()))
                yield Passage(piece.strip(), cell, line + blank_lines)
            line += piece.count("\n")


def _prose_lines(text: str) -> set[int]:
    """Those of paragraphs and headings, counted from 0."""
    start = apply_front_matter(Note(""), text)
    body = _DISPLAYED_MATHS.sub(_as_blank_lines, text[start:])
    offset, lines, found = text.count("\n", 0, start), body.split("\n"), set[int]()
    for token in _MARKDOWN.parse(body):
        if token.type in ("paragraph_open", "heading_open") and token.map:
            paragraph = "\n".join(lines[slice(*token.map)])
            # A model is never shown a credential, so it could not give one back.
            if mask(paragraph) == paragraph and ";base64," not in paragraph:
                found.update(number + offset for number in range(*token.map))
    originals = text.split("\n")
    return {number for number in found if originals[number] == lines[number - offset]}


def _as_blank_lines(maths: re.Match[str]) -> str:
    """Maths within one line is left to its paragraph."""
    return re.sub(r"[^\n]", "", maths[0]) if "\n" in maths[0] else maths[0]
