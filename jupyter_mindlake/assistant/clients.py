"""MCP clients, which use the tools without a chat."""

import asyncio
import dataclasses
import time
import uuid
from dataclasses import dataclass, field
from typing import Any

from jupyter_mindlake.assistant.assistant import Assistant
from jupyter_mindlake.assistant.desk import Desk
from jupyter_mindlake.assistant.scope import Scope
from jupyter_mindlake.assistant.tools.toolbox import Toolbox
from jupyter_mindlake.changes.plan import Author, Decision
from jupyter_mindlake.connections.model import Result
from jupyter_mindlake.core.events import Card
from jupyter_mindlake.core.steps import Steps

_TURN_SECONDS = 120
"""A client's calls count as one turn, for the loss check and undo, until it pauses this long."""


@dataclass
class Clients:
    assistant: Assistant
    _desks: dict[str, tuple[Desk, float]] = field(default_factory=dict)

    def toolbox(self, client: str, allow_changes: bool) -> Toolbox:
        assistant, now = self.assistant, time.monotonic()
        self._desks = {
            name: kept for name, kept in self._desks.items() if now - kept[1] < _TURN_SECONDS
        }
        settings = assistant.settings
        autonomy = (
            settings.load().autonomy
            if settings.permits("mcp_changes", asked=allow_changes)
            else "read-only"
        )
        desk = assistant.desk(
            Scope(), Author("MCP client", uuid.uuid4().hex, autonomy, self._approver)
        )
        if client in self._desks:
            earlier = self._desks[client][0]
            desk.author, desk.seen = (
                dataclasses.replace(earlier.author, autonomy=autonomy),
                earlier.seen,
            )
        self._desks[client] = desk, now
        return Toolbox(desk, Steps())

    async def call(
        self, client: str, allow_changes: bool, name: str, arguments: dict[str, Any]
    ) -> Result:
        toolbox, outbox = self.toolbox(client, allow_changes), self.assistant.connections.outbox
        if self.assistant.settings.policy.local_only:
            return Result("The operator allows only models that run on this computer.", failed=True)
        result = await toolbox.call(name, arguments)
        desk = toolbox.desk
        await asyncio.to_thread(
            outbox.record, desk.author.turn, "MCP client", "tools", list(desk.seen)
        )
        return result.masked()

    async def _approver(self, card: Card) -> Decision | None:
        return (
            await self.assistant.approvals.wait_for(card) if self.assistant.is_watched() else None
        )
