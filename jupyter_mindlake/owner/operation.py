"""An operation is what a front end can ask of the owner. It takes and gives JSON."""

import asyncio
import contextlib
import inspect
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel

from jupyter_mindlake.core.wire import from_json, parameters_model, to_json
from jupyter_mindlake.owner.owner import Owner

Access = Literal["read", "write", "execute"]
"""As Jupyter's authorizer names them."""


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Any]
    """A coroutine, or an asynchronous generator for an operation that streams."""
    access: Access

    async def run(self, owner: Owner, parameters: object) -> AsyncGenerator[Any]:
        """Yields the one result, or each item of a stream."""
        arguments: dict[str, Any] = dict(from_json(self._parameters, parameters))
        if not inspect.isasyncgenfunction(self.function):
            yield to_json(await self.function(owner, **arguments))
            return
        async with contextlib.aclosing(self.function(owner, **arguments)) as items:
            async for item in items:
                yield to_json(item)

    @cached_property
    def _parameters(self) -> type[BaseModel]:
        return parameters_model(self.function)


def operation(access: Access) -> Callable[[Callable[..., Any]], Operation]:
    return lambda function: Operation(function, access)


async def progress_of[T](
    work: Callable[[Callable[[T], None]], Awaitable[None]],
) -> AsyncGenerator[T]:
    """Yield what `work` passes to its argument, while it runs. Leaving early cancels it."""
    items = asyncio.Queue[T | None]()
    working = asyncio.ensure_future(work(items.put_nowait))
    working.add_done_callback(lambda _: items.put_nowait(None))
    try:
        while (item := await items.get()) is not None:
            yield item
        working.result()
    finally:
        working.cancel()
