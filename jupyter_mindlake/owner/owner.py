"""The parts of Mindlake, put together for one vault."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from jupyter_mindlake.assistant.assistant import Assistant
from jupyter_mindlake.assistant.clients import Clients
from jupyter_mindlake.changes.approvals import Approvals
from jupyter_mindlake.changes.plan import OpenDocuments
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.changes.writer import Writer
from jupyter_mindlake.connections.connections import Connections
from jupyter_mindlake.core.folders import state_folder
from jupyter_mindlake.core.policy import Policy
from jupyter_mindlake.core.settings import SettingsStore
from jupyter_mindlake.index.client import Index
from jupyter_mindlake.insights.insights import Insights
from jupyter_mindlake.jobs.actions.facts import Facts
from jupyter_mindlake.jobs.background import Background
from jupyter_mindlake.jobs.remembering import Remembering
from jupyter_mindlake.notes.reader import Reader
from jupyter_mindlake.sources.searching import WebSearch

Topic = Literal["settings", "approvals", "journal", "models", "chats", "sources", "memory", "jobs"]
"""Something that has changed, and that a sidebar should ask for again."""


class Owner:
    def __init__(self, root: Path, policy: Policy, documents: OpenDocuments | None = None) -> None:
        self.listeners: set[Callable[[Topic], None]] = set()
        self.reader = Reader(root)
        self.root = self.reader.root
        state = state_folder(self.root)
        self.settings = SettingsStore(policy)
        self.index = Index(self.root, self.settings)
        self.insights = Insights(self.reader, self.index)
        self.workspace = Workspace(self.reader, documents)
        self.writer = Writer(self.workspace, state, lambda: self.announce("journal"))
        self.approvals = Approvals(lambda: self.announce("approvals"))
        self.connections = Connections(self.settings, state, lambda: self.announce("models"))
        self.assistant = Assistant(
            self.index,
            self.insights,
            self.writer,
            self.approvals,
            self.connections,
            is_watched=lambda: bool(self.listeners),
            on_saved=lambda: self.announce("chats"),
        )
        self.web_search = WebSearch()
        self.clients = Clients(self.assistant)
        self.remembering = Remembering(self.assistant, lambda: self.announce("memory"))
        self.facts = Facts(state)
        self.writer.on_moves = self.facts.follow
        self.background = Background(
            self.assistant, self.facts, state, lambda: self.announce("jobs")
        )
        self._routines: list[asyncio.Task[None]] = []

    def start_routines(self) -> None:
        """The work that nobody asks for. Only a server lives long enough to do it."""
        if not self._routines:
            self._routines = [
                asyncio.create_task(each.run()) for each in (self.remembering, self.background)
            ]

    async def restart_routines(self) -> None:
        """So that what has been switched off stops at once."""
        if self._routines:
            await self._stop_routines()
            self.start_routines()

    async def _stop_routines(self) -> None:
        routines, self._routines = self._routines, []
        for routine in routines:
            routine.cancel()
        await asyncio.gather(*routines, return_exceptions=True)

    def announce(self, topic: Topic) -> None:
        for listener in list(self.listeners):
            listener(topic)

    async def close(self) -> None:
        await self._stop_routines()
        await self.assistant.close()
        self.insights.close()
        self.index.close()
        await self.connections.library.close()
