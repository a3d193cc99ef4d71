"""One turn with a model: search, then let it answer or use tools until it has answered."""

import contextlib
import re
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass

from jupyter_mindlake.assistant import history, noting, prompts
from jupyter_mindlake.assistant.chat import Chat
from jupyter_mindlake.assistant.context import Attachment
from jupyter_mindlake.assistant.opening import opening_message
from jupyter_mindlake.assistant.recollection import account_of_days
from jupyter_mindlake.assistant.tools.toolbox import Toolbox
from jupyter_mindlake.connections.model import Message, Model, Prompt, Reply, Thought
from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.core.events import PlanEvent, TextEvent, Usage
from jupyter_mindlake.memory.names import DATE_WORDS

MAX_STEPS = 40

_QUESTION_WORD = re.compile(r"wh(?:at|ich|en|ere|o)\b|how (?:many|much|long)\b", re.IGNORECASE)
_NAME = re.compile(r"(?<=\w )[A-Z][A-Za-z]{2,}\b")


@dataclass
class Conversation:
    chat: Chat
    toolbox: Toolbox
    attachments: list[Attachment]
    record_sending: Callable[[], Awaitable[None]]
    usage: Usage = Usage()  # noqa: RUF009

    async def run(self, model: Model) -> None:
        desk = self.toolbox.desk
        desk.suit(model)
        if model.is_small and (await self._write_down() or await self._list_past_work()):
            return
        system = await prompts.system_prompt(desk, small=model.is_small)
        past = await history.recall(self.chat.turns[:-1], desk.workspace)
        if model.is_small:
            past.insert(0, (prompts.EXAMPLES, prompts.EXAMPLES))
        messages = [Message("user", await self.opening_message())]
        if model.is_small and (unknown := await self._names_not_in_the_vault()):
            # Asked about something that is not there, a small model makes it up.
            self.chat.turns[-1].emit(
                TextEvent(f"I could not find {' or '.join(unknown)} anywhere in {desk.scope}.")
            )
            return
        for _ in range(MAX_STEPS):
            prompt = history.fit(
                Prompt(system, messages, self.toolbox.specs()), past, model.context_tokens
            )
            await self.record_sending()
            reply = await self.relay(model.reply(prompt))
            if reply is None:
                raise ModelError("The answer was cut off. Try again.")
            messages.append(reply)
            if not reply.calls:
                self.chat.turns[-1].messages = messages
                if model.is_small and len(messages) == 2:
                    self._flag_invented_figures()
                return
            messages += await self.toolbox.answer(reply)
        raise ModelError(
            f"The model took {MAX_STEPS} steps without answering. Ask something narrower."
        )

    async def see_to_remembering(self) -> None:
        """A model may say that it will remember, and write nothing."""
        turn = self.chat.turns[-1]
        tried = any(isinstance(event, PlanEvent) for event in turn.events)
        if not tried and noting.asks_to_remember(turn.question):
            await self._write_down()

    async def _write_down(self) -> bool:
        turn = self.chat.turns[-1]
        if card := await noting.write_down(self.toolbox.desk, turn.question):
            turn.begin_paragraph(noting.outcome_of(card))
        return bool(card)

    async def _list_past_work(self) -> bool:
        turn = self.chat.turns[-1]
        if account := await account_of_days(self.toolbox.desk, turn.question):
            turn.emit(TextEvent(account))
        return bool(account)

    async def _names_not_in_the_vault(self) -> list[str]:
        question, desk = self.chat.turns[-1].question, self.toolbox.desk
        within = desk.scope.filters
        names = (
            _NAME.findall(question)
            if _QUESTION_WORD.match(question) and not self.attachments
            else []
        )
        unseen = [n for n in names[:5] if n not in DATE_WORDS and not desk.sources.mention(n)]
        return [name for name in unseen if not await desk.index.search(f'"{name}"', within, 1)]

    def _flag_invented_figures(self) -> None:
        """A small model cannot calculate, so a figure that it was not shown is made up."""
        turn = self.chat.turns[-1]
        if figures := self.toolbox.desk.sources.unfounded_figures(turn.text, turn.question):
            named = ", ".join(figures[:3])
            turn.begin_paragraph(f"**I could not find {named} in your notes: this is a guess.**")

    async def opening_message(self) -> str:
        return await opening_message(self.chat, self.toolbox, self.attachments)

    async def relay(self, pieces: AsyncGenerator[str | Thought | Reply]) -> Message | None:
        """Pass text and thoughts on as events, and return the whole reply if there is one."""
        turn, thought, reply = self.chat.turns[-1], None, None
        with contextlib.ExitStack() as thinking:
            async with contextlib.aclosing(pieces):
                async for piece in pieces:
                    if isinstance(piece, Thought):
                        thought = thought or thinking.enter_context(
                            self.toolbox.steps.running("Thinking", "Thought")
                        )
                        thought.detail += piece.text
                        continue
                    thinking.close()
                    thought = None
                    if isinstance(piece, Reply):
                        self.usage, reply = self.usage + piece.usage, piece.message
                    elif turn.events and isinstance(turn.events[-1], TextEvent):
                        turn.emit(TextEvent(piece))
                    elif piece.strip():
                        turn.begin_paragraph(piece.lstrip())
        return reply
