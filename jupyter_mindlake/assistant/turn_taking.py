"""One turn from start to end: it always ends in a `done` or an `error` event."""

import asyncio
import contextlib
import hashlib
import logging
from collections.abc import Iterator

from jupyter_mindlake.assistant.agent_turn import converse_with_agent
from jupyter_mindlake.assistant.chat import Chat
from jupyter_mindlake.assistant.conversation import Conversation
from jupyter_mindlake.assistant.desk import Desk
from jupyter_mindlake.assistant.excerpts import OUTPUT_LABEL
from jupyter_mindlake.assistant.tools.toolbox import Toolbox
from jupyter_mindlake.connections.choice import ModelChoice
from jupyter_mindlake.connections.connections import Connections
from jupyter_mindlake.core.errors import MindlakeError, ModelError
from jupyter_mindlake.core.events import Answer, CitationEvent, DoneEvent, ErrorEvent, PlanEvent
from jupyter_mindlake.core.steps import Steps


async def take_turn(chat: Chat, desk: Desk, connections: Connections, choice: ModelChoice) -> None:
    turn = chat.turns[-1]

    async def record_sending() -> None:
        notes = [path for each in chat.turns for path in (*each.seen, *desk.told)]
        await connections.record_sending(choice, desk.author.turn, "chat", notes)

    conversation = Conversation(
        chat, Toolbox(desk, Steps(turn.emit)), turn.attachments, record_sending
    )
    try:
        stopped = True
        with _imprinting(chat, desk), contextlib.suppress(asyncio.CancelledError):
            await _converse(conversation, connections, choice)
            await conversation.see_to_remembering()
            stopped = False
        chat.next_source = desk.sources.next_number
        _conclude(conversation, stopped)
    except MindlakeError as error:
        turn.emit(ErrorEvent(str(error)))
    except Exception as error:  # nobody else is there to tell the listeners
        logging.getLogger(__name__).exception("A turn failed")
        turn.emit(
            ErrorEvent(f"Something went wrong in Mindlake ({type(error).__name__}). Try again.")
        )


async def _converse(
    conversation: Conversation, connections: Connections, choice: ModelChoice
) -> None:
    if choice.kind == "agent":
        folder = hashlib.sha256(conversation.chat.id.encode()).hexdigest()[:16]
        await converse_with_agent(conversation, await connections.driver(choice, folder))
    else:
        async with connections.open(choice, conversation.toolbox.steps) as model:
            await conversation.run(model)


@contextlib.contextmanager
def _imprinting(chat: Chat, desk: Desk) -> Iterator[None]:
    """Take the turn's imprints at its end. An edit of its own replaces a file, but not its note."""
    reader, (*earlier, turn) = desk.workspace.reader, chat.turns
    inodes = {path: reader.inode(path) for each in earlier for path in each.imprints}
    try:
        yield
    finally:
        text = turn.text
        for path in turn.seen:
            own_words = desk.sources.shown_of(path).replace(OUTPUT_LABEL, "\n")
            turn.imprints[path] = reader.imprints.take(path, text, own_words)
        cards = (event.card for event in turn.events if isinstance(event, PlanEvent))
        edited = {line.path for card in cards for line in card.lines if line.done}
        for each in earlier:
            for path, imprint in each.imprints.items():
                if path in edited and imprint.inode == inodes[path]:
                    each.imprints[path] = imprint._replace(inode=reader.inode(path))


def _conclude(conversation: Conversation, stopped: bool) -> None:
    turn, sources = conversation.chat.turns[-1], conversation.toolbox.desk.sources
    cards = {event.card.id: event.card for event in turn.events if isinstance(event, PlanEvent)}
    if not (turn.text or cards or stopped):
        raise ModelError("The model gave an empty answer. Try again.")
    citations = sources.cited_in(turn.text)
    if not (citations or cards or stopped):
        citations = sources.supporting(turn.text, turn.question)
    for number, place in citations.items():
        turn.emit(CitationEvent(number, place))
    places = list(dict.fromkeys([*citations.values(), *sources.places()]))
    changes = [card for card in cards.values() if card.outcome != "waiting"]
    turn.emit(DoneEvent(Answer(turn.text, places, citations, changes, conversation.usage, stopped)))
