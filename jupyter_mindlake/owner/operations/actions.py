"""One-step actions, their wording, macros and the vault table."""

import asyncio
import contextlib
import uuid
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

from jupyter_mindlake.changes.accepting import accept
from jupyter_mindlake.changes.loss import is_meaning_warning
from jupyter_mindlake.changes.plan import Author, Decision
from jupyter_mindlake.changes.proposal import Proposal
from jupyter_mindlake.connections.choice import ModelChoice
from jupyter_mindlake.core.errors import MindlakeError
from jupyter_mindlake.core.events import Card
from jupyter_mindlake.core.settings import least_of
from jupyter_mindlake.jobs.actions import wording
from jupyter_mindlake.jobs.actions.catalog import BUILT_IN, find_action, load_actions
from jupyter_mindlake.jobs.actions.facts import TableRow
from jupyter_mindlake.jobs.actions.macros import store_macro
from jupyter_mindlake.jobs.actions.recording import record_macro
from jupyter_mindlake.jobs.actions.renaming import preview_renames
from jupyter_mindlake.jobs.actions.runner import run_over
from jupyter_mindlake.jobs.actions.work import Work
from jupyter_mindlake.jobs.results import ActionEvent, ActionInfo, ActionResult
from jupyter_mindlake.owner.operation import operation, progress_of
from jupyter_mindlake.owner.owner import Owner


@dataclass(frozen=True)
class ActionList:
    actions: list[ActionInfo]
    problem: str = ""


@dataclass(frozen=True)
class WordingFile:
    location: str
    text: str


@operation("read")
async def actions(owner: Owner) -> ActionList:
    try:
        return ActionList([each.info for each in (await asyncio.to_thread(load_actions)).values()])
    except MindlakeError as error:
        return ActionList([each.info for each in BUILT_IN], str(error))


@operation("execute")
async def run_action(
    owner: Owner,
    action: str,
    paths: list[str],
    argument: str = "",
    model: ModelChoice | None = None,
    in_chat: bool = False,
) -> AsyncIterator[ActionEvent]:
    """It only proposes. Leaving early stops it."""
    found = await asyncio.to_thread(find_action, action)
    blank = Work(owner.assistant, owner.facts, "", argument=argument, model=model)

    async def work(emit: Callable[[ActionEvent], None]) -> None:
        await run_over(found, paths, blank, emit, in_chat=in_chat)

    async with contextlib.aclosing(progress_of(work)) as events:
        async for event in events:
            if isinstance(event, ActionResult) and event.facts:
                owner.announce("jobs")
            yield event


@operation("execute")
async def apply_proposals(
    owner: Owner,
    proposals: list[Proposal],
    action: str = "",
    argument: str = "",
    confirmed: bool = True,
) -> list[Card]:
    """Unless `confirmed`, they wait in the sidebar.

    Confirming a row accepts the figures and negations in its diff, and no other loss.
    """

    async def approver(card: Card) -> Decision | None:
        if confirmed:
            warnings = (warning for line in card.lines for warning in line.warnings)
            return Decision(approved=True, anyway=all(map(is_meaning_warning, warnings)))
        return await owner.approvals.wait_for(card) if owner.listeners else None

    verb = (await asyncio.to_thread(find_action, action)).info.label + ":" if action else "Edit"
    autonomy = least_of("confirm", owner.settings.load().autonomy)
    author = Author("action", uuid.uuid4().hex, autonomy, approver, origin=(action, argument))
    return await accept(owner.writer, verb, proposals, author)


@operation("read")
async def table(owner: Owner) -> list[TableRow]:
    return await asyncio.to_thread(owner.facts.table, await owner.index.files(languages=True))


@operation("read")
async def renames(owner: Owner, paths: list[str], pattern: str) -> list[ActionResult]:
    files = await owner.index.files(languages="language" in pattern)
    rows = await asyncio.to_thread(owner.facts.table, files)
    return await asyncio.to_thread(preview_renames, owner.reader, rows, paths, pattern)


@operation("read")
async def action_wording(owner: Owner) -> WordingFile:
    return WordingFile(str(wording.wording_file()), await asyncio.to_thread(wording.wording_text))


@operation("execute")
async def reword_actions(owner: Owner, text: str) -> None:
    await asyncio.to_thread(wording.save_wording_text, text)
    owner.announce("settings")


@operation("execute")
async def save_macro(owner: Owner, name: str, entries: list[int]) -> str:
    id_ = await asyncio.to_thread(record_macro, owner.writer, name, entries)
    owner.announce("settings")
    return id_


@operation("execute")
async def delete_macro(owner: Owner, action: str) -> None:
    await asyncio.to_thread(store_macro, action, None)
    owner.announce("settings")
