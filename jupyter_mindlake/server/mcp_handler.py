"""MCP under Jupyter's own address. It is off by default, and has a token of its own."""

import asyncio
import contextlib
from collections.abc import MutableMapping
from typing import Any

from jupyter_server.auth.decorator import allow_unauthenticated
from tornado import web
from tornado.iostream import StreamClosedError

from jupyter_mindlake.server.handlers import Handler


class McpHandler(Handler):
    """Speaks ASGI to the MCP SDK."""

    def initialize(self, name: str, **kwargs: Any) -> None:
        super().initialize(name, **kwargs)
        self._gone = asyncio.Event()
        self._incoming = [{"type": "http.request", "body": self.request.body}]

    def check_xsrf_cookie(self) -> None:
        """No cookie opens this route, so there is nothing for another site to forge."""

    def on_connection_close(self) -> None:
        self._gone.set()

    def write_error(self, status_code: int, **_: Any) -> None:
        self.finish({"error": "MCP over HTTP is off, or this is not its token."})

    @allow_unauthenticated
    async def post(self) -> None:
        endpoint = await (await self.service()).mcp()
        if not (endpoint and await endpoint.admits(self.request.headers.get("Authorization", ""))):
            raise web.HTTPError(403)
        headers = [(n.lower().encode(), v.encode()) for n, v in self.request.headers.get_all()]
        scope = {
            "type": "http",
            "method": self.request.method,
            "path": "/",
            "query_string": b"",
            "headers": headers,
        }
        await endpoint.handle(scope, self._receive, self._send)

    delete = post

    async def _receive(self) -> dict[str, Any]:
        if self._incoming:
            return self._incoming.pop()
        await self._gone.wait()
        return {"type": "http.disconnect"}

    async def _send(self, message: MutableMapping[str, Any]) -> None:
        if message["type"] == "http.response.start":
            self.set_status(message["status"])
            for name, value in message["headers"]:
                self.set_header(name.decode(), value.decode())
        elif message.get("body"):
            self.write(message["body"])
            with contextlib.suppress(StreamClosedError):
                await self.flush()
