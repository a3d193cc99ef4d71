"""An owner in this process, for when no Jupyter server has the vault."""

import asyncio
import contextlib
import queue
import threading
from collections.abc import Generator
from pathlib import Path
from typing import Any

from jupyter_mindlake.core.policy import policy_from_files
from jupyter_mindlake.owner.operations import OPERATIONS
from jupyter_mindlake.owner.owner import Owner

_END = object()


class InProcess:
    """Has an event loop of its own, so that it works inside a kernel's running one too."""

    def __init__(self, root: Path) -> None:
        self._owner = Owner(root, policy_from_files())
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def request(self, operation: str, parameters: dict[str, Any]) -> Generator[Any]:
        items = queue.SimpleQueue[Any]()

        async def relay() -> None:
            try:
                async with contextlib.aclosing(
                    OPERATIONS[operation].run(self._owner, parameters)
                ) as results:
                    async for item in results:
                        items.put(item)
            finally:
                items.put(_END)

        running = asyncio.run_coroutine_threadsafe(relay(), self._loop)
        try:
            while (item := items.get()) is not _END:
                yield item
            running.result()
        finally:
            running.cancel()

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._owner.close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
