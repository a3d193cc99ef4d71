"""Tasks and tables, taken from every slice of a file."""

import asyncio
import itertools
import re

from jupyter_mindlake.changes.proposal import Addition, NewNote, Proposal
from jupyter_mindlake.jobs.actions import examples, replies
from jupyter_mindlake.jobs.actions.evidence import Evidence, share_of, terms_in
from jupyter_mindlake.jobs.actions.passages import has_own_prose
from jupyter_mindlake.jobs.actions.work import Work
from jupyter_mindlake.jobs.results import ActionResult
from jupyter_mindlake.jobs.slices import slices, text_of
from jupyter_mindlake.notes.markdown import TASK

_SHARE_OF_THE_SAME_TASK = 0.8
_HEADING_CHARACTERS = 40
_COMMITMENT = re.compile(
    r"\b(?:(?:I|[Ww]e|(?!It|Th|You)[A-Z]\w+)(?: still)?"
    r"(?: will|['’]ll| must| should| needs?| has to)"
    r"|(?i:to.?dos?|fixme|tbd|actions?|next steps?|follow.up|remember to|don.t forget|deadline"
    r"|need to|by (?:\w+day|tomorrow)))\b"
)
_CELL_BORDER = re.compile(r"(?<!\\)\|")


async def detect_tasks(work: Work) -> ActionResult:
    note = await work.note()
    text = await asyncio.to_thread(text_of, note)
    known, tasks = [terms_in(task["text"]) for task in TASK.finditer(text)], []
    async with work.completer() as complete:
        is_english = " the " in text
        if complete.is_small and is_english:
            text = _passages_that_commit(text)
        for piece in work.each(list(slices(text, complete.room))):
            limit, evidence = len(piece.encode()) + 100, Evidence(piece)
            reply = await complete.ask(
                work.instruction, piece, max_tokens=limit, examples=examples.TASKS
            )
            for task in filter(evidence.bears_out, replies.listed(reply)):
                terms = terms_in(task)
                if all(share_of(terms, other) < _SHARE_OF_THE_SAME_TASK for other in known):
                    known.append(terms)
                    tasks.append(task)
    if not tasks:
        return ActionResult(work.path, "No new tasks were found.")
    if has_own_prose(note):
        rows = [Proposal(work.path, task, Addition(f"- [ ] {task}", "Tasks")) for task in tasks]
        return ActionResult(work.path, proposals=rows)
    listing = "".join(f"- [ ] {task}\n" for task in tasks)
    return _offer(work, "-tasks.md", listing)


async def make_table(work: Work) -> ActionResult:
    text = await asyncio.to_thread(text_of, await work.note())
    header, rows, unfounded = list[str](), list[list[str]](), 0
    async with work.completer() as complete:
        for piece in work.each(list(slices(text, min(complete.room, 12_000)))):
            columns = f" Use these columns: {' | '.join(header)}" if header else ""
            limit, evidence = len(piece.encode()) + 200, Evidence(piece)
            reply = await complete.ask(work.instruction + columns, piece, max_tokens=limit)
            if not (found := _table_in(reply)):
                await complete.reject()
                continue
            header = header or found[0]
            for row in found:
                if row == header or row in rows:
                    continue
                if len(row) == len(header) and evidence.bears_out(" ".join(row)):
                    rows.append(row)
                else:
                    unfounded += 1
    if not rows:
        raise replies.UnusableReplyError("The model made no table that the text bears out.")
    table = "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
    left_out = f"Left out, as the file does not bear them out: {unfounded} of the model's rows."
    return _offer(work, "-table.md", table, left_out if unfounded else "")


def _passages_that_commit(english: str) -> str:
    """A small model takes every instruction in a tutorial for a task."""
    paragraphs = english.split("\n\n")
    return "\n\n".join(
        paragraph
        for above, paragraph in itertools.pairwise(["", *paragraphs])
        if _COMMITMENT.search(paragraph)
        or (len(above) < _HEADING_CHARACTERS and _COMMITMENT.search(above))
    )


def _offer(work: Work, ending: str, text: str, detail: str = "") -> ActionResult:
    row = work.creating(NewNote(work.beside(ending), text), detail)
    return ActionResult(work.path, text, proposals=[row])


def _table_in(reply: str) -> list[list[str]]:
    lines = (line.strip() for line in reply.split("\n") if "|" in line and line.strip("|-: \t"))
    return [
        [cell.strip() for cell in _CELL_BORDER.split(line.removeprefix("|").removesuffix("|"))]
        for line in lines
    ]
