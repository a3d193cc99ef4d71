"""The tools, for MCP clients. They work with AI off."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from typing import Any

from jupyter_mindlake.connections.model import Result, ToolSpec
from jupyter_mindlake.core.folders import state_folder
from jupyter_mindlake.core.storage import read_record, write_record
from jupyter_mindlake.owner.operation import operation
from jupyter_mindlake.owner.owner import Owner

_FORMAT = 1
_HEARTBEAT_SECONDS = 0.25


@operation("read")
async def tools(owner: Owner, allow_changes: bool = False) -> list[ToolSpec]:
    return owner.clients.toolbox("", allow_changes).specs()


@operation("execute")
async def call_tool(
    owner: Owner, client: str, name: str, arguments: dict[str, Any], allow_changes: bool = False
) -> AsyncIterator[Result | None]:
    """None while it waits, so that a caller on a thread can give up; then the result."""
    calling = asyncio.create_task(owner.clients.call(client, allow_changes, name, arguments))
    try:
        while (await asyncio.wait([calling], timeout=_HEARTBEAT_SECONDS))[1]:
            yield None
        yield calling.result()
    finally:
        calling.cancel()


@operation("execute")
async def mcp_token(owner: Owner, renew: bool = False) -> str:
    """The token for MCP over HTTP, which opens this vault's tools and nothing else of Jupyter."""
    file = state_folder(owner.root) / "mcp.json"
    if renew or not file.exists():
        write_record(file, _FORMAT, {"token": secrets.token_urlsafe()})
    return str(read_record(file, _FORMAT)["token"])
