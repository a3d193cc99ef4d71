"""Which of a chat's past the model is shown: what is not locked by now, and what fits."""

import asyncio
import dataclasses

from jupyter_mindlake.assistant.chat import Turn
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.connections.model import Message, Prompt
from jupyter_mindlake.core.errors import ChangeError, LockedNoteError, ModelError, NoteError
from jupyter_mindlake.memory.live_locks import read_for_a_model
from jupyter_mindlake.notes.locks import SHUT, Locks, locks_in, new_locks

_BYTES_PER_TOKEN = 3
"""On the safe side, for code and for other scripts."""
_TOKENS_PER_IMAGE = 1500
_SHARE_FOR_THE_PROMPT = 0.8
_DROPPED = "(This result was dropped to save room. Call the tool again if it is needed.)"
_WITHHELD = Message(
    "assistant", "(Answered, from notes that have since been moved, replaced or deleted.)"
)

Exchange = list[Message]


async def recall(turns: list[Turn], workspace: Workspace) -> list[tuple[Exchange, Exchange]]:
    """Each earlier turn in full and in brief. A turn that quoted what is now locked is left out."""
    quoted = {path for turn in turns for path in turn.seen}
    now = {path: await _locks_on(workspace, path) for path in quoted}
    imprints, past = workspace.reader.imprints, []
    for turn in turns:
        locked_since = any(new_locks(now[path] or (), then) for path, then in turn.seen.items())
        if locked_since or not turn.answer:
            continue
        # A note that has gone may have been moved somewhere locked, and its name used again.
        gone = any(now[path] is None for path in turn.seen)
        replaced = imprints.replaced(turn.imprints)
        if replaced and not gone:
            gone = bool(await asyncio.to_thread(imprints.displaced, turn.imprints, turn.seen))
        said = _WITHHELD if gone else Message("assistant", turn.answer.text or "(Stopped.)")
        brief = [Message("user", turn.question), said]
        past.append((brief if gone or replaced or not turn.messages else turn.messages, brief))
    return past


def is_whole(past: list[tuple[Exchange, Exchange]], turns: list[Turn]) -> bool:
    return [full for full, _ in past] == [turn.messages for turn in turns]


def fit(base: Prompt, past: list[tuple[Exchange, Exchange]], context_tokens: int) -> Prompt:
    """`base` with as much of the past as there is room for. The question is never cut."""
    room = int(context_tokens * _SHARE_FOR_THE_PROMPT) - _tokens(base.system + repr(base.tools))
    current = list(base.messages)
    for index, message in enumerate(current[:-1]):
        if message.role == "tool" and _size(current) > room:
            current[index] = Message("tool", _DROPPED, message.calls)
    room -= _size(current)
    if room < -context_tokens * (1 - _SHARE_FOR_THE_PROMPT):
        raise ModelError("This message is too long for the model's context window. Shorten it.")

    # While everything fits it is sent unchanged, which lets a cached prefix be reused.
    exchanges = [full for full, _ in past]
    size = sum(map(_size, exchanges))
    for index, (full, brief) in enumerate(past):
        if size > room:
            exchanges[index], size = brief, size - _size(full) + _size(brief)
    while exchanges and size > room:
        size -= _size(exchanges.pop(0))
    return dataclasses.replace(base, messages=[m for each in exchanges for m in each] + current)


async def _locks_on(workspace: Workspace, path: str) -> Locks | None:
    """None for a note that has gone."""
    try:
        return locks_in(await read_for_a_model(workspace, path))
    except LockedNoteError:
        return SHUT
    except NoteError, ChangeError:
        return None


def _size(messages: list[Message]) -> int:
    return sum(
        _tokens(m.text + repr(m.calls if m.role == "assistant" else ""))
        + _TOKENS_PER_IMAGE * len(m.images)
        for m in messages
    )


def _tokens(text: str) -> int:
    return len(text.encode(errors="replace")) // _BYTES_PER_TOKEN + 4
