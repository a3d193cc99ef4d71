"""Markdown as sections and code blocks.

This scans for fences and headings only: a full CommonMark parse takes longer than all the rest of
building the keyword index.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jupyter_mindlake.notes.front_matter import apply_front_matter, apply_misplaced_marks
from jupyter_mindlake.notes.locks import has_locked_text_cell
from jupyter_mindlake.notes.note import Block, Note
from jupyter_mindlake.notes.text import without_data_uris

WIKILINK = re.compile(r"\[\[([^\[\]|#^\\\n]++)[^\[\]\n]*+\]\]")
TASK = re.compile(
    r"^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+\[(?P<mark>[ xX/-])\][ \t]+(?P<text>\S.*)", re.MULTILINE
)
INLINE_CODE = re.compile(r"(?<!`)(`{1,3})(?!`)[^\n]{1,1000}?\1")

_LANDMARK = re.compile(
    r"^(?:[ \t]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})"
    r"| {0,3}(?P<marks>\#{1,6})[ \t]+(?P<atx>[^\n]*)"
    r"|(?P<setext>\w[^\n]*)\n(?P<rule>={3,}|-{3,})[ \t]*$)",
    re.MULTILINE,
)
_TAG = re.compile(r"#(?<!\S#)(?![\d/-]++(?!\w))([\w/-]+)")
_MENTION = re.compile(r"@(?<![^\s(]@)(\w[\w-]*(?:\.\w+)*)")


class Section(NamedTuple):
    start: int
    end: int
    is_code: bool = False
    heading: str = ""
    """The heading that opens this section, if one does."""
    level: int = 0


def parse_markdown(note: Note, text: str) -> None:
    note.text = text
    body = apply_front_matter(note, text)
    apply_misplaced_marks(note, text, body)
    if body:
        note.blocks.append(Block("prose", without_data_uris(text[:body]), line=1))
    note.has_locked_text_cell = has_locked_text_cell(text[body:])
    add_markdown(note, text[body:], first_line=text.count("\n", 0, body) + 1)


def add_markdown(note: Note, text: str, *, first_line: int = 1, cell: int | None = None) -> None:
    """Add the blocks, tags, people and links of a Markdown text to `note`."""
    heading, line = note.blocks[-1].heading if note.blocks else "", first_line
    for section in sections(text):
        piece = text[section.start : section.end]
        heading = section.heading or heading
        if section.level == 1:
            note.title = note.title or section.heading
        if piece.strip():
            shown = without_data_uris(piece)
            note.blocks.append(
                Block("code" if section.is_code else "prose", shown, cell, line, None, heading)
            )
            if not section.is_code:
                _add_references(note, shown)
        line += piece.count("\n")


def sections(text: str) -> Iterator[Section]:
    """Cut a text, with nothing left out, at each heading and around each fenced block."""
    current, position = Section(0, 0), 0
    while found := _LANDMARK.search(text, position):
        yield current._replace(end=found.start())
        if fence := found["fence"]:
            closing = re.compile(rf"\n[ \t]*{fence[:80]}{fence[0]}*[ \t]*(?:\n|\Z)")
            closed = closing.search(text, found.end())
            position = closed.end() if closed else len(text)
            yield Section(found.start(), position, is_code=True)
            current = Section(position, 0)
        else:
            title = (found["setext"] or found["atx"]).strip().rstrip("#").strip()
            level = len(found["marks"] or "") or (1 if found["rule"][0] == "=" else 2)
            current, position = Section(found.start(), 0, False, title[:200], level), found.end()
    yield current._replace(end=len(text))


def _add_references(note: Note, prose: str) -> None:
    if "`" in prose:
        prose = INLINE_CODE.sub(" ", prose)
    note.tags.update(tag.casefold() for tag in _TAG.findall(prose))
    note.people.update(name.casefold() for name in _MENTION.findall(prose))
    note.links.update(target.strip() for target in WIKILINK.findall(prose))
