"""Telling the writer what the user saves, renames and deletes through Jupyter."""

import asyncio
import contextlib
import os
from pathlib import Path
from typing import Any

from jupyter_mindlake.changes.writer import Writer
from jupyter_mindlake.core.errors import StorageError

_CONTENTS_EVENTS = "https://events.jupyter.org/jupyter_server/contents_service/v1"


class ContentsHooks:
    def __init__(self, writer: Writer, jupyter_root: Path) -> None:
        self._writer = writer
        self._jupyter_root = jupyter_root

    def register(self, contents_manager: Any) -> None:
        # Unlike events, save hooks run in step with the write, so no other write comes between.
        contents_manager.register_pre_save_hook(self._before_save)
        contents_manager.register_post_save_hook(self._after_save)
        contents_manager.event_logger.add_listener(
            schema_id=_CONTENTS_EVENTS, listener=self._on_event
        )

    def _before_save(self, path: str, **_: object) -> None:
        for listener in self._writer.user_write_listeners:
            if vault_path := self._get_vault_path(path.strip("/")):
                with contextlib.suppress(OSError):  # an error here would fail the user's save
                    listener.before_save(vault_path)

    def _after_save(self, os_path: str, **_: object) -> None:
        for listener in self._writer.user_write_listeners:
            if vault_path := self._get_vault_path(os_path):
                with contextlib.suppress(OSError):
                    listener.after_save(vault_path)

    async def _on_event(self, logger: Any, schema_id: str, data: dict[str, str]) -> None:
        if data["action"] not in ("rename", "delete"):
            return
        is_rename = data["action"] == "rename"
        source = self._get_vault_path(data["source_path" if is_rename else "path"].strip("/"))
        destination = self._get_vault_path(data["path"].strip("/")) if is_rename else None
        if not source:
            return
        for listener in self._writer.user_write_listeners:
            listener.after_rename(source, destination)
        if destination:
            with contextlib.suppress(StorageError):
                await asyncio.to_thread(self._writer.journal.follow_rename, source, destination)

    def _get_vault_path(self, path: str) -> str | None:
        file = Path(os.path.realpath(self._jupyter_root / path))
        root = self._writer.workspace.boundary.root
        return file.relative_to(root).as_posix() if file.is_relative_to(root) else None
