"""Cards that wait for a person. They belong to the vault's owner, so they outlast a page reload."""

import asyncio
from collections.abc import Callable

from jupyter_mindlake.changes.plan import Decision
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.events import Card


class Approvals:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._waiting: dict[str, tuple[Card, asyncio.Future[Decision]]] = {}
        self._on_change = on_change

    def waiting(self) -> list[Card]:
        return [card for card, _ in self._waiting.values()]

    async def wait_for(self, card: Card) -> Decision:
        answer = asyncio.get_running_loop().create_future()
        self._waiting[card.id] = card, answer
        self._on_change()
        try:
            decision: Decision = await answer
            return decision
        finally:
            del self._waiting[card.id]
            self._on_change()

    def update(self, card: Card) -> None:
        """Show a waiting card with other lines ticked."""
        if card.id in self._waiting:
            self._waiting[card.id] = card, self._waiting[card.id][1]
            self._on_change()

    def decide(self, card: str, decision: Decision) -> None:
        if card not in self._waiting or self._waiting[card][1].done():
            raise RequestError("That change is no longer waiting for an answer.")
        self._waiting[card][1].set_result(decision)
