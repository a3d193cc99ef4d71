"""A conversation, and the turns that it is made of."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from jupyter_mindlake.assistant.context import Attachment
from jupyter_mindlake.assistant.scope import Scope
from jupyter_mindlake.connections.model import Message
from jupyter_mindlake.core.events import Answer, DoneEvent, ErrorEvent, Event, TextEvent
from jupyter_mindlake.notes.imprints import Imprint
from jupyter_mindlake.notes.locks import Locks


@dataclass
class Turn:
    question: str
    events: list[Event] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    """All that the model saw and said, if the turn ran to its end."""
    seen: dict[str, Locks] = field(default_factory=dict)
    """See `Desk.seen`."""
    imprints: dict[str, Imprint] = field(default_factory=dict)
    """Of the notes in `seen`, to notice when another takes the name of one."""
    attachments: list[Attachment] = field(default_factory=list)
    running: asyncio.Task[None] | None = None
    saving: asyncio.Task[None] | None = None
    _arrival: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def has_ended(self) -> bool:
        return bool(self.events) and isinstance(self.events[-1], DoneEvent | ErrorEvent)

    @property
    def answer(self) -> Answer | None:
        last = self.events[-1] if self.events else None
        return last.answer if isinstance(last, DoneEvent) else None

    @property
    def text(self) -> str:
        return "".join(event.text for event in self.events if isinstance(event, TextEvent))

    def emit(self, event: Event) -> None:
        if not self.has_ended:
            self.events.append(event)
            self._arrival.set()
            self._arrival = asyncio.Event()

    async def stop(self) -> None:
        """What has arrived so far is kept."""
        await asyncio.sleep(0)  # a task cancelled before it has begun would never report its end
        if self.running:
            self.running.cancel()
        await self.wait_until_saved()

    async def wait_until_saved(self) -> None:
        if tasks := [task for task in (self.running, self.saving) if task]:
            await asyncio.wait(tasks)

    def begin_paragraph(self, text: str) -> None:
        self.emit(TextEvent(f"\n\n{text}" if self.text else text))

    async def follow(self, start: int = 0) -> AsyncIterator[Event]:
        """The events so far and those to come. Any number of listeners may come and go."""
        while start < len(self.events) or not self.has_ended:
            if start < len(self.events):
                yield self.events[start]
                start += 1
            else:
                await self._arrival.wait()


@dataclass(frozen=True)
class AgentSession:
    agent: str
    id: str
    turns: int
    """How many of the chat's turns it knows."""


@dataclass
class Chat:
    id: str
    scope: Scope
    turns: list[Turn] = field(default_factory=list)
    next_source: int = 1
    temporary: bool = False
    stayed_here: bool = False
    """Its last turn ran on this computer."""
    file: str = ""
    saved: str = ""
    """The text that its file was last known to hold."""
    agent_session: AgentSession | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self.turns) and not self.turns[-1].has_ended
