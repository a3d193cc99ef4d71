"""Asking, following and stopping, and the saved chats."""

import asyncio
import base64
from collections.abc import AsyncIterator
from dataclasses import dataclass

from jupyter_mindlake.assistant.archive import DeletedChat
from jupyter_mindlake.assistant.chat_format import ChatSummary
from jupyter_mindlake.assistant.context import Attachment
from jupyter_mindlake.assistant.question import Question
from jupyter_mindlake.assistant.scope import Scope
from jupyter_mindlake.connections.local.listening import speech_worker
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.events import Event
from jupyter_mindlake.owner.operation import operation
from jupyter_mindlake.owner.owner import Owner

_DICTATION_CHARACTERS = 13_000_000  # five minutes


@dataclass(frozen=True)
class Exchange:
    question: str
    events: list[Event]
    attachments: list[Attachment]


@dataclass(frozen=True)
class Transcript:
    scope: Scope
    temporary: bool
    exchanges: list[Exchange]


@operation("execute")
async def ask(owner: Owner, question: Question) -> AsyncIterator[Event]:
    """A turn that stops if its caller goes away."""
    turn = await owner.assistant.start(question, wait=True)
    try:
        async for event in turn.follow():
            if event.type in ("done", "error"):
                await turn.wait_until_saved()  # the caller may exit on seeing this
            yield event
    finally:
        await turn.stop()


@operation("execute")
async def send(owner: Owner, question: Question) -> None:
    """A turn that goes on through a page reload. Its events come from `follow`."""
    await owner.assistant.start(question)


@operation("read")
async def follow(owner: Owner, chat: str, start: int = 0) -> AsyncIterator[Event]:
    """The events of a chat's last turn."""
    if found := await owner.assistant.find(chat):
        async for event in found.turns[-1].follow(start):
            yield event


@operation("execute")
async def stop(owner: Owner, chat: str) -> None:
    if found := owner.assistant.chats.get(chat):
        await found.turns[-1].stop()


@operation("read")
async def transcript(owner: Owner, chat: str) -> Transcript | None:
    found = await owner.assistant.find(chat)
    if found is None:
        return None
    return Transcript(
        found.scope,
        found.temporary,
        [Exchange(t.question, t.events, t.attachments) for t in found.turns],
    )


@operation("read")
async def chats(owner: Owner, containing: str = "") -> list[ChatSummary]:
    return await asyncio.to_thread(owner.assistant.archive.summaries, containing)


@operation("write")
async def delete_chats(owner: Owner, ids: list[str]) -> str:
    """Returns what `recover_chats` takes."""
    for chat_id in ids:
        if chat := owner.assistant.chats.pop(chat_id, None):
            await chat.turns[-1].stop()
    batch = await asyncio.to_thread(owner.assistant.archive.delete, ids)
    owner.announce("chats")
    return batch


@operation("read")
async def list_deleted_chats(owner: Owner) -> list[DeletedChat]:
    return await asyncio.to_thread(owner.assistant.archive.list_deleted)


@operation("write")
async def recover_chats(owner: Owner, batch: str, file_name: str | None = None) -> None:
    await asyncio.to_thread(owner.assistant.archive.files.recover, batch, file_name)
    owner.announce("chats")


@operation("execute")
async def dictate(owner: Owner, audio: str) -> str:
    """`audio` is sixteen-bit samples, 16,000 a second, in base64."""
    settings = owner.settings.load()
    if not settings.dictation:
        raise RequestError("Dictation is off. Switch it on in Settings.")
    if len(audio) > _DICTATION_CHARACTERS:
        raise RequestError("Dictate up to five minutes at a time.")
    with speech_worker(settings.speech_model) as worker:
        return str(await worker.call("transcribe", base64.b64decode(audio)))
