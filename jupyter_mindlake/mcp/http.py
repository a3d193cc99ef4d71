"""MCP over HTTP, for a web server to mount under its own address."""

import asyncio
from typing import Any

from starlette.types import Receive, Scope, Send

from jupyter_mindlake.connections.agents.tool_server import bears, http_transport, tool_server
from jupyter_mindlake.connections.model import Result, ToolSpec
from jupyter_mindlake.owner.operations.mcp import mcp_token
from jupyter_mindlake.owner.owner import Owner


class HttpEndpoint:
    def __init__(self, owner: Owner) -> None:
        async def list_tools() -> list[ToolSpec]:
            return owner.clients.toolbox("", allow_changes=False).specs()

        async def call(name: str, arguments: dict[str, Any]) -> Result:
            return await owner.clients.call("http", False, name, arguments)

        self._owner = owner
        self._transport = http_transport(tool_server(list_tools, call))
        self._ready = asyncio.Event()
        self._running = asyncio.create_task(self._run())

    async def admits(self, authorization: str) -> bool:
        return bears(authorization, await mcp_token.function(self._owner))

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._ready.wait()
        await self._transport.handle_request(scope, receive, send)

    def close(self) -> None:
        self._running.cancel()

    async def _run(self) -> None:
        async with self._transport.run():
            self._ready.set()
            await asyncio.Future()
