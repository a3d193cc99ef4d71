"""A chat as a Markdown file: readable as it stands, with what else we need in comments."""

import dataclasses
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from jupyter_mindlake.assistant.chat import Chat, Turn
from jupyter_mindlake.assistant.context import Attachment
from jupyter_mindlake.assistant.scope import Scope
from jupyter_mindlake.changes.embeds import remote_addresses
from jupyter_mindlake.core.errors import RequestError, StorageError
from jupyter_mindlake.core.events import (
    DoneEvent,
    ErrorEvent,
    Event,
    PlanEvent,
    StepEvent,
    TextEvent,
)
from jupyter_mindlake.core.wire import from_json, to_json
from jupyter_mindlake.notes.chats import MARK
from jupyter_mindlake.notes.imprints import Imprint
from jupyter_mindlake.notes.locks import Locks
from jupyter_mindlake.notes.text import tidy

_FORMAT = 2
_PREVIEW_CHARACTERS = 160
_NOTES_LISTED = 6
_MESSAGE = re.compile(r"^<!-- mindlake (.*) -->\n## .*\n\n", re.MULTILINE)
_HEADER = re.compile(r"^version: (\d+)\nsummary: (.*)$", re.MULTILINE)
_INTERRUPTED = "This answer was interrupted."


@dataclass(frozen=True)
class ChatSummary:
    id: str
    updated: float
    kind: str
    """Its scope's."""
    title: str
    reply: str
    """How the latest reply begins."""
    notes: list[str]
    questions: int
    answers: int
    ended_without_reply: bool


@dataclass(frozen=True)
class _Details:
    """The comment above a message."""

    exact: str | None = None
    """The text, where what is shown had to differ from it."""
    events: list[Event] = field(default_factory=list)
    seen: Mapping[str, Locks | int] = field(default_factory=dict)
    """Format 1 counted a note's locks without naming them, so none is known to have held."""
    imprints: dict[str, Imprint] = field(default_factory=dict)
    scope: Scope | None = None
    stayed_here: bool = False
    next_source: int = 1
    attachments: list[Attachment] = field(default_factory=list)
    """For a retry. Selections and variables are not saved, as they may be locked later."""


def write_chat(chat: Chat, now: float) -> str:
    parts = [f"---\n{MARK}\nversion: {_FORMAT}\nsummary: {_json(_summary(chat, now))}\n---\n\n"]
    for turn in chat.turns:
        first = _Details(
            scope=chat.scope, stayed_here=chat.stayed_here, next_source=chat.next_source
        )
        parts.append(_message("You", turn.question, first if turn is chat.turns[0] else _Details()))
        details = _Details(
            events=_lasting_events(turn),
            seen=turn.seen,
            imprints=turn.imprints,
            attachments=[each for each in turn.attachments if not each.text],
        )
        parts.append(_message("Mindlake", turn.text, details))
    return "".join(parts)


def read_summary(text: str) -> ChatSummary:
    header = _HEADER.search(text)
    if header and int(header[1]) > _FORMAT:
        raise StorageError("This chat was saved by a newer Mindlake. Upgrade to open it.")
    try:
        return from_json(ChatSummary, json.loads(header[2] if header else ""))
    except (ValueError, RequestError) as error:
        raise StorageError("This chat's front matter is damaged.") from error


def read_whole(text: str) -> Chat:
    summary, (_, *pieces) = read_summary(text), _MESSAGE.split(text)
    try:
        messages = []
        for comment, shown in zip(pieces[::2], pieces[1::2], strict=True):
            details: _Details = from_json(_Details, json.loads(comment))
            messages.append(
                (shown.removesuffix("\n\n") if details.exact is None else details.exact, details)
            )
        turns = [
            _turn(q, a, details)
            for (q, _), (a, details) in zip(messages[::2], messages[1::2], strict=True)
        ]
        first = messages[0][1]
    except (ValueError, IndexError, RequestError) as error:
        raise StorageError("This chat's comments are damaged. Open its file to read it.") from error
    return Chat(
        summary.id, first.scope or Scope(), turns, first.next_source, stayed_here=first.stayed_here
    )


def _summary(chat: Chat, now: float) -> ChatSummary:
    replies = [turn.text for turn in chat.turns if turn.text]
    answers = [turn.answer for turn in chat.turns if turn.answer]
    edited = [line.path for a in answers for card in a.changes for line in card.lines if line.done]
    cited = [place.path for answer in answers for place in answer.citations.values()]
    notes = dict.fromkeys([*edited, *cited, *(path for turn in chat.turns for path in turn.seen)])
    return ChatSummary(
        chat.id,
        now,
        chat.scope.kind,
        _preview(chat.turns[0].question),
        _preview(replies[-1]) if replies else "",
        list(notes)[:_NOTES_LISTED],
        len(chat.turns),
        sum(bool(answer.text or answer.changes) for answer in answers),
        ended_without_reply=not (chat.turns[-1].answer and chat.turns[-1].text),
    )


def _preview(text: str) -> str:
    return " ".join(tidy(text[:_PREVIEW_CHARACTERS]).replace("**", "").split())


def _message(speaker: str, text: str, details: _Details) -> str:
    shown = tidy(text)
    # A preview of the file must fetch nothing, and a message must not pass for our comments.
    if "<!--" in shown or any(remote_addresses(shown)) or re.search(r"!\[|mermaid", shown):
        shown = (
            shown.replace("<", "&lt;").replace("![", "!&#91;").replace("mermaid", "text-mermaid")
        )
    details = dataclasses.replace(details, exact=None if shown == text else text)
    return f"<!-- mindlake {_json(details)} -->\n## {speaker}\n\n{shown}\n\n"


def _lasting_events(turn: Turn) -> list[Event]:
    """Steps, cards and the end, without the text of notes: those may be locked later."""
    kept: list[Event] = []
    for event in turn.events:
        match event:
            case StepEvent(state="done" | "failed"):
                kept.append(dataclasses.replace(event, detail=""))
            case PlanEvent(card=card) if card.outcome != "waiting":
                lines = [dataclasses.replace(line, diff="") for line in card.lines]
                kept.append(PlanEvent(dataclasses.replace(card, lines=lines)))
            case DoneEvent(answer=answer):
                kept.append(DoneEvent(dataclasses.replace(answer, text="", sources=[], changes=[])))
            case ErrorEvent():
                kept.append(event)
    return kept


def _turn(question: str, text: str, details: _Details) -> Turn:
    events = list(details.events)
    end = (
        events.pop()
        if events and events[-1].type in ("done", "error")
        else ErrorEvent(_INTERRUPTED)
    )
    if isinstance(end, DoneEvent):
        cards = [event.card for event in events if isinstance(event, PlanEvent)]
        end = DoneEvent(dataclasses.replace(end.answer, text=text, changes=cards))
    seen = {path: () if isinstance(on, int) else on for path, on in details.seen.items()}
    if text:
        events.append(TextEvent(text))
    return Turn(
        question,
        [*events, end],
        seen=seen,
        imprints=details.imprints,
        attachments=details.attachments,
    )


def _json(value: object) -> str:
    """On one line, and unable to close a comment or open a tag."""
    text = json.dumps(to_json(value))
    return text.replace("<", "\\u003c").replace(">", "\\u003e").replace("![", "!\\u005b")
