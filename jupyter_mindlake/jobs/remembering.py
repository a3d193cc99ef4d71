"""Taking captures and syncing the wiki while a server runs."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from jupyter_mindlake.assistant.assistant import Assistant
from jupyter_mindlake.core.errors import MindlakeError
from jupyter_mindlake.jobs.wiki_sync import SyncPass
from jupyter_mindlake.memory import store

SECONDS_BETWEEN_SYNCS = 30 * 60

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_BETWEEN_CHECKS = 30


@dataclass
class Remembering:
    assistant: Assistant
    on_change: Callable[[], None]
    problems: dict[str, str] = field(default_factory=dict)
    """Why the capturing or the syncing last failed."""

    async def run(self) -> None:
        """Runs until it is cancelled. It is started afresh when the settings change."""
        self.problems.clear()
        is_capturing = self.assistant.settings.load().captures
        pause = _SECONDS_BETWEEN_LOOKS if is_capturing else _SECONDS_BETWEEN_CHECKS
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._repeat("captures", self._capture, pause))
            tasks.create_task(self._repeat("sync", self._sync_if_due, _SECONDS_BETWEEN_CHECKS))

    async def _repeat(self, name: str, work: Callable[[], Awaitable[None]], pause: float) -> None:
        while True:
            try:
                await work()
            except (MindlakeError, OSError) as error:
                self.report(name, str(error))
                await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
            await asyncio.sleep(pause)

    def report(self, name: str, problem: str = "") -> None:
        self.problems[name] = problem
        self.on_change()

    async def _capture(self) -> None:
        if await self.assistant.captures.catch_up() or self.problems.get("captures"):
            self.report("captures")

    async def _sync_if_due(self) -> None:
        """The time is stored, so that restarts neither bring a pass forward nor put it off."""
        assistant, now = self.assistant, time.time()
        if not (assistant.settings.load().wiki_sync and assistant.connections.current()):
            return
        last = await assistant.captures.in_store(partial(store.get_time, name="synced"))
        if last is None or not 0 <= now - last < SECONDS_BETWEEN_SYNCS:
            await assistant.captures.in_store(partial(store.set_time, name="synced", time=now))
            report = await SyncPass(assistant, unattended=True).distil_captures()
            self.report("sync", " ".join(report.problems))
