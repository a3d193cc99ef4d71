"""The tools that change the vault, run things, and look back at what was changed."""

import asyncio
import datetime
from typing import Literal

from jupyter_mindlake.assistant.desk import Desk
from jupyter_mindlake.assistant.tools.outcome import report
from jupyter_mindlake.assistant.tools.remembering import is_in_the_wiki, page_edit
from jupyter_mindlake.assistant.tools.tool import tool
from jupyter_mindlake.changes import edits, files, running, undo
from jupyter_mindlake.changes.plan import Plan
from jupyter_mindlake.changes.records import JournalEntry
from jupyter_mindlake.connections.model import Result
from jupyter_mindlake.core.errors import ChangeError, RequestError
from jupyter_mindlake.core.events import Card
from jupyter_mindlake.notes.text import shortened

_CHANGES_LISTED = 15


@tool("Creating {path}", "Created {path}", writes=True)
async def create_note(desk: Desk, path: str, text: str) -> Result:
    """Create a note. For an .ipynb give Markdown: its Python code blocks become code cells."""

    async def plan() -> Plan:
        if await is_in_the_wiki(desk, path):
            raise ChangeError("Pages of the wiki are made with write_page.")
        return edits.create(desk.workspace, desk.admit(path), text)

    return report(await desk.change(f"Create {path}", plan))


@tool("Editing {path}", "Edited {path}", writes=True)
async def edit_note(
    desk: Desk, path: str, old_text: str, new_text: str, cell: int | None = None
) -> Result:
    """Replace old_text, quoted exactly, in a note or notebook. An empty old_text adds new_text
    at the end."""

    async def plan() -> Plan:
        if await is_in_the_wiki(desk, path):
            return await page_edit(desk, desk.admit(path), old_text, new_text)
        return await edits.replace_text(desk.workspace, desk.admit(path), old_text, new_text, cell)

    return report(await desk.change(f"Edit {path}", plan))


@tool("Changing the cells of {path}", "Changed the cells of {path}", writes=True)
async def change_cells(
    desk: Desk,
    path: str,
    action: Literal["insert_code", "insert_markdown", "move", "delete"],
    cell: int,
    text: str,
    to: int | None = None,
) -> Result:
    """Insert, move or delete a notebook cell, counted from 0. text is the new cell's source, or
    how the existing cell begins. to is where a moved cell ends up."""

    async def plan() -> Plan:
        note = desk.admit(path)
        if action in ("insert_code", "insert_markdown"):
            kind: edits.CellType = "code" if action == "insert_code" else "markdown"
            return await edits.insert_cell(desk.workspace, note, cell, kind, text)
        if action == "move" and to is None:
            raise ChangeError("Say where the cell goes, with `to`.")
        return await edits.move_cell(
            desk.workspace, note, cell, text, to if action == "move" else None
        )

    return report(await desk.change(f"Change the cells of {path}", plan))


@tool("Arranging files", "Arranged files", writes=True)
async def arrange_files(
    desk: Desk,
    action: Literal["move", "copy", "trash", "make_folder"],
    paths: list[str],
    destination: str = "",
) -> Result:
    """Move, rename, copy or trash files and folders, or make a folder. destination is a folder,
    or one file's new path. Links to what moves are updated."""

    async def plan() -> Plan:
        named = [desk.admit(path) for path in paths]
        if not named or (action == "make_folder" and len(named) > 1):
            raise ChangeError("Give the paths, or for make_folder one path.")
        if action == "trash":
            return files.trash(desk.workspace, named)
        if action == "make_folder":
            return files.make_folder(desk.workspace, named[0])
        destinations = files.destinations_for(desk.workspace, named, destination)
        if not (desk.scope.is_note and action == "move"):  # a note in scope may be renamed
            destinations = {path: desk.admit(to) for path, to in destinations.items()}
        if action == "copy":
            return files.copy(desk.workspace, destinations)
        return await files.move(desk.workspace, destinations)

    summary = f"{action.replace('_', ' ').capitalize()} {', '.join(paths)}"
    return report(await desk.change(summary, plan))


@tool("Looking at recent changes", "Looked at recent changes")
async def list_changes(desk: Desk) -> str:
    """List the latest changes that Mindlake made or was refused, newest first."""
    entries = await desk.writer.log(200)
    visible = await asyncio.to_thread(lambda: [e for e in entries if _may_see(desk, e)])
    lines = [
        f"#{e.id} {datetime.datetime.fromtimestamp(e.time):%Y-%m-%d %H:%M}, {e.author}: "
        f"{e.summary}: {'undone' if e.undone else e.outcome}"
        for e in visible[:_CHANGES_LISTED]
    ]
    return "\n".join(lines) or f"Nothing in {desk.scope} has been changed."


@tool("Undoing", "Undid a change", writes=True)
async def undo_change(desk: Desk, number: int | None = None, whole_turn: bool = False) -> Result:
    """Undo the last change, or the one with this number, or all that were made in its turn."""
    cards = await undo.undo(
        desk.writer, desk.author, number, whole_turn=whole_turn, allowed=lambda e: _may_see(desk, e)
    )
    results = [report(card) for card in cards]
    return Result("\n".join(result.text for result in results), results[-1].failed)


@tool("Running cell {cell} of {path}", "Ran cell {cell} of {path}", writes=True)
async def run_cell(desk: Desk, path: str, cell: int, text: str) -> Result:
    """Run a cell of an open notebook, if the user approves. text is how the cell begins."""
    return _ran(
        desk, *await running.run_cell(desk.writer, desk.author, desk.admit(path), cell, text)
    )


@tool("Running a command", "Ran a command", writes=True)
async def run_command(desk: Desk, command: str) -> Result:
    """Run a shell command in the vault's folder, if the user approves."""
    if not command.strip():
        raise RequestError("Give the command.")
    return _ran(desk, *await running.run_command(desk.writer, desk.author, command))


def _ran(desk: Desk, card: Card, output: str) -> Result:
    output = shortened(output, desk.result_characters)
    if card.is_applied:
        return Result(output or "It ran, and printed nothing.")
    if card.outcome in ("failed", "interrupted"):  # it may have changed files all the same
        return Result(f"{card.outcome.capitalize()}. {card.reason}\n{output}".strip(), failed=True)
    return report(card)


def _may_see(desk: Desk, entry: JournalEntry) -> bool:
    """An entry names files, so it is shown only if they are in scope and not locked by now."""
    paths = [step.path for step in entry.steps]
    paths += [s.destination for s in entry.steps if s.destination and s.action in ("move", "copy")]
    in_scope = desk.scope.kind == "vault" or any(map(desk.scope.holds, paths))
    return in_scope and not any(map(desk.workspace.reader.is_locked, paths))
