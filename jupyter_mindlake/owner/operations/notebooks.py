"""What magics and report notebooks need beyond search and facts."""

import asyncio
import contextlib
import itertools
import posixpath
from collections.abc import AsyncIterator
from typing import Any

from jupyter_mindlake.connections.choice import ModelChoice
from jupyter_mindlake.core.errors import NoteError, RequestError
from jupyter_mindlake.display.prose import prose_html
from jupyter_mindlake.display.report import NAMES, Report
from jupyter_mindlake.insights.facts import Recipe
from jupyter_mindlake.insights.reuse import recipe_for
from jupyter_mindlake.jobs import extraction, reporting
from jupyter_mindlake.jobs.columns import Column, Extracted
from jupyter_mindlake.jobs.completion import completer
from jupyter_mindlake.owner.operation import operation
from jupyter_mindlake.owner.owner import Owner
from jupyter_mindlake.owner.status import Status


@operation("read")
async def status(owner: Owner, model: ModelChoice | None = None) -> Status:
    await owner.index.files()  # brings the keyword index up to date
    async with contextlib.aclosing(owner.index.statuses()) as statuses:
        index = await anext(statuses)
    choice, autonomy = model or owner.connections.current(), owner.settings.load().autonomy
    return Status(index, choice.model if choice else None, autonomy, len(owner.approvals.waiting()))


@operation("read")
async def as_html(owner: Owner, text: str) -> str:
    return await asyncio.to_thread(prose_html, text)


@operation("read")
async def paths_starting(owner: Owner, start: str) -> list[str]:
    """The files and folders that complete one step of a path. A folder's ends with a slash."""

    def find() -> list[str]:
        folder = start.rpartition("/")[0]
        inside = (entry for entry in owner.reader.walk(folder) if entry.path != folder)
        # A walk lists all of a folder before it goes deeper.
        children = itertools.takewhile(lambda e: posixpath.dirname(e.path) == folder, inside)
        return sorted(
            f"{entry.path}/" if entry.is_folder else entry.path
            for entry in children
            if entry.path.startswith(start) and not owner.reader.is_locked(entry.path)
        )

    return await asyncio.to_thread(find)


@operation("read")
async def reuse(owner: Owner, path: str, cell: int) -> Recipe:
    return await asyncio.to_thread(recipe_for, await owner.workspace.read(path), cell)


@operation("execute")
async def report(
    owner: Owner, name: str, parameters: dict[str, Any], model: ModelChoice | None = None
) -> Report:
    return await reporting.run_report(owner.reader, name, parameters, model)


@operation("read")
async def report_notebook(owner: Owner, name: str, parameters: dict[str, Any]) -> dict[str, Any]:
    """A copy of one of our reports, for the Launcher."""
    if name not in NAMES:
        raise RequestError(f"There is no report {name!r}.")
    return await asyncio.to_thread(reporting.notebook_for, owner.reader, name, parameters)


@operation("execute")
async def extract(
    owner: Owner,
    question: str,
    columns: list[Column],
    scopes: list[str],
    max_notes: int,
    model: ModelChoice | None = None,
) -> AsyncIterator[Extracted]:
    """A row for each note, as it is filled."""
    owner.connections.resolve(model)
    paths = await owner.insights.paths(scopes)
    if len(paths) > max_notes:
        raise RequestError(f"That is {len(paths):,} notes. Narrow the scope, or raise max_notes.")
    for path in paths:
        with contextlib.suppress(NoteError):  # it has been locked or deleted meanwhile
            note = await owner.workspace.read(path)
            async with completer(
                owner.connections, "actions", path, model, cached=True
            ) as complete:
                yield await extraction.extract(note, question, columns, complete)
