"""The vault as the user sees it: with what is typed but not yet saved."""

import asyncio
import time

from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.plan import CellRun, OpenDocuments
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.notes.link_hints import Hints
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.reader import Reader
from jupyter_mindlake.notes.walk import Entry, Stamp

_COARSEST_CLOCK_SECONDS = 2


class Workspace:
    def __init__(self, reader: Reader, documents: OpenDocuments | None = None) -> None:
        self.reader = reader
        self.boundary = reader.boundary
        self.documents = documents or _NothingOpen()
        self._hints: dict[str, tuple[Stamp, Hints]] = {}

    async def read(self, path: str) -> Note:
        return (await self.read_with_bytes(path))[0]

    async def read_with_bytes(self, path: str) -> tuple[Note, bytes]:
        unsaved = await self.documents.unsaved(self.boundary.resolve(path))
        return await asyncio.to_thread(self.reader.read_with_bytes, path, unsaved)

    async def bytes_for_writing(self, path: str) -> bytes:
        saved = await asyncio.to_thread(self.reader.bytes_for_writing, path)
        unsaved = await self.documents.unsaved(path)
        return saved if unsaved is None else unsaved

    def link_hints(self, entry: Entry) -> Hints:
        """Remembered, so that only the first move has to read the whole vault."""
        stamp, hints = self._hints.get(entry.path, (None, Hints()))
        if stamp != entry.stamp:
            # A file that has just been written may be written again and keep its stamp.
            has_settled = time.time() - entry.modified > _COARSEST_CLOCK_SECONDS
            hints = self.reader.link_hints(entry.path)
            if has_settled:
                self._hints[entry.path] = entry.stamp, hints
        return hints


class _NothingOpen:
    def is_open(self, path: str) -> bool:
        return False

    async def unsaved(self, path: str) -> bytes | None:
        return None

    async def has_unsaved_work(self, path: str) -> bool:
        return False

    async def require_editable(self, path: str) -> None:
        pass

    async def edit(self, before: Content, after: Content) -> bool:
        raise ChangeError(f"{before.path} is not open.")

    async def save(self, path: str) -> None:
        raise ChangeError(f"{path} is not open.")

    async def move(self, path: str, destination: str) -> bool:
        return False

    async def close(self, path: str) -> None:
        pass

    async def run_cell(self, path: str, index: int, source: str) -> CellRun:
        raise ChangeError(f"Open {path} in JupyterLab to run its cells.")
