"""Facts that take no model. `scope` is a folder or a note, and empty for the whole vault."""

import contextlib
from collections.abc import AsyncIterator

from jupyter_mindlake.insights.facts import (
    Access,
    Activity,
    Atlas,
    CellFacts,
    Concern,
    Link,
    Metric,
    NoteFacts,
    Plot,
    StaleResult,
)
from jupyter_mindlake.notes.note import Task
from jupyter_mindlake.owner.operation import operation
from jupyter_mindlake.owner.owner import Owner


@operation("read")
async def note_facts(owner: Owner, scope: str = "") -> list[NoteFacts]:
    return await owner.insights.notes(scope)


@operation("read")
async def cells(owner: Owner, scope: str = "") -> AsyncIterator[list[CellFacts]]:
    """A notebook at a time."""
    async with contextlib.aclosing(owner.insights.cells(scope)) as notebooks:
        async for found in notebooks:
            yield found


@operation("read")
async def tasks_within(owner: Owner, scope: str = "") -> list[Task]:
    return await owner.insights.tasks(scope)


@operation("read")
async def links(owner: Owner, scope: str = "") -> list[Link]:
    return await owner.insights.links(scope)


@operation("read")
async def lineage(owner: Owner, about: str = "") -> list[Access]:
    return await owner.insights.lineage(about)


@operation("read")
async def stale_results(owner: Owner, scope: str = "") -> list[StaleResult]:
    return await owner.insights.stale(scope)


@operation("read")
async def metrics(owner: Owner, scope: str = "", name: str = "") -> list[Metric]:
    return await owner.insights.metrics(scope, name)


@operation("read")
async def health(owner: Owner, scope: str = "") -> list[Concern]:
    return await owner.insights.health(scope)


@operation("read")
async def timeline(
    owner: Owner, scope: str = "", after: str = "", before: str = ""
) -> list[Activity]:
    return await owner.insights.timeline(scope, after, before)


@operation("read")
async def plots(
    owner: Owner, scope: str = "", limit: int = 24, among: list[str] | None = None
) -> list[Plot]:
    return await owner.insights.plots(scope, limit, among)


@operation("read")
async def atlas(owner: Owner, scope: str = "") -> Atlas:
    return await owner.insights.atlas(scope)
