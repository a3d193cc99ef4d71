"""Reading a note that is too long for the model, a slice at a time and to its last line."""

from collections.abc import Callable, Iterator

from jupyter_mindlake.core.masking import mask
from jupyter_mindlake.jobs.completion import Complete
from jupyter_mindlake.notes.formats import TRANSCRIPT, format_of
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.text import shortened

_BREAKS = ("\n#", "\n\n", "\n", ". ", "。", " ")
_OUTPUT_CHARACTERS = 1200
_NOTES_ON_A_SLICE = (
    "This is one part of a longer file. In at most three sentences, say what it contains. "
    "Keep its names, dates and results."
)


def text_of(note: Note) -> str:
    """All that the note says, with credentials masked. Only long outputs lose their middle."""
    pieces = (
        f"Output:\n{shortened(block.text, _OUTPUT_CHARACTERS)}"
        if block.kind in ("output", "error")
        else block.text.strip()
        for block in note.blocks
    )
    text = mask("\n\n".join(pieces))
    return "\n".join(filter(None, text.split("\n"))) if format_of(note.path) is TRANSCRIPT else text


def slices(text: str, size: int) -> Iterator[str]:
    """Pieces of up to `size` bytes that add up to `text`, cut where a reader would pause."""
    start = 0
    while start < len(text):
        piece = text[start : start + size].encode()[:size].decode(errors="ignore")
        if start + len(piece) < len(text):
            for mark in _BREAKS:
                if (found := piece.rfind(mark, len(piece) // 2)) >= 0:
                    piece = piece[: found + len(mark.rstrip("#"))]
                    break
        yield piece
        start += len(piece)


async def condensed(
    text: str,
    complete: Complete,
    purpose: str = "",
    on_slice: Callable[[int, int], None] = lambda _done, _total: None,
) -> str:
    """`text` if it fits one prompt, or else notes on each slice, folded until they do."""
    instruction = _NOTES_ON_A_SLICE
    if purpose:
        instruction += f" Keep all that matters for this: {purpose}"
    while len(pieces := list(slices(text, complete.room))) > 1:
        notes = []
        for done, piece in enumerate(pieces):
            on_slice(done, len(pieces))
            written = await complete.ask(instruction, piece, max_tokens=160)
            notes.append(next(slices(written, complete.room // 4), ""))  # so that folding ends
        text = "\n\n".join(notes)
    return text
