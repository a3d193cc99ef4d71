"""Running an action over a selection, one file after another."""

import asyncio
import posixpath
import textwrap
import uuid
from collections.abc import Callable
from dataclasses import replace

from jupyter_mindlake.assistant.chat import Chat, Turn
from jupyter_mindlake.assistant.scope import Scope
from jupyter_mindlake.changes.accepting import require_harmless
from jupyter_mindlake.connections.routing import model_for
from jupyter_mindlake.core.errors import MindlakeError, MissingNoteError, NoteError, RequestError
from jupyter_mindlake.core.events import Answer, DoneEvent, TextEvent
from jupyter_mindlake.core.masking import mask
from jupyter_mindlake.jobs.actions.catalog import Action
from jupyter_mindlake.jobs.actions.work import Work
from jupyter_mindlake.jobs.results import ActionEvent, ActionInfo, ActionProgress, ActionResult
from jupyter_mindlake.notes.locks import locks_in

_CHAT_CHARACTERS = 20_000


async def run_over(
    action: Action,
    paths: list[str],
    blank: Work,
    emit: Callable[[ActionEvent], None],
    *,
    in_chat: bool,
) -> None:
    """`blank` is the work without its path. Only a failure that every file would meet is raised."""
    named = set[str]()
    for done, path in enumerate(paths):
        progress = ActionProgress(done, len(paths), path)

        def report(detail: str, progress: ActionProgress = progress) -> None:
            emit(replace(progress, detail=detail))

        report("")
        try:
            work = replace(blank, path=_admitted(blank, action.info, path), report=report)
            if work.path in named:
                continue
            named.add(work.path)
            if partner := work.selection.paired.get(work.path):
                emit(ActionResult(work.path, f"It goes with its pair, {partner}."))
                continue
            result = await action.perform(work)
            # The user recorded a macro's replacements, and its actions check their own output.
            is_macro = action.info.origin == "macro"
            await require_harmless(work.workspace, result.proposals, may_change_meaning=is_macro)
            if in_chat and action.info.has_chat:
                result = replace(result, chat=await _open_chat(work, action.info, result))
        except RequestError:
            raise
        except MindlakeError as error:
            result = ActionResult(path, problem=_reason(error))
        emit(result)


def _admitted(work: Work, info: ActionInfo, path: str) -> str:
    resolved = work.workspace.boundary.resolve(path)
    if not work.workspace.reader.stamp(resolved):
        raise MissingNoteError(path, "there is no such file or folder")
    is_folder = (work.workspace.boundary.root / resolved).is_dir()
    if is_folder and info.on == "files":
        raise NoteError(path, f"{info.id} takes files, not folders")
    if not is_folder and info.on == "folder":
        raise NoteError(path, f"{info.id} takes a folder")
    return resolved


def _reason(error: MindlakeError) -> str:
    if isinstance(error, NoteError):
        return f"{error.reason[:1].upper()}{error.reason[1:].rstrip('.')}."
    return str(error)


async def _open_chat(work: Work, info: ActionInfo, result: ActionResult) -> str:
    note, assistant = await work.workspace.read(work.path), work.assistant
    listed = (
        f"{each.label} should read:\n\n{textwrap.indent(each.change.new, '> ')}"
        if each.change.type == "replace"
        else f"- {each.label}"
        for each in result.proposals
        if each.change.type in ("replace", "add")
    )
    text = mask("\n\n".join([result.text, *listed]).strip())[:_CHAT_CHARACTERS]
    title = f"{info.label.capitalize()} – {posixpath.basename(work.path)}"
    turn = Turn(
        title,
        [TextEvent(text), DoneEvent(Answer(text, [], {}, []))],
        seen={note.path: locks_in(note)},
    )
    connections = assistant.connections
    choice = await asyncio.to_thread(model_for, connections, work.feature, work.model)
    here = connections.is_on_this_computer(choice)
    chat = Chat(uuid.uuid4().hex, Scope("note", note.path), [turn], stayed_here=here)
    await asyncio.to_thread(assistant.archive.save, chat)
    assistant.on_saved()
    return chat.id
