"""From the rows that were ticked to plans, and from plans to the vault."""

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial

from jupyter_mindlake.changes import edits, files
from jupyter_mindlake.changes.amending import amended
from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.loss import is_meaning_warning
from jupyter_mindlake.changes.plan import Author, Plan, Step, the_user
from jupyter_mindlake.changes.proposal import Arrangement, Edit, NewNote, Proposal, Variant
from jupyter_mindlake.changes.review import review
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.changes.writer import Writer
from jupyter_mindlake.core.errors import ChangeError, RequestError
from jupyter_mindlake.core.events import Card
from jupyter_mindlake.notes.text import decode

MAX_PROPOSALS = 20_000


async def accept(
    writer: Writer, verb: str, proposals: Sequence[Proposal], author: Author
) -> list[Card]:
    """One card for each note that is edited or made, and one for all that move."""
    if len(proposals) > MAX_PROPOSALS:
        raise RequestError(f"Apply up to {MAX_PROPOSALS:,} changes at a time.")
    return [
        await writer.attempt(summary, planning(), author)
        for summary, planning in _plans(writer.workspace, verb, proposals)
    ]


async def require_harmless(
    workspace: Workspace, proposals: Sequence[Proposal], *, may_change_meaning: bool = False
) -> None:
    """Raises if the writer would refuse these, or would find that they lose content."""
    writing = [each for each in proposals if not isinstance(each.change, Arrangement)]
    for _, planning in _plans(workspace, "", writing):
        lines = await asyncio.to_thread(review, workspace.reader, await planning(), the_user())
        warnings = [warning for line in lines for warning in line.warnings]
        if any(not (may_change_meaning and is_meaning_warning(each)) for each in warnings):
            raise ChangeError(
                f"Nothing was changed, as the result is not safe. {' '.join(warnings)}"
            )


def _plans(
    workspace: Workspace, verb: str, proposals: Sequence[Proposal]
) -> Iterator[tuple[str, Callable[[], Awaitable[Plan]]]]:
    """In an order that leaves each file where its later plans expect it."""
    edited: dict[str, list[Edit]] = {}
    arranged: dict[str, dict[str, str]] = {"copy": {}, "move": {}, "trash": {}}
    for proposal in proposals:
        match proposal.change:
            case NewNote() | Variant() as new:
                yield f"Create {new.destination}", partial(_creation, workspace, proposal.path, new)
            case Arrangement(action=action, destination=destination):
                arranged[action][proposal.path] = destination
            case edit:
                edited.setdefault(proposal.path, []).append(edit)
    for path, each in edited.items():
        yield (
            f"{verb} {path}",
            partial(edits.rewrite, workspace, path, partial(amended, each), verb),
        )
    for how, destinations in arranged.items():
        if destinations:
            summary = f"{how.capitalize()} {', '.join(list(destinations)[:3])}"
            yield summary, partial(_arrangement, workspace, how, destinations)


async def _creation(workspace: Workspace, source: str, new: NewNote | Variant) -> Plan:
    if isinstance(new, NewNote):
        return edits.create(workspace, new.destination, new.text)
    note, data = await workspace.read_with_bytes(source)
    after = await asyncio.to_thread(
        amended, new.replacements, note, decode(data)[0].encode(errors="replace")
    )
    plan = edits.create(workspace, new.destination, "")
    *folders, blank = plan.steps
    step = Step("create", blank.path, after=after, made_from=Content(note.path, data))
    return dataclasses.replace(plan, steps=[*folders, step])


async def _arrangement(workspace: Workspace, action: str, destinations: dict[str, str]) -> Plan:
    if action == "move":
        return await files.move(workspace, destinations)
    if action == "copy":
        return files.copy(workspace, destinations)
    return files.trash(workspace, list(destinations))
