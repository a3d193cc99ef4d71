"""Finding and keeping sources for a note."""

import asyncio
import contextlib
import uuid
from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace

from jupyter_mindlake.connections import routing
from jupyter_mindlake.connections.keys import KeySource
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.masking import MASK, mask
from jupyter_mindlake.index.passages import title_of
from jupyter_mindlake.jobs import reading_list
from jupyter_mindlake.jobs.completion import completer
from jupyter_mindlake.owner.operation import operation
from jupyter_mindlake.owner.owner import Owner
from jupyter_mindlake.sources.indexes import INDEXES, WebIndex
from jupyter_mindlake.sources.kept import Source
from jupyter_mindlake.sources.searching import Access


@dataclass(frozen=True)
class IndexCard:
    id: str
    name: str
    takes_key: bool
    key_source: KeySource | None
    steps: tuple[str, ...]


@dataclass(frozen=True)
class Findings:
    searches: list[str]
    sources: list[Source] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


@operation("read")
async def web_indexes(owner: Owner) -> list[IndexCard]:
    source_of = owner.connections.keys.source_of
    return [
        IndexCard(i.id, i.name, bool(i.variable), source_of(i.url, [i.variable]), i.steps)
        for i in INDEXES.values()
    ]


@operation("execute")
async def set_index_key(owner: Owner, index: str, key: str) -> None:
    """An empty key removes it."""
    keys, url = owner.connections.keys, _index(index).url
    if key:
        await asyncio.to_thread(keys.save, url, key)
    else:
        await asyncio.to_thread(keys.remove, url)
    owner.announce("settings")


@operation("execute")
async def find_sources(owner: Owner, path: str, words: str = "") -> AsyncIterator[Findings]:
    """The searches before they are sent, and then what they found."""
    note, connections = await owner.workspace.read(path), owner.connections
    if owner.settings.policy.local_only:
        raise RequestError("The operator allows nothing to leave this computer.")
    indexes = [await _access(owner, _index(name)) for name in owner.settings.load().web_indexes]
    if not indexes:
        raise RequestError("Tick at least one index in Settings, under Finding sources.")
    chat = connections.current()
    async with contextlib.AsyncExitStack() as stack:
        complete = None
        if chat and routing.feature(connections, "sources", chat).route:
            complete = await stack.enter_async_context(completer(connections, "sources", note.path))
        searches = [words] if words else []
        if complete and not searches:
            searches = await reading_list.write_searches(note, complete)
        findings = Findings([mask(each).replace(MASK, "") for each in searches or [title_of(note)]])
        yield findings
        names = ", ".join(access.index.name for access in indexes)
        await asyncio.to_thread(
            connections.outbox.record, uuid.uuid4().hex, names, "web search", [note.path]
        )
        found, failures = await owner.web_search.search(indexes, findings.searches)
        findings = replace(
            findings, sources=[Source(f.url, f.title, f.snippet) for f in found], failures=failures
        )
        yield findings
        if complete and found and (picked := await reading_list.pick(note, found, complete)):
            yield replace(findings, sources=picked)


@operation("read")
async def kept_sources(owner: Owner, path: str) -> list[Source]:
    return await asyncio.to_thread(
        owner.assistant.kept_sources.of, await owner.workspace.read(path)
    )


@operation("write")
async def keep_sources(owner: Owner, path: str, sources: list[Source]) -> None:
    await asyncio.to_thread(
        owner.assistant.kept_sources.keep, await owner.workspace.read(path), sources
    )
    owner.announce("sources")


def _index(name: str) -> WebIndex:
    if name not in INDEXES:
        raise RequestError(f"There is no index {name!r}. Use one of: {', '.join(INDEXES)}.")
    return INDEXES[name]


async def _access(owner: Owner, index: WebIndex) -> Access:
    key = await asyncio.to_thread(owner.connections.keys.find, index.url, [index.variable])
    own_address = owner.settings.load().searxng_url.rstrip("/")
    return Access(
        index, index.url or (own_address and f"{own_address}/search"), key.secret if key else ""
    )
