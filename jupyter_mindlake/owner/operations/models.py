"""Managing local models."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass

from jupyter_mindlake.connections.choice import local_name
from jupyter_mindlake.connections.local.inference.architecture import Bits
from jupyter_mindlake.connections.local.inference.footprint import WORDS_PER_TOKEN
from jupyter_mindlake.connections.local.library import Shelf
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.events import StepEvent
from jupyter_mindlake.core.steps import Steps
from jupyter_mindlake.owner.operation import operation, progress_of
from jupyter_mindlake.owner.owner import Owner


@dataclass(frozen=True)
class Speed:
    read: float
    """Tokens a second, for a prefill of 1,500."""
    write: float
    """Tokens a second, for the next 48, without speculation."""
    bits: Bits
    load_seconds: float
    words_per_second: float


@operation("read")
async def models(owner: Owner) -> Shelf:
    return await owner.connections.library.shelf()


@operation("execute")
async def use_model(owner: Owner, model: str) -> AsyncIterator[StepEvent]:
    """Download it if need be, and put it in use unless the user has since chosen otherwise.

    That goes on if the caller leaves.
    """
    name = local_name(model)
    connection = f"local:{name}"
    chosen = {"ai": True, "model": connection}
    owner.settings.require_unlocked(chosen)

    async def work(emit: Callable[[StepEvent], None]) -> None:
        await asyncio.to_thread(owner.settings.update, {"pending_model": connection})
        await owner.connections.library.download(name, Steps(emit))
        await owner.connections.library.register(name)
        await asyncio.to_thread(owner.settings.update, chosen, if_pending=connection)
        owner.announce("settings")

    def outlasting_the_caller(emit: Callable[[StepEvent], None]) -> Awaitable[None]:
        return asyncio.shield(work(emit))

    async for step in progress_of(outlasting_the_caller):
        yield step


@operation("execute")
async def cancel_download(owner: Owner, model: str) -> None:
    await owner.connections.library.cancel(model)


@operation("execute")
async def remove_model(owner: Owner, model: str) -> None:
    name = local_name(model)
    await owner.connections.library.remove(name)
    if owner.settings.load().model == f"local:{name}":  # or the next question would download it
        await asyncio.to_thread(owner.settings.update, {"model": ""})
    owner.announce("settings")


@operation("execute")
async def measure_model(owner: Owner, model: str, bits: Bits | None = None) -> Speed:
    library = owner.connections.library
    library.unload()
    started = time.perf_counter()
    async with library.open(local_name(model), Steps(), bits) as opened:
        load_seconds = time.perf_counter() - started
        if bits and bits != opened.bits:
            raise RequestError(f"{model} has an architecture that runs only at {opened.bits} bits.")
        read, write = await opened.measure_speed()
    return Speed(read, write, opened.bits, load_seconds, write * WORDS_PER_TOKEN)
