"""What the assistant starts out knowing: the note in scope, and what the user has attached."""

import asyncio
import contextlib
import dataclasses
import posixpath
from dataclasses import dataclass
from typing import Literal

from jupyter_mindlake.assistant.desk import Desk
from jupyter_mindlake.assistant.excerpts import read_range
from jupyter_mindlake.assistant.scope import Scope
from jupyter_mindlake.assistant.tools.reading import list_notes
from jupyter_mindlake.core.errors import ChangeError, NoteError
from jupyter_mindlake.index.results import NO_FILTERS
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.text import shortened

_CLOSEST_NOTES = 3
_QUOTED_CHARACTERS = 2000
_SECONDS_FOR_THE_INDEX = 0.5


@dataclass(frozen=True)
class Attachment:
    kind: Literal["note", "folder", "cell", "selection", "variable"]
    path: str
    """For a variable, the notebook whose kernel holds it."""
    cell: int | None = None
    text: str = ""
    """The selected text, or a variable's summary."""


async def about_the_note(desk: Desk) -> str:
    note = await desk.read(desk.scope.path)
    facts = {
        "Folder": posixpath.dirname(note.path),
        "Date": str(note.date or ""),
        "Tags": ", ".join(sorted(note.tags)[:20]),
        "People": ", ".join(sorted(note.people)[:20]),
        "Closest notes": await _closest(desk, note),
    }
    if desk.may("read_source"):
        kept = await asyncio.to_thread(desk.kept_sources.of, note)
        facts["Web sources for read_source"] = ", ".join(s.url for s in kept if s.ticked)
    return "\n".join(f"{name}: {value}" for name, value in facts.items() if value)


async def attached(desk: Desk, attachment: Attachment) -> str:
    """The user chose it, so it need not be in scope. Locks hold all the same."""
    wide = dataclasses.replace(desk, scope=Scope(), result_characters=desk.result_characters // 2)
    try:
        if attachment.kind == "folder":
            return str(await list_notes.function(wide, attachment.path))
        note = await wide.read(attachment.path)
    except (NoteError, ChangeError) as error:
        return f"An attachment cannot be read. {error}"
    text, cell = shortened(attachment.text, _QUOTED_CHARACTERS), attachment.cell
    if attachment.kind == "selection":
        # It comes from the browser, so it is believed only if the reader shows it too.
        readable = any(
            attachment.text in each for each in (note.text, *(c.source for c in note.cells))
        )
        return f"The user has selected:\n{text}" if readable else ""
    if attachment.kind == "variable":
        return f"A variable in the kernel of {note.path}:\n{text}"
    lead = "The user has attached:" if cell is None else "The user is at this cell:"
    return f"{lead}\n{read_range(note, desk.sources, wide.result_characters, cell, cell)}"


async def _closest(desk: Desk, note: Note) -> str:
    with contextlib.suppress(NoteError, TimeoutError):  # not worth keeping the answer waiting
        async with asyncio.timeout(_SECONDS_FOR_THE_INDEX):
            if desk.index.is_running:
                hits = await desk.index.related(note.path, NO_FILTERS, _CLOSEST_NOTES)
                return ", ".join(hit.path for hit in hits if not desk.is_withheld(hit.path))
    return ""
