"""MCP on standard input and output."""

import asyncio
import contextlib
import threading
import uuid
from typing import Any

from mcp.server.stdio import stdio_server

from jupyter_mindlake.connections.agents.tool_server import tool_server
from jupyter_mindlake.connections.model import Result, ToolSpec
from jupyter_mindlake.core.errors import MindlakeError
from jupyter_mindlake.core.wire import from_json
from jupyter_mindlake.vault import Vault


async def serve(vault: Vault, *, allow_changes: bool) -> None:
    client = uuid.uuid4().hex

    async def list_tools() -> list[ToolSpec]:
        specs = await asyncio.to_thread(vault.call, "tools", allow_changes=allow_changes)
        return from_json(list[ToolSpec], specs)

    def call_until(given_up: threading.Event, name: str, arguments: dict[str, Any]) -> Result:
        waiting = vault.request(
            "call_tool", client=client, name=name, arguments=arguments, allow_changes=allow_changes
        )
        try:
            with contextlib.closing(waiting):
                for result in waiting:
                    if result or given_up.is_set():
                        break
        except MindlakeError as error:
            return Result(str(error), failed=True)
        return from_json(Result, result) if result else Result("It was cancelled.", failed=True)

    async def call(name: str, arguments: dict[str, Any]) -> Result:
        given_up = threading.Event()
        try:
            return await asyncio.to_thread(call_until, given_up, name, arguments)
        finally:
            given_up.set()

    server = tool_server(list_tools, call)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
