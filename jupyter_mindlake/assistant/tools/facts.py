"""The tool for facts that take no model."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from jupyter_mindlake.assistant.desk import Desk
from jupyter_mindlake.assistant.tools.tool import Tool, tool
from jupyter_mindlake.core.errors import ChangeError, NoteError
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.insights.facts import Access, Metric, StaleResult
from jupyter_mindlake.notes.note import Note

_MOST_FACTS = 60

Kind = Literal["lineage", "metrics", "health", "timeline"]


class _Fact(NamedTuple):
    place: Place
    text: str
    also_names: str = ""
    """Another note that the text speaks of."""


@tool("Looking up {kind}", "Looked up {kind}")
async def vault_facts(desk: Desk, kind: Kind, path: str = "", name: str = "") -> str:
    """Facts across notebooks: lineage (who writes or reads a file or table; stale results), metrics
    (name: AUC, loss...), health (name: errored, dead link...), timeline (name: YYYY-MM)."""
    lines: list[str] = []
    facts = [f for f in await _facts(desk, kind, path, name) if desk.scope.holds(f.place.path)]
    notes: dict[str, Note | None] = {}
    for number, fact in enumerate(facts):
        if len(lines) == _MOST_FACTS or sum(map(len, lines)) > desk.result_characters * 0.9:
            lines.append(f"There are up to {len(facts) - number} more. Narrow by path or name.")
            break
        named = [fact.place.path, *filter(None, [fact.also_names])]
        notes |= {each: await _read(desk, each) for each in named if each not in notes}
        if all(notes[each] for each in named) and _shows(notes[fact.place.path], fact.place):
            lines.append(desk.sources.add(fact.place, fact.text))
    return "\n".join(lines) or f"No {kind} found there."


async def _facts(desk: Desk, kind: Kind, path: str, name: str) -> Iterable[_Fact]:
    insights = desk.insights
    if kind == "lineage":
        return _lineage(await insights.lineage(name or path), await insights.stale(""))
    whole = "" if desk.scope.listed else desk.scope.path
    scope = desk.admit(path) if path.strip("./") else whole
    if kind == "metrics":
        return map(_metric, await insights.metrics(scope, name))
    if kind == "health":
        found = (each for each in await insights.health(scope) if name.lower() in each.problem)
        return (
            _Fact(f.place, f"{f.problem}: {f.detail} {f.other or ''}", f.other or "") for f in found
        )
    days = await insights.timeline(scope, name, name)
    return (_Fact(Place(day.path), f"{day.day} ({day.source}): {day.title}") for day in days)


def _lineage(accesses: list[Access], stale: list[StaleResult]) -> Iterator[_Fact]:
    data = {access.data for access in accesses}
    for each in stale:
        if each.input in data or each.result in data:
            yield _Fact(each.place, f"stale: {each}")
    for access in accesses:
        state = "" if access.data_state in ("present", "unknown") else f" ({access.data_state})"
        yield _Fact(access.place, f"{access.verb} the {access.kind} {access.data}{state}")


def _metric(metric: Metric) -> _Fact:
    name = f"{metric.split} {metric.name}".strip()
    return _Fact(metric.place, f"{name} = {metric.value:g}, printed as: {metric.printed}")


async def _read(desk: Desk, path: str) -> Note | None:
    """It may be out of scope, or locked in its editor and not yet saved."""
    with contextlib.suppress(NoteError, ChangeError):
        return await desk.read(path)
    return None


def _shows(note: Note | None, place: Place) -> bool:
    cell = place.cell
    if note is None or cell is None:
        return note is not None
    # If cells have moved in the editor, the fact's cell may be one that is locked by now.
    return (
        cell < len(note.cells)
        and not note.cells[cell].locked
        and note.cells[cell].source.startswith(place.cell_opening or "")
    )


TOOLS: tuple[Tool, ...] = (vault_facts,)
