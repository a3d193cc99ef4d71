"""The browser tabs, as the holders of open documents."""

import asyncio
import contextlib
import dataclasses
import itertools
import json
import os
from collections.abc import Callable
from pathlib import Path

from jupyter_mindlake.changes.content import Content, align
from jupyter_mindlake.changes.plan import CellRun, StaleDocumentError, TabClosedError
from jupyter_mindlake.changes.trust import find_trusted_outputs, sign_outputs
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.core.wire import from_json, to_json
from jupyter_mindlake.notes.boundary import is_within
from jupyter_mindlake.server.messages import (
    Cancellation,
    CellTarget,
    Command,
    FromTab,
    HeldDocument,
    Holding,
    Reply,
    Request,
    Response,
    ToTab,
)

_ANSWER_SECONDS = 30


class Tab:
    def __init__(
        self, write: Callable[[object], None], root: Path, on_documents: Callable[[], None]
    ) -> None:
        self.documents: dict[str, HeldDocument] = {}
        """By the real path in the vault. The tab may have opened it through a link."""
        self._write = write
        self._root = root
        self._on_documents = on_documents
        self._ids = itertools.count()
        self._pending: dict[int, asyncio.Future[Response]] = {}

    def send(self, message: ToTab) -> None:
        self._write(to_json(message))

    def receive(self, raw: object) -> None:
        message: FromTab = from_json(FromTab, raw)
        if isinstance(message, Holding):
            real = {Path(os.path.realpath(self._root / d.path)): d for d in message.documents}
            self.documents = {
                file.relative_to(self._root).as_posix(): document
                for file, document in real.items()
                if file.is_relative_to(self._root)
            }
            self._on_documents()
        elif (waiting := self._pending.get(message.id)) and not waiting.done():
            waiting.set_result(message)

    def hang_up(self) -> None:
        for waiting in self._pending.values():
            if not waiting.done():
                waiting.set_exception(TabClosedError("The browser tab that held it has closed."))

    async def ask(self, command: Command) -> Reply:
        """A tab that does not answer is a failure: writing the file instead could lose typing."""
        number = next(self._ids)
        self._pending[number] = asyncio.get_running_loop().create_future()
        held = self.documents.get(command.path)
        self.send(
            Request(number, dataclasses.replace(command, path=held.path) if held else command)
        )
        try:
            async with asyncio.timeout(None if command.verb == "run" else _ANSWER_SECONDS):
                response = await self._pending[number]
        except TimeoutError:
            response = Response(number, error="its browser tab does not answer, or shows a dialog")
        finally:
            if self._pending.pop(number).cancelled():
                self.send(Cancellation(number))
        if response.error:
            raise ChangeError(f"{command.path}: {response.error}.")
        return response.reply


