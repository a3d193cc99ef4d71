"""Preferences, captures, the wiki and drafting."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from jupyter_mindlake.changes import edits
from jupyter_mindlake.changes.plan import Plan, the_user
from jupyter_mindlake.connections.choice import ModelChoice
from jupyter_mindlake.core.errors import ChangeError, RequestError
from jupyter_mindlake.index.results import MAX_HITS, Filters
from jupyter_mindlake.jobs import drafting
from jupyter_mindlake.jobs.cursor import Cursor
from jupyter_mindlake.jobs.seeding import Seeding, plan_seeding
from jupyter_mindlake.jobs.wiki_sync import SyncPass, SyncReport
from jupyter_mindlake.memory import preferences, store
from jupyter_mindlake.memory.recall import Capture
from jupyter_mindlake.memory.store import Holdings
from jupyter_mindlake.notes.git import is_in_a_repository
from jupyter_mindlake.owner.operation import operation, progress_of
from jupyter_mindlake.owner.owner import Owner

_SHOWN_CHARACTERS = 400


@dataclass(frozen=True)
class WithheldPage:
    path: str
    sources: list[str]
    """Those that are locked or gone."""


@dataclass(frozen=True)
class MemoryStatus:
    holdings: Holdings
    offers_git: bool
    wiki_is_ours: bool
    pages: int
    withheld: list[WithheldPage]
    problems: list[str]


@dataclass(frozen=True)
class Recalled:
    capture: Capture
    deed: str
    text: str


@operation("read")
async def memory_status(owner: Owner) -> MemoryStatus:
    captures, kept = owner.assistant.captures, owner.assistant.wiki
    holdings = await captures.in_store(store.holdings) if captures.file.exists() else Holdings()

    def gather() -> MemoryStatus:
        paths, reasons = kept.paths(), owner.reader.withholding.reasons
        return MemoryStatus(
            holdings,
            owner.settings.load().captures
            and not holdings.filled
            and is_in_a_repository(owner.root),
            is_ours := kept.is_ours(),
            len(paths) if is_ours else 0,
            [WithheldPage(path, sources) for path in paths if (sources := reasons(path))],
            list(filter(None, owner.remembering.problems.values())),
        )

    return await asyncio.to_thread(gather)


@operation("write")
async def preferences_file(owner: Owner) -> str:
    """Its path. It is made if it is not there."""
    if not owner.reader.stamp(preferences.FILE):
        await _apply(owner, edits.create(owner.workspace, preferences.FILE, ""))
    return preferences.FILE


@operation("write")
async def capture_now(owner: Owner) -> None:
    """With no server watching, this is what takes note of the vault as it is."""
    await owner.assistant.captures.catch_up(thorough=True)


@operation("read")
async def search_captures(
    owner: Owner,
    query: str,
    after: str | None = None,
    before: str | None = None,
    limit: Annotated[int, Field(ge=1, le=MAX_HITS)] = 20,
) -> list[Recalled]:
    filters = Filters(after=after, before=before)
    return _recalled(await owner.assistant.captures.search(query, filters, limit))


@operation("read")
async def snapshot(owner: Owner, capture: int) -> list[Recalled]:
    return _recalled(await owner.assistant.captures.snapshot(capture))


@operation("write")
async def erase_captures(owner: Owner) -> None:
    await owner.assistant.captures.erase()
    owner.announce("memory")


@operation("execute")
async def fill_from_git(owner: Owner) -> int:
    added = await owner.assistant.captures.fill_from_git()
    owner.announce("memory")
    return added


@operation("execute")
async def adopt_wiki(owner: Owner) -> None:
    """The user lets the wiki be kept in a folder that they already had."""
    await asyncio.to_thread(owner.assistant.wiki.adopt)
    owner.remembering.report("sync")


@operation("execute")
async def release_page(owner: Owner, page: str) -> None:
    """The user has reviewed a withheld page, and the assistant may read it as it now is."""
    withholding = owner.reader.withholding
    path = page if "/" in page else await asyncio.to_thread(owner.assistant.wiki.path_for, page)
    path = owner.reader.boundary.resolve(path)
    if not await asyncio.to_thread(withholding.reasons, path):
        raise RequestError(f"{path} is not a page that is withheld.")
    await _apply(owner, await owner.assistant.wiki.relist(path))
    await asyncio.to_thread(withholding.release, path)
    owner.remembering.report("sync")


@operation("execute")
async def sync_wiki(owner: Owner, model: ModelChoice | None = None) -> AsyncIterator[SyncReport]:
    """Progress, and last what was done."""
    async with _reports(owner, model, SyncPass.distil_captures) as reports:
        async for report in reports:
            yield report


@operation("read")
async def seeding(owner: Owner, folder: str = "", model: ModelChoice | None = None) -> Seeding:
    return await plan_seeding(owner.assistant, folder, model)


@operation("execute")
async def seed_wiki(
    owner: Owner, paths: list[str], model: ModelChoice | None = None
) -> AsyncIterator[SyncReport]:
    """`paths` are those that `seeding` gave, and whose size the user has accepted."""
    async with _reports(owner, model, lambda sync: sync.seed(paths)) as reports:
        async for report in reports:
            yield report


@operation("execute")
async def draft(owner: Owner, cursor: Cursor, instruction: str = "") -> AsyncIterator[str]:
    async with contextlib.aclosing(drafting.draft(owner.assistant, cursor, instruction)) as texts:
        async for text in texts:
            yield text


def _reports(
    owner: Owner, model: ModelChoice | None, run: Callable[[SyncPass], Awaitable[SyncReport]]
) -> contextlib.aclosing[AsyncGenerator[SyncReport]]:
    async def work(show: Callable[[SyncReport], None]) -> None:
        report = await run(SyncPass(owner.assistant, model, on_progress=show))
        owner.remembering.report("sync", " ".join(report.problems))
        show(report)

    return contextlib.aclosing(progress_of(work))


def _recalled(captures: list[Capture]) -> list[Recalled]:
    return [Recalled(each, each.deed, each.told(_SHOWN_CHARACTERS)) for each in captures]


async def _apply(owner: Owner, plan: Plan) -> None:
    if plan.steps and not (card := await owner.writer.submit(plan, the_user())).is_applied:
        raise ChangeError(card.reason)
