"""A turn's first message: the question with what a search finds, so that most take one pass."""

from jupyter_mindlake.assistant import prompts
from jupyter_mindlake.assistant.chat import Chat
from jupyter_mindlake.assistant.context import Attachment, about_the_note, attached
from jupyter_mindlake.assistant.recollection import may_need_captures, needs_captures, recollect
from jupyter_mindlake.assistant.tools.toolbox import Toolbox
from jupyter_mindlake.core.errors import MindlakeError

_FOLLOW_UP_WORDS = 6
_QUERY_CHARACTERS = 400


async def opening_message(chat: Chat, toolbox: Toolbox, attachments: list[Attachment]) -> str:
    question, desk = chat.turns[-1].question, toolbox.desk
    past = await _past(toolbox, question[:_QUERY_CHARACTERS], attachments)
    # Given the present as well as the past, a small model answers from the present.
    if past and desk.best_last and needs_captures(question):
        return prompts.with_sources(question, past)
    found, is_read = [past], False
    if desk.scope.is_note or desk.scope.kind == "canvas":
        earlier_places = len(desk.sources.places())
        read = await toolbox.call("read_note", {"path": desk.scope.path})
        found += [read.text] if read.failed else [await about_the_note(desk), read.text]
        is_read = desk.scope.is_note and len(desk.sources.places()) > earlier_places
    if desk.scope.kind in ("list", "calendar") and len(chat.turns) == 1:
        found.append((await toolbox.call("list_notes", {})).text)
    if not is_read:
        found.append((await toolbox.call("search_notes", {"query": _query(chat)})).text)
    found += [await attached(desk, attachment) for attachment in attachments]
    return prompts.with_sources(question, "\n\n".join(filter(None, found)))


def _query(chat: Chat) -> str:
    query = chat.turns[-1].question
    if len(chat.turns) > 1 and len(query.split()) <= _FOLLOW_UP_WORDS:
        query += f" {chat.turns[-2].question}"
    # Quotes in a question are punctuation, not a demand for an exact phrase.
    return query[:_QUERY_CHARACTERS].translate(str.maketrans("", "", '"“”'))


async def _past(toolbox: Toolbox, question: str, attachments: list[Attachment]) -> str:
    desk = toolbox.desk
    if not (may_need_captures(question) and desk.captures.in_use()):
        return ""
    at = next(((each.path, each.cell) for each in attachments if each.kind == "cell"), None)
    budget = desk.result_characters // (1 if needs_captures(question) else 3)
    with toolbox.steps.running("Looking at past work", "Looked at past work") as step:
        try:
            return await recollect(desk, question, desk.scope.filters, budget, at)
        except MindlakeError as error:  # the notes themselves may still answer
            step.failed, step.detail = True, str(error)
            return ""
