"""Searching and indexing."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from jupyter_mindlake.index.results import NO_FILTERS, Filters, Hit, IndexStatus
from jupyter_mindlake.owner.operation import operation
from jupyter_mindlake.owner.owner import Owner


@operation("read")
async def search(
    owner: Owner,
    query: str,
    filters: Filters = NO_FILTERS,
    limit: int = 10,
    unfinished: bool = False,
) -> list[Hit]:
    return await owner.index.search(query, filters, limit, unfinished=unfinished)


@operation("read")
async def related(
    owner: Owner, path: str, filters: Filters = NO_FILTERS, limit: int = 10
) -> list[Hit]:
    return await owner.index.related(path, filters, limit)


@operation("write")
async def index(
    owner: Owner, meaning: bool = False, rebuild: bool = False
) -> AsyncIterator[IndexStatus]:
    """Progress, and last the status when all is indexed."""
    if meaning:
        await asyncio.to_thread(owner.settings.update, {"meaning": True})
        owner.announce("settings")
    finished = asyncio.ensure_future(owner.index.complete(rebuild=rebuild))
    try:
        async with contextlib.aclosing(owner.index.statuses()) as statuses:
            while not finished.done():
                status = asyncio.ensure_future(anext(statuses))
                try:
                    await asyncio.wait([finished, status], return_when=asyncio.FIRST_COMPLETED)
                finally:
                    status.cancel()
                    await asyncio.wait([status])
                if status.cancelled() or status.exception():
                    break
                yield status.result()
        yield await finished
    finally:
        finished.cancel()
