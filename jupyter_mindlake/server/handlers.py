"""The routes: one for operations, and a websocket for each browser tab."""

import asyncio
import contextlib
import json
from typing import TYPE_CHECKING, Any

from jupyter_core.utils import ensure_async
from jupyter_server.auth.decorator import ws_authenticated
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.base.websocket import WebSocketMixin
from jupyter_server.extension.handler import ExtensionHandlerMixin
from tornado import web, websocket
from tornado.iostream import StreamClosedError

from jupyter_mindlake.core.errors import MindlakeError

if TYPE_CHECKING:
    from jupyter_mindlake.server.service import Service
    from jupyter_mindlake.server.tabs import Tab

_MAX_DOCUMENT_BYTES = 600_000_000


class Handler(ExtensionHandlerMixin, JupyterHandler):
    auth_resource = "mindlake"

    async def authorize(self, action: str) -> None:
        # We serve the vault's files, so whoever may not read or write them may not use us for it.
        on_contents = "read" if action == "read" else "write"
        for needed, resource in ((action, self.auth_resource), (on_contents, "contents")):
            check = self.authorizer.is_authorized(self, self.current_user, needed, resource)
            if not await ensure_async(check):
                raise web.HTTPError(403, f"You are not authorized to {needed} {resource}.")

    async def service(self) -> Service:
        service: Service = await self.extensionapp.service()  # type: ignore[attr-defined]
        return service


class OperationHandler(Handler, APIHandler):
    """Answers in JSON lines: `value` for each result, and last `end` or `error`."""

    _running: asyncio.Task[None] | None = None

    @web.authenticated
    async def post(self, name: str) -> None:
        await self.authorize("read")
        self._running = asyncio.ensure_future(self._run(name))
        with contextlib.suppress(asyncio.CancelledError, StreamClosedError):
            await self._running

    def on_connection_close(self) -> None:
        if self._running:
            self._running.cancel()

    async def _run(self, name: str) -> None:
        try:
            service = await self.service()
            if name not in service.operations:
                raise web.HTTPError(404, f"There is no operation {name}.")
            operation = service.operations[name]
            await self.authorize(operation.access)
            self.set_header("Content-Type", "application/x-ndjson")
            self.set_header("X-Accel-Buffering", "no")  # or nginx would hold a stream back
            async with contextlib.aclosing(
                operation.run(service.owner, self._parameters())
            ) as values:
                async for value in values:
                    await self._send({"value": value})
        except MindlakeError as error:
            await self._send(
                {"error": str(error), "kind": type(error).__name__, "arguments": error.args}
            )
        else:
            await self._send({"end": True})

    def _parameters(self) -> object:
        try:
            return json.loads(self.request.body or "{}")
        except ValueError as error:  # not get_json_body, which would log a body that holds a key
            raise web.HTTPError(400, "The request is not valid JSON.") from error

    async def _send(self, message: dict[str, Any]) -> None:
        self.write(json.dumps(message) + "\n")
        await self.flush()


class TabSocket(WebSocketMixin, websocket.WebSocketHandler, Handler):
    """Tells a tab what has changed, and lets the server work on the documents open in it."""

    _tab: Tab | None = None

    @property
    def max_message_size(self) -> int:
        return _MAX_DOCUMENT_BYTES

    @ws_authenticated
    async def get(self, *args: Any, **kwargs: Any) -> None:
        await self.authorize("execute")
        self._service = await self.service()
        await super().get(*args, **kwargs)

    def open(self, *args: str, **kwargs: str) -> None:
        super().open(*args, **kwargs)
        self._tab = self._service.connect(self._send)

    def on_message(self, message: str | bytes) -> None:
        if self._tab:
            self._tab.receive(json.loads(message))

    def on_close(self) -> None:
        if self._tab:
            self._service.disconnect(self._tab)

    def _send(self, message: object) -> None:
        with contextlib.suppress(websocket.WebSocketClosedError):
            sending = self.write_message(json.dumps(message))
            sending.add_done_callback(lambda sent: sent.cancelled() or sent.exception())
