"""The vault's owner inside a Jupyter server, with the tabs that are connected to it."""

import asyncio
import contextlib
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from jupyter_mindlake.core.errors import MindlakeError, RequestError
from jupyter_mindlake.core.policy import Policy
from jupyter_mindlake.index.results import IndexStatus
from jupyter_mindlake.owner.operations import OPERATIONS
from jupyter_mindlake.owner.owner import Owner, Topic
from jupyter_mindlake.server.messages import Changed, IndexReport, ToTab, Welcome
from jupyter_mindlake.server.tabs import Tab, Tabs

if TYPE_CHECKING:
    from jupyter_mindlake.mcp.http import HttpEndpoint

_LONGEST_PAUSE_SECONDS = 60


class Service:
    operations = OPERATIONS

    def __init__(self, jupyter_root: Path, vault: Path, policy: Policy) -> None:
        if not vault.is_relative_to(jupyter_root):
            raise RequestError(f"The vault {vault} must be inside Jupyter's root, {jupyter_root}.")
        self._prefix = "".join(f"{name}/" for name in vault.relative_to(jupyter_root).parts)
        self._tabs = Tabs()
        self.owner = Owner(vault, policy, self._tabs)
        self._mcp: HttpEndpoint | None = None
        self._status = IndexStatus()
        self._documents_changed = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []

    def connect(self, write: Callable[[object], None]) -> Tab:
        tab = Tab(write, self.owner.root, self._documents_changed.set)
        self._tabs.connected.append(tab)
        self.owner.listeners.add(self._announce)
        tab.send(Welcome(self._prefix))
        tab.send(IndexReport(self._status))
        self._tasks = self._tasks or [
            asyncio.create_task(self._report_index()),
            asyncio.create_task(self._update_journal()),
        ]
        return tab

    def disconnect(self, tab: Tab) -> None:
        self._tabs.connected.remove(tab)
        tab.hang_up()
        self._documents_changed.set()
        if not self._tabs.connected:
            self.owner.listeners.discard(self._announce)

    async def mcp(self) -> HttpEndpoint | None:
        """None unless the user has switched it on."""
        if not self.owner.settings.load().mcp_http:
            return None
        module = await asyncio.to_thread(importlib.import_module, "jupyter_mindlake.mcp.http")
        self._mcp = self._mcp or module.HttpEndpoint(self.owner)
        return self._mcp

    async def close(self) -> None:
        if self._mcp:
            self._mcp.close()
        for task in self._tasks:
            task.cancel()
        await self.owner.close()

    def _announce(self, topic: Topic) -> None:
        self._broadcast(Changed(topic))

    def _broadcast(self, message: ToTab) -> None:
        for tab in self._tabs.connected:
            tab.send(message)

    def _report(self, status: IndexStatus) -> None:
        self._status = status
        self._broadcast(IndexReport(status))

    async def _update_journal(self) -> None:
        """Saving, reloading or closing a document decides the outcome of its unsaved edits."""
        while True:
            await self._documents_changed.wait()
            self._documents_changed.clear()
            with contextlib.suppress(MindlakeError, OSError):  # the Activity view reports it
                await self.owner.writer.refresh_journal()

    async def _report_index(self) -> None:
        """Asking for its status is also what starts the index worker, and restarts it."""
        pause = 1
        while True:
            try:
                async for status in self.owner.index.statuses():
                    self._report(status)
                    pause = 1 if status.activity == "idle" else pause
            except MindlakeError as error:
                self._report(IndexStatus(activity="idle", problem=str(error)))
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
