"""What seeding the wiki from the vault would read, and send where."""

import asyncio
from dataclasses import dataclass

from jupyter_mindlake.assistant.assistant import Assistant
from jupyter_mindlake.connections.choice import ModelChoice
from jupyter_mindlake.connections.routing import Route, describe, model_for
from jupyter_mindlake.core.errors import MissingNoteError
from jupyter_mindlake.jobs.distilling import text_to_seed
from jupyter_mindlake.memory import backlog, preferences
from jupyter_mindlake.notes import wiki
from jupyter_mindlake.notes.boundary import is_within
from jupyter_mindlake.notes.formats import MARKDOWN, NOTEBOOK, PLAIN, TRANSCRIPT, format_of
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.reader import Reader

_FORMATS = (NOTEBOOK, MARKDOWN, PLAIN, TRANSCRIPT)


@dataclass(frozen=True)
class Seeding:
    paths: list[str]
    """The notes that no seeding has read yet, oldest first."""
    characters: int
    route: Route


async def plan_seeding(assistant: Assistant, folder: str, named: ModelChoice | None) -> Seeding:
    connections, reader = assistant.connections, assistant.writer.workspace.reader
    route = await asyncio.to_thread(
        lambda: describe(connections, model_for(connections, "wiki", named))
    )
    done = await assistant.captures.in_store(backlog.seeded)
    sizes = await asyncio.to_thread(_sizes, reader, folder, done)
    return Seeding(list(sizes), sum(sizes.values()), route)


def _sizes(reader: Reader, folder: str, done: set[str]) -> dict[str, int]:
    if not reader.boundary.locate(folder).exists():
        raise MissingNoteError(folder, "there is no such folder")
    entries = [
        entry
        for entry in reader.walk(reader.boundary.resolve(folder), notes_only=True)
        if format_of(entry.path) in _FORMATS
        and not (entry.is_folder or entry.problem or entry.path in done)
        and not (is_within(entry.path, wiki.FOLDER) or entry.path == preferences.FILE)
    ]
    notes = reader.read_listed(sorted(entries, key=lambda entry: (entry.stamp[0], entry.path)))
    sizes = (
        (n.path, len(text_to_seed(n))) for n in notes if isinstance(n, Note) and not n.is_derived
    )
    return {path: size for path, size in sizes if size}
