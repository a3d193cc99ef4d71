"""Running any agent. Importing this loads the protocols' SDKs, which takes a second or two."""

import contextlib
import shutil
from collections.abc import AsyncGenerator
from pathlib import Path

from jupyter_mindlake.connections.agents import acp_agent, claude
from jupyter_mindlake.connections.agents.catalog import CLAUDE, Agent
from jupyter_mindlake.connections.agents.task import Finished, Piece, Task
from jupyter_mindlake.connections.agents.tool_server import serve_on_loopback
from jupyter_mindlake.connections.model import Message, Prompt, Reply, Thought
from jupyter_mindlake.core.masking import mask


class AgentDriver:
    """As a `Model`, it answers a job's prompt, without tools."""

    is_small = False
    context_tokens = 100_000
    serve_tools = staticmethod(serve_on_loopback)

    def __init__(self, agent: Agent, folder: Path) -> None:
        self.agent = agent
        self.folder = folder
        self._protocol = claude if agent.id == CLAUDE else acp_agent

    async def check(self) -> None:
        await self._protocol.check(self.agent, self.folder)

    def run(self, task: Task) -> AsyncGenerator[Piece]:
        shutil.rmtree(task.folder, ignore_errors=True)  # whatever it left there could steer it now
        pieces: AsyncGenerator[Piece] = self._protocol.run(self.agent, task)
        return pieces

    async def reply(self, prompt: Prompt) -> AsyncGenerator[str | Thought | Reply]:
        said = ""
        task = Task(mask(prompt.system), mask(prompt.as_one_text()), self.folder)
        async with contextlib.aclosing(self.run(task)) as pieces:
            async for piece in pieces:
                if isinstance(piece, Finished):
                    yield Reply(Message("assistant", said), piece.usage)
                    continue
                if isinstance(piece, str):
                    said += piece
                yield piece
