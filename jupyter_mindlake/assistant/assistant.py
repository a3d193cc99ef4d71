"""Starting, saving and stopping chats. A turn runs here, whether or not anyone is listening."""

import asyncio
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from jupyter_mindlake.assistant.archive import Archive
from jupyter_mindlake.assistant.chat import Chat, Turn
from jupyter_mindlake.assistant.desk import Desk
from jupyter_mindlake.assistant.question import Question
from jupyter_mindlake.assistant.scope import Scope
from jupyter_mindlake.assistant.sources import Sources
from jupyter_mindlake.assistant.turn_taking import take_turn
from jupyter_mindlake.changes.approvals import Approvals
from jupyter_mindlake.changes.plan import Author, Decision
from jupyter_mindlake.changes.writer import Writer
from jupyter_mindlake.connections.connections import Connections
from jupyter_mindlake.core.errors import ConsentError, MindlakeError, RequestError
from jupyter_mindlake.core.events import SAVING_STEP, Card, PlanEvent, StepEvent
from jupyter_mindlake.core.folders import state_folder
from jupyter_mindlake.index.client import Index
from jupyter_mindlake.insights.insights import Insights
from jupyter_mindlake.memory.captures import Captures
from jupyter_mindlake.memory.wiki import Wiki
from jupyter_mindlake.sources.kept import KeptSources

MAX_QUESTION_CHARACTERS = 100_000

_SECONDS_BETWEEN_SAVES = 2


@dataclass
class Assistant:
    index: Index
    insights: Insights
    writer: Writer
    approvals: Approvals
    connections: Connections
    is_watched: Callable[[], bool]
    """Whether a sidebar is open, where a person would see a waiting plan."""
    on_saved: Callable[[], None]

    def __post_init__(self) -> None:
        root = self.writer.workspace.boundary.root
        self.settings = self.connections.settings
        self.chats: dict[str, Chat] = {}
        self.archive = Archive(root, state_folder(root))
        self.kept_sources = KeptSources(root, state_folder(root))
        self.captures = Captures(self.writer.workspace, self.settings)
        self.wiki = Wiki(self.writer.workspace)

    async def find(self, chat_id: str) -> Chat | None:
        chat = self.chats.get(chat_id)
        if chat and not chat.is_busy:
            await chat.turns[-1].wait_until_saved()
            if await asyncio.to_thread(self.archive.has_moved_on, chat):
                self.chats.pop(chat_id, None)
        must_load = chat_id and chat_id not in self.chats
        if must_load and (saved := await asyncio.to_thread(self.archive.load, chat_id)):
            self.chats.setdefault(chat_id, saved)
        return self.chats.get(chat_id)

    async def start(self, question: Question, *, wait: bool = False) -> Turn:
        """With `wait`, a question to a chat that is still answering takes the next turn."""
        if not question.text.strip():
            raise RequestError("The question is empty.")
        if len(question.text) > MAX_QUESTION_CHARACTERS:
            raise RequestError(f"A question may have up to {MAX_QUESTION_CHARACTERS:,} characters.")
        chat_id = question.chat or uuid.uuid4().hex
        if not wait and (chat := await self.find(chat_id)) and chat.is_busy:
            raise RequestError("This chat is still answering. Wait for it, or stop it.")
        # Held until the turn is saved, as another process may continue the same chat.
        lock = await self.archive.lock_chat(chat_id)
        try:
            chat, turn = await self._begin_turn(chat_id, question)
        except BaseException:
            lock.release()
            raise

        def release_lock(_: object) -> None:
            lock.release()
            if chat.temporary:  # no other process knows it, and it must leave no trace
                Path(lock.lock_file).unlink(missing_ok=True)

        turn.saving = asyncio.create_task(self._keep_saving(chat, turn))
        turn.saving.add_done_callback(release_lock)
        return turn

    async def _begin_turn(self, chat_id: str, question: Question) -> tuple[Chat, Turn]:
        choice = self.connections.resolve(question.model)
        stays_here = self.connections.is_on_this_computer(choice)
        chat = await self.find(chat_id) or Chat(
            chat_id,
            question.scope.checked(self.writer.workspace.reader),
            temporary=question.temporary,
        )
        if chat.stayed_here and not (stays_here or question.may_leave):
            raise ConsentError(
                "This chat ran on this computer. Going on would send it to the cloud."
            )
        last = chat.turns[-1] if chat.turns else None
        if question.retry and last and not last.answer and last.question == question.text:
            chat.turns.pop()
        turn = Turn(question.text, attachments=question.attachments)
        desk = self._desk_for(chat, turn, question)
        self.chats[chat.id], chat.stayed_here = chat, stays_here
        chat.turns.append(turn)
        turn.running = asyncio.create_task(take_turn(chat, desk, self.connections, choice))
        return chat, turn

    async def stop_all(self) -> None:
        await asyncio.gather(*(chat.turns[-1].stop() for chat in self.chats.values()))

    async def close(self) -> None:
        await self.stop_all()
        self.captures.close()

    def desk(self, scope: Scope, author: Author) -> Desk:
        return Desk(
            self.index,
            self.insights,
            self.writer,
            self.kept_sources,
            self.captures,
            self.wiki,
            self.settings.load(),
            scope,
            author,
        )

    def _desk_for(self, chat: Chat, turn: Turn, question: Question) -> Desk:
        def show(card: Card) -> None:
            turn.emit(PlanEvent(card))

        async def approver(card: Card) -> Decision | None:
            if not (question.can_approve or self.is_watched()):
                return None
            show(card)
            return await self.approvals.wait_for(card)

        autonomy = self.settings.autonomy(question.autonomy)
        author = Author("chat", uuid.uuid4().hex, autonomy, approver, on_card=show)
        desk = self.desk(chat.scope, author)
        desk.sources, desk.seen = Sources(chat.next_source), turn.seen
        desk.seen_earlier = [path for each in chat.turns for path in each.seen]
        desk.said = "\n".join(each.question for each in (*chat.turns, turn))
        return desk

    async def _keep_saving(self, chat: Chat, turn: Turn) -> None:
        running, saved_events = turn.running, -1
        assert running
        while True:
            ended = running.done()
            if saved_events != len(turn.events) and not chat.temporary:
                saved_events = len(turn.events)
                try:
                    await asyncio.to_thread(self.archive.save, chat)
                except MindlakeError as error:
                    turn.emit(StepEvent(SAVING_STEP, "Saving this chat", "failed", str(error)))
                    await asyncio.wait([running])
                self.on_saved()
            if ended:
                return
            await asyncio.wait([running], timeout=_SECONDS_BETWEEN_SAVES)
