"""A pass that distils new captures, or the vault's notes, into the wiki.

What the model says of a note is stored before any page is touched, and a page only ever gains the
lines that it lacks. So a pass can stop anywhere, and the next one doubles no entry.
"""

import asyncio
import contextlib
import dataclasses
import datetime
import time
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from filelock import AsyncFileLock

from jupyter_mindlake.assistant.assistant import Assistant
from jupyter_mindlake.changes.plan import Author
from jupyter_mindlake.connections.choice import ModelChoice
from jupyter_mindlake.core.errors import (
    ChangeError,
    MindlakeError,
    ModelError,
    NoteError,
    RequestError,
)
from jupyter_mindlake.core.folders import make_private
from jupyter_mindlake.index.passages import title_of
from jupyter_mindlake.jobs import distilling
from jupyter_mindlake.jobs.completion import completer
from jupyter_mindlake.jobs.statements import new_entries, statements_in
from jupyter_mindlake.memory import backlog, pages
from jupyter_mindlake.memory.backlog import Fact
from jupyter_mindlake.memory.live_locks import locks_now
from jupyter_mindlake.memory.recall import Capture
from jupyter_mindlake.memory.wiki import NOT_OURS, Rewrite
from jupyter_mindlake.notes.locks import locks_in, new_locks
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.wiki import SCHEMA

_NOTES_BETWEEN_WRITES = 20
_FAILURES_THAT_END_A_PASS = 3


