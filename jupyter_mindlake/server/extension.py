"""What Jupyter loads as it starts. Everything else waits for the first request."""

# traitlets would evaluate the annotations, whose names are imported only on first use.
from __future__ import annotations

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jupyter_server.extension.application import ExtensionApp
from traitlets import Bool, Dict, List, Unicode

from jupyter_mindlake.core.errors import StorageError
from jupyter_mindlake.server.handlers import OperationHandler, TabSocket
from jupyter_mindlake.server.mcp_handler import McpHandler

if TYPE_CHECKING:
    from jupyter_mindlake.server.service import Service


class Mindlake(ExtensionApp):
    name = "jupyter_mindlake"

    vault = Unicode(
        help="The folder to use as the vault, relative to Jupyter's root folder and inside it."
    ).tag(config=True)

    defaults = Dict(help="Settings that users start with, by name.").tag(config=True)
    locked = List(Unicode(), help="Names of settings that users cannot change.").tag(config=True)
    local_only = Bool(help="Allow only models that run on this computer.").tag(config=True)

    _service: asyncio.Future[Service] | None = None
    _address_file: Path | None = None

    def initialize_handlers(self) -> None:
        self.handlers += [
            (r"/mindlake/api/(\w+)", OperationHandler),
            (r"/mindlake/tab", TabSocket),
            (r"/mindlake/mcp", McpHandler),
        ]

    @property
    def jupyter_root(self) -> Path:
        assert self.serverapp
        return Path(self.serverapp.root_dir).resolve()

    @property
    def vault_root(self) -> Path:
        return (self.jupyter_root / Path(self.vault).expanduser()).resolve()

    async def service(self) -> Service:
        def build() -> Service:
            from jupyter_mindlake.core.policy import Policy
            from jupyter_mindlake.server.contents_hooks import ContentsHooks
            from jupyter_mindlake.server.service import Service

            assert self.serverapp
            policy = Policy(self.defaults, self.locked, self.local_only)
            service = Service(self.jupyter_root, self.vault_root, policy)
            hooks = ContentsHooks(service.owner.writer, self.jupyter_root)
            hooks.register(self.serverapp.contents_manager)
            return service

        self._service = self._service or asyncio.ensure_future(asyncio.to_thread(build))
        service = await asyncio.shield(self._service)
        service.owner.start_routines()
        return service

    async def _start_jupyter_server_extension(self, serverapp: Any) -> None:
        from jupyter_mindlake.owner.address import publish

        try:
            token = serverapp.identity_provider.token
            self._address_file = publish(self.vault_root, serverapp.connection_url, token)
        except StorageError as error:
            self.log.warning("The command line and magics will not find this server. %s", error)

    async def stop_extension(self) -> None:
        if self._address_file:
            self._address_file.unlink(missing_ok=True)
        if self._service and self._service.done() and not self._service.exception():
            await self._service.result().close()
