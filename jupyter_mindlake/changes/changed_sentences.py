"""The sentences of the blocks that differ between two versions of a note."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from jupyter_mindlake.changes.content import Content, align
from jupyter_mindlake.notes.formats import MARKDOWN, PLAIN, TRANSCRIPT, format_of
from jupyter_mindlake.notes.front_matter import fields_in, split_front_matter
from jupyter_mindlake.notes.markdown import sections
from jupyter_mindlake.text.diff import count_common_ends
from jupyter_mindlake.text.sentences import Sentence, split_sentences

_ITEM_START = re.compile(r"[-*+] |\|")
# An indented line continues the list item above it, so it does not start a block.
_BLOCK_BOUNDARY = re.compile(rf"\n[ \t]*\n(?=\S)|\n(?={_ITEM_START.pattern})")
_BOOKKEEPING_FIELD = re.compile(
    r"(?:(?:date|last)[ _-]?)?(?:updated?|modified|edited|reviewed)(?:[ _-]?(?:at|on))?|lastmod"
    r"|date|mindlake|jupyter|jupytext|kernelspec"
)


class _Block(NamedTuple):
    text: str
    context: str


def list_changed_sentences(
    before: Content, after: Content
) -> tuple[list[Sentence], list[Sentence]]:
    """Return the old and the new sentences. Both are empty for a script."""
    if before.is_notebook:
        old_texts, new_texts = _list_changed_cells(before, after)
    elif format_of(before.path) in (MARKDOWN, PLAIN, TRANSCRIPT):
        old_texts, new_texts = before.sources, after.sources
    else:
        return [], []
    is_markdown = before.is_notebook or format_of(before.path) is MARKDOWN
    # Only blocks that differ are parsed, because parsing is most of the cost.
    old, new = list(_split_blocks(old_texts)), list(_split_blocks(new_texts))
    old_sentences, new_sentences = (
        [
            sentence
            for block in _subtract_blocks(*sides)
            for sentence in split_sentences(*block, is_markdown=is_markdown)
        ]
        for sides in ((old, new), (new, old))
    )
    return old_sentences, new_sentences


def _list_changed_cells(before: Content, after: Content) -> tuple[list[str], list[str]]:
    """Omit cells that are locked in either version, because a model reads the warnings."""
    old_locked, new_locked = set(before.locked), set(after.locked)
    if old_locked or new_locked:
        for index, origin in enumerate(align(before, after)):
            if origin is not None and (origin in old_locked or index in new_locked):
                old_locked.add(origin)
                new_locked.add(index)
    old, new = _list_markdown_cells(before, old_locked), _list_markdown_cells(after, new_locked)
    prefix, suffix = count_common_ends(old, new)
    return old[prefix : len(old) - suffix], new[prefix : len(new) - suffix]


def _list_markdown_cells(content: Content, locked: set[int]) -> list[str]:
    return [
        source
        for index, (cell, source) in enumerate(zip(content.cells, content.sources, strict=True))
        if index not in locked and cell.get("cell_type") != "code"
    ]


def _split_blocks(texts: list[str]) -> Iterator[_Block]:
    heading = ""
    for text in texts:
        front_matter, body = split_front_matter(text)
        fields = fields_in(front_matter) if front_matter else {}
        for name, value in fields.items():
            if not _BOOKKEEPING_FIELD.fullmatch(name):
                yield from (_Block(f"{name}: {item}", name) for item in _list_values(value))
        body, prose = body if fields else text, list[str]()
        for section in sections(body):
            if section.heading:
                yield from _split_prose(prose, heading)
                heading, prose = section.heading, []
            if section.is_code:
                yield _Block(body[section.start : section.end].lstrip(), heading)
            else:
                prose.append(body[section.start : section.end])
        yield from _split_prose(prose, heading)


def _list_values(value: object) -> list[str]:
    """Return the scalars of a field, two levels deep: YAML aliases can nest without limit."""
    if isinstance(value, dict):
        return [f"{key} {item}" for key, item in value.items() if isinstance(item, str)]
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def _split_prose(parts: list[str], heading: str) -> Iterator[_Block]:
    """The context of a list item or table row includes the paragraph that introduces it."""
    item_context = heading
    for text in _BLOCK_BOUNDARY.split("\n".join(parts)):
        if _ITEM_START.match(text):
            yield _Block(text.rstrip(), item_context)
        else:
            item_context = f"{heading}\n{text[:200]}"
            yield _Block(text.strip("\n"), heading)


def _subtract_blocks(blocks: list[_Block], others: list[_Block]) -> Iterator[_Block]:
    """Yield, in order, the `blocks` that have no equal in `others`."""
    counts = Counter(others)
    for block in blocks:
        counts[block] -= 1
        if counts[block] < 0:
            yield block