@dataclass
class SyncReport:
    done: int = 0
    total: int = 0
    """The notes to read. One that changed on several days counts for each."""
    entries: int = 0
    pages: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Why entries are still waiting for their page."""


@dataclass
class SyncPass:
    assistant: Assistant
    model: ModelChoice | None = None
    unattended: bool = False
    on_progress: Callable[[SyncReport], None] = lambda _: None

    def __post_init__(self) -> None:
        self._captures, self._wiki = self.assistant.captures, self.assistant.wiki
        self._workspace = self.assistant.writer.workspace
        self._author = Author("wiki sync", uuid.uuid4().hex, "autonomous")
        self._report = SyncReport()

    async def distil_captures(self) -> SyncReport:
        if not self.assistant.settings.load().wiki_sync:
            raise RequestError(
                "The wiki's sync is off. Switch it on under Memory in Settings, "
                "or run `mindlake wiki on`."
            )
        await self._captures.catch_up(thorough=True)
        async with self._alone():
            batches = await self._captures.in_store(backlog.undistilled)
            return await self._run([partial(self._read_captures, batch) for batch in batches])

    async def seed(self, paths: list[str]) -> SyncReport:
        async with self._alone():
            return await self._run([partial(self._read_note, path) for path in paths])

    def _alone(self) -> AsyncFileLock:
        return AsyncFileLock(make_private(self._captures.file.parent) / "sync.lock")

    async def _run(self, readings: list[Callable[[], Awaitable[None]]]) -> SyncReport:
        if self.assistant.settings.load().autonomy == "read-only":
            raise RequestError("The wiki is not written while autonomy is read-only.")
        if not await asyncio.to_thread(self._wiki.is_ours):
            raise RequestError(NOT_OURS)
        self._report.total = len(readings)
        try:
            await self._read_all(readings)
        except MindlakeError:  # such as the daily limit: what was paid for need not wait
            await self._write_all()
            raise
        await self._write_all()
        return self._report

    async def _read_all(self, readings: list[Callable[[], Awaitable[None]]]) -> None:
        """A note that the model always fails on must not hold up the others for good."""
        failure, in_a_row = None, 0
        for read in readings:
            self.on_progress(dataclasses.replace(self._report))
            try:
                with contextlib.suppress(NoteError, ChangeError):  # locked, so it has to wait
                    await read()
                in_a_row = 0
            except ModelError as error:
                failure, in_a_row = error, in_a_row + 1
                if in_a_row == _FAILURES_THAT_END_A_PASS:
                    break
            self._report.done += 1
            if self._report.done % _NOTES_BETWEEN_WRITES == 0:
                await self._write_all()
        if failure:
            raise failure

    async def _read_captures(self, batch: list[Capture]) -> None:
        note, last = await self._workspace.read(batch[0].place.path), batch[-1]
        if not new_locks(locks_in(note), last.locks):
            text = await asyncio.to_thread(distilling.text_of_captures, batch, note)
            day = datetime.date.fromtimestamp(last.place.time or 0)
            facts = await self._distil(note, text, day)
            await self._captures.in_store(partial(backlog.keep, facts=facts, captures=batch))

    async def _read_note(self, path: str) -> None:
        note, stamp = await self._workspace.read(path), self._workspace.reader.stamp(path)
        day = note.date or datetime.date.fromtimestamp(max(stamp[0] / 1e9 if stamp else 0, 0))
        text = await asyncio.to_thread(distilling.text_to_seed, note)
        facts = await self._distil(note, text, day)
        await self._captures.in_store(partial(backlog.keep, facts=facts, seed=path))

    async def _distil(self, note: Note, text: str, day: datetime.date) -> list[Fact]:
        if not text.strip():
            return []
        subject, locks, facts = title_of(note), locks_in(note), list[Fact]()
        known = await self._known(note, f"{subject} {text}")
        sent = [note.path, SCHEMA] if known.conventions else [note.path]
        async with completer(
            self.assistant.connections, "wiki", sent, self.model, unattended=self.unattended
        ) as complete:
            prompts = distilling.prompts_for(subject, text, known, complete)
            for prompt in await asyncio.to_thread(list, prompts):
                if new_locks((await locks_now(self._workspace, [note.path]))[note.path], locks):
                    raise NoteError(note.path, "it has been locked meanwhile")
                reply = await complete(prompt)
                found = statements_in(reply, prompt, subject, small=complete.is_small)
                facts += [
                    Fact(each.title, each.type, each.text, note.path, locks, day, time.time())
                    for each in await asyncio.to_thread(list, found)
                ]
        return facts

    async def _known(self, note: Note, text: str) -> distilling.Known:
        titles = list(map(pages.title_of, await asyncio.to_thread(self._wiki.named_in, text)))
        titles += [page[0].title for page in await self._writable()]
        facts = await self._captures.in_store(partial(backlog.latest_from, source=note.path))
        return distilling.Known(
            await asyncio.to_thread(self._wiki.conventions),
            list(dict.fromkeys(titles)),
            [fact.text for fact in facts if not new_locks(locks_in(note), fact.locks)],
        )

    async def _writable(self) -> list[list[Fact]]:
        """The stored facts, by page, less those whose source has been locked since."""
        by_page = await self._captures.in_store(backlog.unwritten)
        now = await locks_now(self._workspace, {f.source for page in by_page for f in page})
        kept = ([f for f in page if not new_locks(now[f.source], f.locks)] for page in by_page)
        return list(filter(None, kept))

    async def _write_all(self) -> None:
        self._report.problems = []
        for facts in await self._writable():
            try:
                await self._write(facts)
            except (NoteError, ChangeError) as error:
                self._report.problems.append(str(error))
            else:
                await self._captures.in_store(partial(backlog.mark_written, facts=facts))

    async def _write(self, facts: list[Fact]) -> None:
        path, added = await asyncio.to_thread(self._wiki.path_for, facts[0].title), list[str]()

        def change(text: str) -> str:
            added.extend(new_entries(path, text, facts))
            return pages.with_lines(text, added)

        kind = None if self._workspace.reader.stamp(path) else facts[0].type
        sources = {fact.source: fact.locks for fact in facts if fact.source != path}
        rewrite = Rewrite(path, change, sources, kind, time=facts[-1].time, mechanical=True)
        if (plan := await self._wiki.rewrite(rewrite)).steps:
            card = await self.assistant.writer.submit(plan, self._author)
            if not card.is_applied:
                raise ChangeError(f"{path}: {card.reason}")
        self._report.entries += len(added)
        if added and path not in self._report.pages:
            self._report.pages.append(path)