class Tabs:
    """Implements `OpenDocuments`."""

    def __init__(self) -> None:
        self.connected: list[Tab] = []

    def is_open(self, path: str) -> bool:
        return any(path in tab.documents for tab in self.connected)

    async def unsaved(self, path: str) -> bytes | None:
        if not self.is_open(path):
            return None
        tab, held = await self._find_holder(path)
        if held.notebook and not Content(path, b"").is_notebook:
            return None  # a script open as a notebook: only jupytext knows it as text
        content = (await tab.ask(Command("read", path))).content
        return None if content is None else content.encode(errors="replace")

    async def has_unsaved_work(self, path: str) -> bool:
        return bool(await self._list_unsaved_holders(path))

    async def require_editable(self, path: str) -> None:
        await self._find_editor(path)

    async def edit(self, before: Content, after: Content) -> bool:
        path = before.path
        tab, held = await self._find_editor(path)
        if held.notebook:
            command = await asyncio.to_thread(_build_notebook_edit, before, after)
        else:
            command = Command("edit", path, [before.sources[0]], after.sources[0])
        reply = await tab.ask(command)
        if reply.content is not None:
            raise StaleDocumentError(path, reply.content.encode(errors="replace"))
        trusted = {before.outputs[index] for index in reply.trusted_cells}
        if removed := trusted.difference(after.outputs, [""]):
            await asyncio.to_thread(sign_outputs, removed)
        return reply.has_unsaved_work and not held.shared

    async def save(self, path: str) -> None:
        tab, held = await self._find_holder(path)
        await tab.ask(Command("save", path))
        for other in [] if held.shared else self._list_holders(path):
            if other is not tab:
                with contextlib.suppress(ChangeError):  # that tab keeps its text
                    await other.ask(Command("reload", path))

    async def move(self, path: str, destination: str) -> bool:
        holders = self._list_holders(path)
        if not holders:
            return False
        renaming = [*await self._list_unsaved_holders(path), *holders][0]
        # Only the tab that renames a document follows it. Others would save it in its old place.
        for other in holders:
            if other is not renaming:
                await other.ask(Command("close", path))
        await renaming.ask(Command("move", path, text=destination))
        return True

    async def close(self, path: str) -> None:
        for tab in self._list_holders(path):
            await tab.ask(Command("close", path))

    async def run_cell(self, path: str, index: int, source: str) -> CellRun:
        tab, _ = await self._find_holder(path)
        reply = await tab.ask(Command("run", path, [source], cell=index))
        assert reply.run
        return reply.run

    async def _find_editor(self, path: str) -> tuple[Tab, HeldDocument]:
        tab, held = await self._find_holder(path, is_exclusive=True)
        if held.notebook != Content(path, b"").is_notebook:
            raise ChangeError(
                f"{path} is open in an editor that is not its usual one. Close it first."
            )
        return tab, held

    async def _find_holder(
        self, path: str, *, is_exclusive: bool = False
    ) -> tuple[Tab, HeldDocument]:
        """Return the tab with unsaved work, if any. `is_exclusive` refuses if several have some."""
        holders = {tab: tab.documents[path] for tab in self.connected if path in tab.documents}
        if not holders:
            raise ChangeError(f"{path} is no longer open.")
        first = next(iter(holders))
        if len(holders) == 1 or holders[first].shared:
            return first, holders[first]
        unsaved = await self._list_unsaved_holders(path)
        if is_exclusive and len(unsaved) > 1:
            raise ChangeError(
                f"{path} has unsaved changes in several browser tabs. Save one first."
            )
        tab = next((each for each in unsaved if each in holders), first)
        return tab, holders[tab]

    async def _list_unsaved_holders(self, path: str) -> list[Tab]:
        holders = self._list_holders(path)
        replies = await asyncio.gather(*(tab.ask(Command("inspect", path)) for tab in holders))
        return [tab for tab, reply in zip(holders, replies, strict=True) if reply.has_unsaved_work]

    def _list_holders(self, path: str) -> list[Tab]:
        """Return the tabs that hold anything at or under `path`."""
        return [tab for tab in self.connected if any(is_within(p, path) for p in tab.documents)]


def _build_notebook_edit(before: Content, after: Content) -> Command:
    """Only the cells that change are expected to be as in `before`, so typing elsewhere is safe."""
    origins = [
        origin if origin is not None and before.outputs[origin] == outputs else None
        for origin, outputs in zip(align(before, after), after.outputs, strict=True)
    ]
    added = {out for origin, out in zip(origins, after.outputs, strict=True) if origin is None}
    trusted = {""} | (find_trusted_outputs(after, added - {""}) if added - {""} else set())
    expected: list[str | None] = list(before.sources)
    targets = []
    for index, origin in enumerate(origins):
        if origin is None:
            cell = after.cells[index]
            if cell.get("cell_type") == "code":
                marks = {"trusted": after.outputs[index] in trusted}
                cell = cell | {"metadata": (cell.get("metadata") or {}) | marks}
            targets.append(CellTarget(None, cell=json.dumps(cell)))
        elif after.sources[index] == before.sources[origin]:
            expected[origin] = None
            targets.append(CellTarget(origin))
        else:
            targets.append(CellTarget(origin, after.sources[index]))
    return Command("edit", before.path, expected, cells=targets)
