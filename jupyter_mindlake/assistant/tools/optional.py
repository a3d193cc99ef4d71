"""The reading tools that a setting switches on or off."""

import asyncio
import contextlib

from jupyter_mindlake.assistant.desk import Desk
from jupyter_mindlake.assistant.tools.tool import tool
from jupyter_mindlake.core.errors import NoteError, RequestError
from jupyter_mindlake.core.masking import cut
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.index.analysis import fold
from jupyter_mindlake.notes.contacts import contacts
from jupyter_mindlake.notes.tasks import open_tasks
from jupyter_mindlake.notes.text import shortened
from jupyter_mindlake.sources.fetching import fetch_text

_LISTED = 60


@tool("Listing tasks", "Listed tasks")
async def list_tasks(desk: Desk) -> str:
    """List the open tasks, those due soonest first."""
    tasks = [task for task in await desk.index.tasks() if desk.scope.holds(task.place.path)]
    shown = tasks[: min(_LISTED, desk.result_characters // 200)]
    readable = set[str]()
    for path in {task.place.path for task in shown}:
        with contextlib.suppress(NoteError):  # the index has not seen a lock that is not yet saved
            readable.update(task.text for task in open_tasks(await desk.read(path)))
    lines = [desk.sources.add(t.place, cut(t.text, 0, 300)) for t in shown if t.text in readable]
    if len(tasks) > len(shown):
        lines.append(f"And {len(tasks) - len(shown)} more.")
    return "\n".join(lines) or f"There are no open tasks in {desk.scope}."


@tool("Looking up {name}", "Looked up {name}")
async def find_contact(desk: Desk, name: str) -> str:
    """Look someone up in the vault's contact cards."""
    cards = await asyncio.to_thread(list, contacts(desk.workspace.reader, ""))
    found = [
        (path, card) for path, card in cards if desk.scope.holds(path) and fold(name) in fold(card)
    ][:10]
    for path, _ in found:
        desk.saw(path)
    return (
        "\n".join(desk.sources.add(Place(path), card) for path, card in found) or "Nobody matches."
    )


@tool("Reading {url}", "Read {url}")
async def read_source(desk: Desk, url: str) -> str:
    """Read a web page that the user has kept with this note."""
    kept = await asyncio.to_thread(desk.kept_sources.of, await desk.read(desk.scope.path))
    if not any(source.ticked and url == source.url for source in kept):
        raise RequestError("Only the pages that the user has ticked under Sources can be read.")
    return desk.sources.add(Place(url), shortened(await fetch_text(url), desk.result_characters))
