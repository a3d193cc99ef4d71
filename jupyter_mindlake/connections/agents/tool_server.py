"""Tools as an MCP server."""

import asyncio
import base64
import contextlib
import secrets
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Any

import anyio
import uvicorn
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from jupyter_mindlake.connections.agents.catalog import SERVER_NAME
from jupyter_mindlake.connections.agents.task import ToolAddress
from jupyter_mindlake.connections.model import Result, ToolSpec

CallTool = Callable[[str, dict[str, Any]], Awaitable[Result]]


def tool_server(list_tools: Callable[[], Awaitable[list[ToolSpec]]], call: CallTool) -> Server[Any]:
    async def on_list_tools(*_: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=tool.name, description=tool.description, input_schema=tool.parameters)
            for tool in await list_tools()
        ]
        return types.ListToolsResult(tools=tools)

    async def on_call_tool(_: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        # The SDK cancels every later wait too, which would keep a call from recording its end.
        calling = asyncio.ensure_future(call(request.name, request.arguments or {}))
        try:
            result = await asyncio.shield(calling)
        finally:
            calling.cancel()
            with anyio.CancelScope(shield=True):
                await asyncio.wait([calling])
        images = [
            types.ImageContent(
                data=base64.b64encode(image.data).decode(), mime_type=image.media_type
            )
            for image in result.images
        ]
        content: list[types.ContentBlock] = [types.TextContent(text=result.text), *images]
        return types.CallToolResult(content=content, is_error=result.failed)

    return Server(SERVER_NAME, on_list_tools=on_list_tools, on_call_tool=on_call_tool)


def http_transport(server: Server[Any]) -> StreamableHTTPSessionManager:
    """A call is cancelled when its client gives up, so a late approval writes nothing."""
    return StreamableHTTPSessionManager(server, json_response=True, json_cancel_on_disconnect=True)


def bears(authorization: str, token: str) -> bool:
    return secrets.compare_digest(authorization.encode(), f"Bearer {token}".encode())


@contextlib.asynccontextmanager
async def serve_on_loopback(tools: list[ToolSpec], call: CallTool) -> AsyncIterator[ToolAddress]:
    """On a port of the system's choosing, so that users of one machine cannot collide."""

    async def list_tools() -> list[ToolSpec]:
        return tools

    transport, token = http_transport(tool_server(list_tools, call)), secrets.token_urlsafe()

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        if not bears(dict(scope["headers"]).get(b"authorization", b"").decode("latin-1"), token):
            await Response(status_code=403)(scope, receive, send)
        elif scope["method"] == "GET":  # we never speak first
            await Response(status_code=405)(scope, receive, send)
        else:
            await transport.handle_request(scope, receive, send)

    async def serve() -> None:
        async with transport.run():
            await server.serve([listener])

    config = uvicorn.Config(
        application,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=1,
    )
    server = _Guest(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(serve())
        try:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
            yield ToolAddress(url, token, [tool.name for tool in tools])
        finally:
            server.should_exit = True
            await serving


class _Guest(uvicorn.Server):
    """Leaves the signals to the process that it runs in."""

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield
