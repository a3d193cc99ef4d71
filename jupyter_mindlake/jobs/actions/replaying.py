"""Running a macro on one file."""

import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import replace

from jupyter_mindlake.changes.proposal import Addition, Arrangement, NewNote, Proposal, Replacement
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.jobs.actions.macros import Macro, MacroStep
from jupyter_mindlake.jobs.actions.passages import Passage
from jupyter_mindlake.jobs.actions.work import Work
from jupyter_mindlake.jobs.results import ActionResult
from jupyter_mindlake.notes.note import Note

Performers = Mapping[str, Callable[[Work], Awaitable[ActionResult]]]

_OVERLAP = "Some steps change the same lines. Run it again afterwards for the later ones."


async def replay(macro: Macro, actions: Performers, work: Work) -> ActionResult:
    path, ends_at, proposals = work.path, work.path, list[Proposal]()
    for step in macro.steps:
        match step.kind:
            case "action":
                proposals += await _proposed_by(step, actions, work)
            case "replace":
                proposals = _with_replacing(proposals, await work.workspace.read(path), step)
            case "append":
                addition = Addition(step.new)
                proposals.append(Proposal(path, "Add at the end", addition, diff=_added(step.new)))
            case "create":
                new = NewNote(work.claim(step.target.of(path)), step.new)
                proposals.append(replace(work.creating(new), diff=_added(step.new)))
            case "copy":
                copy = Arrangement("copy", work.claim(step.target.of(ends_at)))
                proposals.append(Proposal(path, f"Copy to {copy.destination}", copy))
            case "move":
                ends_at = step.target.of(ends_at)
            case "trash":
                proposals.append(Proposal(path, "Trash", Arrangement("trash")))
                ends_at = path
                break
    if ends_at != path:
        move = Arrangement("move", work.claim(ends_at))
        proposals = [each for each in proposals if not _is_a_move(each)]
        proposals.append(Proposal(path, f"Move to {move.destination}", move))
    apart = _apart(proposals)
    remark = _OVERLAP if len(apart) < len(proposals) else ""
    return ActionResult(path, remark if apart else "It would change nothing here.", proposals=apart)


async def _proposed_by(step: MacroStep, actions: Performers, work: Work) -> list[Proposal]:
    if step.old not in actions:
        raise RequestError(f"This macro needs the action {step.old!r}, which is gone.")
    return (await actions[step.old](replace(work, argument=step.new))).proposals


def _added(text: str) -> str:
    return "\n".join(f"+{line}" for line in text.splitlines())


def _is_a_move(proposal: Proposal) -> bool:
    return isinstance(proposal.change, Arrangement) and proposal.change.action == "move"


def _with_replacing(earlier: list[Proposal], note: Note, step: MacroStep) -> list[Proposal]:
    """It also applies to the lines as earlier steps leave them."""
    start = r"\b" if re.match(r"(?a)\w", step.old) else ""
    end = r"\b" if re.search(r"(?a)\w\Z", step.old) else ""
    pattern = re.compile(start + re.escape(step.old) + end, re.ASCII)

    def applied(passage: Passage, text: str) -> Proposal:
        return passage.proposing(note.path, pattern.sub(lambda _: step.new, text))

    def updated(proposal: Proposal) -> Proposal:
        change = proposal.change
        if not isinstance(change, Replacement):
            return proposal
        return applied(Passage(change.old, change.cell, change.line or 1), change.new)

    taken = {line for each in earlier for line in _lines_of(each)}
    fresh = (applied(passage, passage.text) for passage in _matching_lines(note, pattern))
    return [*map(updated, earlier), *(each for each in fresh if taken.isdisjoint(_lines_of(each)))]


def _matching_lines(note: Note, pattern: re.Pattern[str]) -> Iterator[Passage]:
    cells = [(cell.source, cell.index) for cell in note.cells]
    for text, cell in cells if note.cells else [(note.text, None)]:
        line, start, end = 1, 0, 0
        while found := pattern.search(text, end):
            counted, start = start, text.rfind("\n", 0, found.start()) + 1
            end = found.end() + len(text[found.end() :].partition("\n")[0])
            line += text.count("\n", counted, start)
            yield Passage(text[start:end], cell, line)


def _apart(proposals: list[Proposal]) -> list[Proposal]:
    """Without those that touch a line which an earlier one changes."""
    taken, kept = set[tuple[int | None, int]](), []
    for proposal in proposals:
        if taken.isdisjoint(lines := _lines_of(proposal)):
            taken |= lines
            kept.append(proposal)
    return kept


def _lines_of(proposal: Proposal) -> set[tuple[int | None, int]]:
    change = proposal.change
    if not isinstance(change, Replacement):
        return set()
    return {(change.cell, (change.line or 1) + n) for n in range(change.old.count("\n") + 1)}
