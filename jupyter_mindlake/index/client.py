"""The index, as the rest of Mindlake sees it."""

from collections.abc import AsyncGenerator
from pathlib import Path
from typing import Any

from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.settings import SettingsStore
from jupyter_mindlake.core.worker import Worker
from jupyter_mindlake.index.results import (
    MAX_HITS,
    CopyGroup,
    DatedNote,
    Filters,
    Hit,
    IndexStatus,
    VaultFile,
)
from jupyter_mindlake.notes.note import Task

# Left alone, glibc and Arrow keep what each compaction frees, which doubles the worker's memory.
_FRUGAL = {
    "MALLOC_ARENA_MAX": "2",
    "MALLOC_MMAP_THRESHOLD_": "262144",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


class Index:
    def __init__(self, root: Path, settings: SettingsStore) -> None:
        self._settings = settings
        self._root = root
        self._workers: dict[str, Worker] = {}

    async def search(
        self, query: str, filters: Filters, limit: int, *, unfinished: bool = False
    ) -> list[Hit]:
        hits: list[Hit] = await self._call("search", query, filters, _checked(limit), unfinished)
        return hits

    async def related(self, path: str, filters: Filters, limit: int) -> list[Hit]:
        hits: list[Hit] = await self._call("related", path, filters, _checked(limit))
        return hits

    async def tasks(self) -> list[Task]:
        return list(await self._call("tasks"))

    async def dated(self, within: str) -> list[DatedNote]:
        """The notes of a year, a month or a day."""
        return list(await self._call("dated", within))

    async def tags(self, limit: int) -> list[str]:
        """The commonest first."""
        return list(await self._call("tags", limit))

    async def files(self, folder: str = "", *, languages: bool = False) -> list[VaultFile]:
        """Every file that is not locked, of any type."""
        return list(await self._call("files", folder, languages))

    async def duplicates(self, folder: str = "") -> list[CopyGroup]:
        return list(await self._call("duplicates", folder))

    async def note_vectors(self, paths: list[str]) -> dict[str, bytes]:
        """Empty, without starting the worker, while search by meaning is off."""
        _, model = self._chosen()
        return dict(await self._call("note_vectors", paths)) if model else {}

    @property
    def is_running(self) -> bool:
        worker, _ = self._chosen()
        return worker.is_running

    async def complete(self, *, rebuild: bool = False) -> IndexStatus:
        status: IndexStatus = await self._call("complete", rebuild)
        return status

    async def publish(self, address: str) -> IndexStatus:
        """Complete the vault's own index, and put a copy of it where a team can search it."""
        _, model = self._chosen()
        status: IndexStatus = await self._worker_for(shared_at="").call("publish", model, address)
        return status

    async def apply_settings(self) -> None:
        await self._call("configure")

    def statuses(self) -> AsyncGenerator[IndexStatus]:
        """The status now, and each time it changes. Raises if the worker dies."""
        worker, model = self._chosen()
        return worker.stream("statuses", model)

    def close(self) -> None:
        for worker in self._workers.values():
            worker.stop()

    def _chosen(self) -> tuple[Worker, str | None]:
        """The worker and the embedding model that the settings now call for."""
        settings = self._settings.load()
        shared = settings.shared_indexes.items()
        shared_at = next((at for vault, at in shared if Path(vault).resolve() == self._root), "")
        return self._worker_for(shared_at), settings.embedding_model if settings.meaning else None

    def _worker_for(self, shared_at: str) -> Worker:
        host = "jupyter_mindlake.index.host:IndexHost"
        worker = Worker("index worker", host, self._root, shared_at, environment=_FRUGAL)
        return self._workers.setdefault(shared_at, worker)

    async def _call(self, method: str, *arguments: object) -> Any:
        worker, model = self._chosen()
        return await worker.call_with_retry(method, model, *arguments)


def _checked(limit: int) -> int:
    if not 1 <= limit <= MAX_HITS:
        raise RequestError(f"Ask for between 1 and {MAX_HITS:,} results.")
    return limit
