"""Approving, the journal, undo and history."""

import asyncio
from typing import Literal

from jupyter_mindlake.changes import undo as going_back
from jupyter_mindlake.changes.plan import Decision, the_user
from jupyter_mindlake.changes.records import JournalEntry, Version
from jupyter_mindlake.core.events import Card
from jupyter_mindlake.owner.operation import operation
from jupyter_mindlake.owner.owner import Owner


@operation("read")
async def waiting(owner: Owner) -> list[Card]:
    return owner.approvals.waiting()


@operation("execute")
async def decide(owner: Owner, card: str, decision: Decision) -> None:
    owner.approvals.decide(card, decision)


@operation("execute")
async def select_lines(owner: Owner, card: str, unticked: list[str]) -> Card:
    """Replan a waiting card without the lines of these paths."""
    selected = await owner.writer.select_lines(card, unticked)
    owner.approvals.update(selected)
    return selected


@operation("read")
async def get_entry(owner: Owner, entry: int) -> JournalEntry | None:
    return await asyncio.to_thread(owner.writer.journal.entry, entry)


@operation("read")
async def list_unsaved_entries(owner: Owner) -> list[JournalEntry]:
    return await asyncio.to_thread(owner.writer.journal.list_unsaved_entries)


@operation("write")
async def save_entry(owner: Owner, entry: int) -> None:
    await owner.writer.save_entry(entry)


@operation("read")
async def log(owner: Owner, limit: int = 50) -> list[JournalEntry]:
    return await owner.writer.log(limit)


@operation("write")
async def undo(
    owner: Owner,
    entry: int | None = None,
    whole_turn: bool = False,
    on_warning: Literal["refuse", "ask", "accept"] = "refuse",
) -> list[Card]:
    """`on_warning` decides an undo that would lose something. `ask` waits in the sidebar."""

    async def decide_warning(card: Card) -> Decision:
        if on_warning == "ask":
            return await owner.approvals.wait_for(card)
        return Decision(approved=True, anyway=on_warning == "accept")

    author = the_user(decide_warning)
    return await going_back.undo(owner.writer, author, entry, whole_turn=whole_turn)


@operation("read")
async def versions(owner: Owner, path: str) -> list[Version]:
    note = await owner.workspace.read(path)
    return await asyncio.to_thread(owner.writer.journal.versions, note.path)


@operation("read")
async def compare(owner: Owner, path: str, version: int) -> str:
    return await going_back.compare(owner.writer, path, version)


@operation("write")
async def restore(owner: Owner, path: str, version: int, shown_diff: str | None = None) -> Card:
    planning = going_back.restoration(owner.writer, path, version, shown_diff)
    return await owner.writer.attempt(f"Restore {path}", planning, the_user())
