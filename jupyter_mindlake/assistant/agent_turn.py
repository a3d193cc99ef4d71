"""One turn with an agent, which runs the tool loop itself."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any

from jupyter_mindlake.assistant import history, prompts
from jupyter_mindlake.assistant.chat import AgentSession
from jupyter_mindlake.assistant.conversation import Conversation
from jupyter_mindlake.changes.outside import watch_agent
from jupyter_mindlake.connections.agents.task import Finished, Task
from jupyter_mindlake.connections.model import Message, Prompt, Result, Thought
from jupyter_mindlake.core.masking import mask

if TYPE_CHECKING:
    from jupyter_mindlake.connections.agents.driver import AgentDriver


async def converse_with_agent(conversation: Conversation, driver: AgentDriver) -> None:
    chat, toolbox, agent = conversation.chat, conversation.toolbox, driver.agent
    desk, earlier = toolbox.desk, chat.turns[:-1]
    past = await history.recall(earlier, desk.workspace)
    # The agent's own memory is used only if it holds every turn, and nothing that is locked by now.
    session, chat.agent_session = chat.agent_session, None
    resumable = (
        session
        and (session.agent, session.turns) == (agent.id, len(earlier))
        and history.is_whole(past, earlier)
    )
    recalled = history.fit(
        Prompt("", []), [(brief, brief) for _, brief in past], driver.context_tokens
    )
    opening = await conversation.opening_message()
    one_at_a_time = asyncio.Lock()

    async def call(name: str, arguments: dict[str, Any]) -> Result:
        async with one_at_a_time:
            result = await toolbox.call(name, arguments)
            await conversation.record_sending()
            return result.masked()

    async def spoken(task: Task) -> AsyncGenerator[str | Thought]:
        async with contextlib.aclosing(driver.run(task)) as pieces:
            async for piece in pieces:
                if isinstance(piece, Finished):
                    chat.agent_session = AgentSession(agent.id, piece.session, len(chat.turns))
                    conversation.usage += piece.usage
                else:
                    yield piece

    async with contextlib.AsyncExitStack() as stack:
        if not agent.confined:
            await stack.enter_async_context(
                watch_agent(desk.writer, agent.name, desk.author.on_card)
            )
        task = Task(
            mask(await prompts.system_prompt(desk, small=False)),
            mask(opening),
            driver.folder,
            await stack.enter_async_context(driver.serve_tools(toolbox.specs(), call)),
            session.id if session and resumable else None,
            mask(f"The chat so far:\n{recalled.as_one_text()}") if past else "",
        )
        await conversation.record_sending()
        await conversation.relay(spoken(task))
    turn = chat.turns[-1]
    turn.messages = [Message("user", opening), Message("assistant", turn.text or "(Done.)")]
