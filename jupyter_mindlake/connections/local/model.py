"""A local model, as the rest of Mindlake sees it."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from pathlib import Path

from jupyter_mindlake.connections.local.inference.architecture import Bits
from jupyter_mindlake.connections.model import Prompt, Reply, Thought
from jupyter_mindlake.core.errors import MindlakeError
from jupyter_mindlake.core.steps import Steps
from jupyter_mindlake.core.worker import Worker

IDLE_SECONDS = 300.0

_SMALL_PARAMETER_COUNT = 4_000_000_000
# Threads that spin while they wait are several times slower when a kernel is using the cores.
_SHARE_THE_CORES = {"OMP_WAIT_POLICY": "PASSIVE"}


class LocalModel:
    def __init__(self, name: str, directory: Path, bits: Bits, parameter_count: int) -> None:
        self.name = name
        self.bits = bits
        self.is_small = parameter_count < _SMALL_PARAMETER_COUNT
        self.context_tokens = 0
        self.users = 0
        host = "jupyter_mindlake.connections.local.host:ModelHost"
        self._worker = Worker(
            "local model", host, name, directory, bits, environment=_SHARE_THE_CORES
        )
        self._unloading: asyncio.TimerHandle | None = None

    @contextlib.asynccontextmanager
    async def loaded(self, steps: Steps) -> AsyncIterator[None]:
        """The process starts when it is needed, and ends when it has not been for a while."""
        self.users += 1
        if self._unloading:
            self._unloading.cancel()
        try:
            with self._fresh_after_failure():
                if not (self._worker.is_running and self.context_tokens):
                    await self._load(steps)
            yield
        finally:
            self.users -= 1
            if not self.users:
                self._unloading = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.close)

    async def reply(self, prompt: Prompt) -> AsyncGenerator[str | Thought | Reply]:
        with self._fresh_after_failure():
            async with contextlib.aclosing(self._worker.stream("reply", prompt)) as pieces:
                async for piece in pieces:
                    yield piece

    async def measure_speed(self) -> tuple[float, float]:
        """Tokens a second of a prefill, and then of decoding."""
        with self._fresh_after_failure():
            ((read, write),) = [rates async for rates in self._worker.stream("measure_speed")]
        return read, write

    def close(self) -> None:
        self._worker.stop()

    async def _load(self, steps: Steps) -> None:
        self.context_tokens, percent = 0, None
        with steps.running("Loading the model", "Loaded the model") as step:
            async with contextlib.aclosing(self._worker.stream("load")) as fractions:
                async for fraction in fractions:
                    if percent != (percent := int(fraction * 10) * 10):
                        step.relabel(f"Converting the model to {self.bits} bits, once: {percent}%")
            self.context_tokens = await self._worker.call("get_context_tokens")

    @contextlib.contextmanager
    def _fresh_after_failure(self) -> Iterator[None]:
        """A process that failed to load, or ran out of memory, would only fail again."""
        try:
            yield
        except MindlakeError:
            if self.users == 1:
                self.close()
            raise
