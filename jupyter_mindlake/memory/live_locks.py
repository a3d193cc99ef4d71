"""Locks as they are at this moment: one holds from when it is typed, before it is saved."""

import asyncio
from collections.abc import Collection, Iterable

from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.core.errors import ChangeError, NoteError
from jupyter_mindlake.notes.locks import SHUT, Locks, locks_in
from jupyter_mindlake.notes.note import Note


async def read_for_a_model(workspace: Workspace, path: str) -> Note:
    """The reader knows only the saved locks on the sources of a wiki page."""
    note = await workspace.read(path)
    if typed := await _typed_locks(workspace, note.sources):
        return await asyncio.to_thread(workspace.reader.withholding.apply, note, typed)
    return note


async def locks_now(workspace: Workspace, paths: Collection[str]) -> dict[str, Locks]:
    """The locks on these notes, saved or not."""
    locks_on = workspace.reader.withholding.locks_on
    saved = await asyncio.to_thread(lambda: {path: locks_on(path) for path in paths})
    return saved | {path: on for path, on in (await _typed_locks(workspace, paths)).items() if on}


async def _typed_locks(workspace: Workspace, paths: Iterable[str]) -> dict[str, Locks]:
    """The locks on those of these notes that are open in an editor."""
    locks = {}
    for path in filter(workspace.documents.is_open, paths):
        try:
            locks[path] = locks_in(await workspace.read(path))
        except NoteError, ChangeError:
            locks[path] = SHUT
    return locks
