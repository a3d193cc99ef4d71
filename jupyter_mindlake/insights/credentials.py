"""The keys and passwords that were left in a note."""

from collections.abc import Iterator

from jupyter_mindlake.core.masking import MASK, find_credentials, mask
from jupyter_mindlake.insights.facts import Concern
from jupyter_mindlake.insights.places import place_in, quoted
from jupyter_mindlake.notes.note import Block, Note

_CONTEXT_CHARACTERS = 60


def credentials_in(note: Note) -> Iterator[Concern]:
    for block in note.blocks:
        yield from _find_concerns(note, block)


def without_passwords(text: str) -> str:
    """`text` without the credentials that could pass for words."""
    return mask(text).replace(MASK, " ")


def _find_concerns(note: Note, block: Block) -> Iterator[Concern]:
    """One for each line on which a credential starts."""
    text, spans = block.text, find_credentials(block.text)
    label = "In an output: " if block.kind in ("output", "error") else ""
    line_index, previous_start, previous_end = 0, 0, 0
    for index, (start, end) in enumerate(spans):
        newline_count = text.count("\n", previous_start, start)
        line_index += newline_count
        if newline_count or not index:
            # The context stops at the neighbouring credentials, so that it quotes none of them.
            next_start = spans[index + 1][0] if index + 1 < len(spans) else len(text)
            before = text[previous_end:start].rpartition("\n")[2][-_CONTEXT_CHARACTERS:]
            after = text[end:next_start].partition("\n")[0][:_CONTEXT_CHARACTERS]
            place = place_in(note, block.cell, block.line + line_index if block.line else None)
            yield Concern(place, "credential", label + quoted(before + MASK + after))
        previous_start, previous_end = start, end
