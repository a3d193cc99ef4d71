"""An agent that speaks the Agent Client Protocol."""

import asyncio
import contextlib
import re
from collections.abc import AsyncGenerator, AsyncIterator
from pathlib import Path
from typing import Any, cast

import acp
from acp import schema

from jupyter_mindlake.connections.agents.catalog import SERVER_NAME, Agent
from jupyter_mindlake.connections.agents.process import launch, not_signed_in
from jupyter_mindlake.connections.agents.task import Finished, Piece, Task
from jupyter_mindlake.connections.model import Thought
from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.core.events import Usage

_START_SECONDS = 120
_AUTHENTICATION_REQUIRED = -32000


class _Listener:
    """Our side of the protocol. It offers the agent no files and no terminal."""

    def __init__(self, tool_names: list[str]) -> None:
        self.pieces = asyncio.Queue[str | Thought | None]()
        self.is_prompting = False
        self._calls: dict[str, str] = {}
        # Each agent has its own way of joining the server's name to the tool's.
        tool = f"(?:{'|'.join(tool_names)})"
        prefixed = rf"(?:Tool: |mcp[_.]+)?{SERVER_NAME}[_./: -]+{tool}"
        suffixed = rf"{tool} \({SERVER_NAME} MCP Server\)"
        self._ours = re.compile(rf"(?:{prefixed}|{suffixed})(?:: {{.*)?", re.DOTALL)

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        match update:
            case _ if not self.is_prompting:
                pass  # a session that is being loaded replays its past
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                self.pieces.put_nowait(text)
            case schema.AgentThoughtChunk(content=schema.TextContentBlock(text=text)):
                self.pieces.put_nowait(Thought(text))
            case schema.ToolCallStart():
                self._calls[update.tool_call_id] = update.name or update.title

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: Any,
    ) -> schema.RequestPermissionResponse:
        """Our tools do their own asking. Anything else is refused."""
        name = tool_call.name or tool_call.title or self._calls.get(tool_call.tool_call_id, "")
        wanted = "allow_once" if self._ours.fullmatch(name) else "reject_once"
        for option in options:
            if option.kind == wanted:
                chosen = schema.AllowedOutcome(outcome="selected", option_id=option.option_id)
                return schema.RequestPermissionResponse(outcome=chosen)
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))


async def check(agent: Agent, folder: Path) -> None:
    """Opens a session, which needs a sign-in, and sends no message."""
    async with _connect(agent, Task("", "", folder), _Listener([])):
        pass


async def run(agent: Agent, task: Task) -> AsyncGenerator[Piece]:
    listener = _Listener(task.tools.names if task.tools else [])
    async with _connect(agent, task, listener) as (connection, session):
        opening = [] if session == task.session else [task.system, task.recap]
        text = "\n\n".join(filter(None, [*opening, task.text]))
        listener.is_prompting = True
        answering = asyncio.ensure_future(
            connection.prompt(
                session_id=session, prompt=[schema.TextContentBlock(type="text", text=text)]
            )
        )
        answering.add_done_callback(lambda _: listener.pieces.put_nowait(None))
        try:
            while (piece := await listener.pieces.get()) is not None:
                yield piece
        finally:
            if answering.cancel():
                with contextlib.suppress(ConnectionError):
                    await connection.cancel(session_id=session)
        if (reason := answering.result().stop_reason) != "end_turn":
            raise ModelError(f"{agent.name} ended its answer early ({reason}). Try again.")
        yield Finished(session, Usage())


@contextlib.asynccontextmanager
async def _connect(agent: Agent, task: Task, listener: _Listener) -> AsyncIterator[tuple[Any, str]]:
    async with launch(agent, list(agent.command[1:]), task.folder) as process:
        connection = acp.connect_to_agent(cast(acp.Client, listener), process.stdin, process.stdout)
        try:
            async with asyncio.timeout(_START_SECONDS):
                session = await _open_session(connection, agent, task)
            yield connection, session
        except acp.RequestError as error:
            if error.code == _AUTHENTICATION_REQUIRED:
                raise not_signed_in(agent) from error
            raise ModelError(f"{agent.name} could not answer: {error}") from error
        except TimeoutError as error:
            raise ModelError(f"{agent.name} did not start. Try it in a terminal.") from error
        except ConnectionError as error:
            raise process.ended_early() from error
        finally:
            with contextlib.suppress(ConnectionError):
                await connection.close()


async def _open_session(connection: Any, agent: Agent, task: Task) -> str:
    able = (await connection.initialize(protocol_version=acp.PROTOCOL_VERSION)).agent_capabilities
    if not (able and able.mcp_capabilities and able.mcp_capabilities.http):
        raise ModelError(
            f"{agent.name} cannot reach tools over HTTP, which Mindlake needs. Update it."
        )
    servers = []
    if task.tools:
        header = schema.HttpHeader(name="Authorization", value=f"Bearer {task.tools.token}")
        servers.append(
            schema.HttpMcpServer(
                type="http", name=SERVER_NAME, url=task.tools.url, headers=[header]
            )
        )
    where = {"cwd": str(task.folder), "mcp_servers": servers}
    if task.session and able.load_session:
        with contextlib.suppress(acp.RequestError):  # it has forgotten the session
            await connection.load_session(session_id=task.session, **where)
            return task.session
    return str((await connection.new_session(**where)).session_id)
