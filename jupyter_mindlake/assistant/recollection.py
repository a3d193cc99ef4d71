"""Captures as passages for a model."""

import datetime
import re

from jupyter_mindlake.assistant.desk import Desk
from jupyter_mindlake.index.results import Filters
from jupyter_mindlake.memory.days import days_named
from jupyter_mindlake.memory.finding import RERUN, asks_for_an_overview
from jupyter_mindlake.memory.recall import Capture
from jupyter_mindlake.notes.text import clipped

_CHARACTERS_EACH = 400
_LISTED = 15
_QUOTED_CHARACTERS = 70
_PAST_TENSE = re.compile(r"\b(?:did|had|was|were|have I|have we|happened|changed)\b", re.IGNORECASE)
_ABOUT_THE_PAST = re.compile(
    r"\b(?:(?:did|had|have|was|were) (?:I|we)|before|earlier|previous(?:ly)?|originally|used to"
    r"|last time|recently|deleted|removed)\b",
    re.IGNORECASE,
)


def needs_captures(question: str) -> bool:
    """Whether the notes as they are now could hardly answer it."""
    return _names_a_time(question) and bool(_PAST_TENSE.search(question))


def may_need_captures(question: str) -> bool:
    return _names_a_time(question) or bool(_ABOUT_THE_PAST.search(question))


def _names_a_time(question: str) -> bool:
    return bool(RERUN.search(question) or days_named(question, datetime.date.today())[0])


async def recollect(
    desk: Desk, query: str, filters: Filters, budget: int, at: tuple[str, int | None] | None = None
) -> str:
    """`at` is the cell that the user is at, which is what "that cell" most likely means."""
    captures = await desk.captures.search(query, filters, max(budget // _CHARACTERS_EACH, 1))
    if RERUN.search(query):
        captures.sort(key=lambda capture: (capture.place.path, capture.place.cell) != at)
    if desk.best_last:  # a small model cannot tell one run or version from another
        best: dict[tuple[str, str], Capture] = {}
        for capture in captures[: 1 if RERUN.search(query) else None]:
            best.setdefault((capture.place.path, capture.part), capture)
        captures = list(best.values())
    return shown_captures(desk, captures, budget)


async def account_of_days(desk: Desk, question: str) -> str:
    """The answer to "What did I do on…?", as a list. A small model would name only one thing."""
    if not (asks_for_an_overview(question) and needs_captures(question)):
        return ""
    captures = await desk.captures.search(question, desk.scope.filters, _LISTED + 1)
    by_note: dict[str, list[str]] = {}
    for capture in sorted(captures[:_LISTED], key=lambda each: each.place.capture or 0):
        desk.saw(capture.place.path, capture.locks)
        number = desk.sources.add(capture.place, capture.told(_CHARACTERS_EACH)).split()[0]
        opening = capture.source.strip().partition("\n")[0].lstrip("# ") or capture.heading
        what = f" {_as_code(opening)}" if opening else " a cell"
        result = f", which gave {_as_code(capture.output)}" if capture.output else ""
        line = f"  - {capture.verb.capitalize()}{what}{result} {number}"
        by_note.setdefault(capture.place.path, []).append(line)
    lines = [line for path, each in by_note.items() for line in (f"- {_as_code(path)}", *each)]
    if len(captures) > _LISTED:
        lines.append("\nThere is more: tick In past work in Search.")
    return "\n".join(["You worked on:\n", *lines]) if lines else ""


def _as_code(text: str) -> str:
    line = " ".join(text.replace("`", "'").split())
    return f"`{clipped(line, _QUOTED_CHARACTERS)}`"


def shown_captures(desk: Desk, captures: list[Capture], budget: int) -> str:
    """As many as fit, the first with the most room."""
    passages: list[str] = []
    for index, capture in enumerate(captures):
        share = budget * 2 // (len(captures) - index + 1)
        number = "" if desk.best_last else f" Snapshot {capture.place.capture}."
        text = capture.told(max(share, _CHARACTERS_EACH // 2), number)
        if passages and len(text) > budget:
            passages.append(f"({len(captures) - index} more. Narrow it down by words or dates.)")
            break
        desk.saw(capture.place.path, capture.locks)
        passages.append(desk.sources.add(capture.place, text))
        budget -= len(passages[-1])
    return "\n\n".join(passages)
