"""The facts about one vault, as the rest of Mindlake sees them."""

import asyncio
from collections.abc import AsyncGenerator
from typing import get_args

from jupyter_mindlake.core.errors import LockedNoteError, MissingNoteError, RequestError
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.core.worker import Worker
from jupyter_mindlake.index.client import Index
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
    Problem,
    StaleResult,
)
from jupyter_mindlake.notes.boundary import LOCKED, is_within
from jupyter_mindlake.notes.note import Task
from jupyter_mindlake.notes.reader import Reader

_MAX_PLOTS = 200


class Insights:
    """`scope` is a folder or a note, and empty for the whole vault."""

    def __init__(self, reader: Reader, index: Index) -> None:
        self._reader = reader
        self._index = index
        self._worker = Worker(
            "insights worker",
            "jupyter_mindlake.insights.host:InsightsHost",
            reader.root,
            environment={"OPENBLAS_NUM_THREADS": "1"},  # kernels come first
        )

    async def notes(self, scope: str) -> list[NoteFacts]:
        return list(await self._worker.call("notes", await self._within(scope)))

    async def cells(self, scope: str) -> AsyncGenerator[list[CellFacts]]:
        async for cells in self._worker.stream("cells", await self._within(scope)):
            yield cells

    async def paths(self, scopes: list[str]) -> list[str]:
        """The notes in any of these scopes."""
        return list(await self._worker.call("paths", [await self._within(s) for s in scopes]))

    async def tasks(self, scope: str) -> list[Task]:
        within = await self._within(scope)
        return [task for task in await self._index.tasks() if is_within(task.place.path, within)]

    async def links(self, scope: str) -> list[Link]:
        return list(await self._worker.call("links", await self._within(scope)))

    async def lineage(self, about: str) -> list[Access]:
        """`about` may also be a table, or a file that is not there."""
        about = about.strip().removeprefix(self._reader.boundary.prefix)
        about = about.removeprefix("./").rstrip("/")
        return list(await self._worker.call("lineage", "" if about == "." else about))

    async def stale(self, scope: str) -> list[StaleResult]:
        return list(await self._worker.call("stale", await self._within(scope)))

    async def metrics(self, scope: str, name: str) -> list[Metric]:
        return list(await self._worker.call("metrics", await self._within(scope), name))

    async def health(self, scope: str) -> list[Concern]:
        within = await self._within(scope)
        found, families = await asyncio.gather(
            self._worker.call("health", within), self._index.duplicates()
        )
        found += [
            Concern(Place(copy.path), "copy", copy.difference, family.original)
            for family in families
            for copy in family.copies
            if is_within(copy.path, within)
        ]
        return sorted(found, key=lambda concern: get_args(Problem).index(concern.problem))

    async def timeline(self, scope: str, after: str, before: str) -> list[Activity]:
        return list(await self._worker.call("timeline", await self._within(scope), after, before))

    async def plots(self, scope: str, limit: int, among: list[str] | None) -> list[Plot]:
        if not 1 <= limit <= _MAX_PLOTS:
            raise RequestError(f"Ask for between 1 and {_MAX_PLOTS} plots.")
        return list(await self._worker.call("plots", await self._within(scope), limit, among))

    async def atlas(self, scope: str) -> Atlas:
        within = await self._within(scope)
        meanings = await self._index.note_vectors(await self._worker.call("to_map", within))
        atlas: Atlas = await self._worker.call("atlas", within, meanings)
        return atlas

    def close(self) -> None:
        self._worker.stop()

    async def _within(self, scope: str) -> str:
        def check() -> str:
            path = self._reader.boundary.resolve(scope)
            if not self._reader.stamp(path):
                raise MissingNoteError(scope, "there is no such note or folder")
            if self._reader.is_locked(path):
                raise LockedNoteError(scope, LOCKED)
            return path

        return await asyncio.to_thread(check)
