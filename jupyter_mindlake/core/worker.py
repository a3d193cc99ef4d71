"""A process that holds heavy libraries, so that Jupyter never waits for them.

`Worker` is the parent's end. `worker_main` is the child's: it builds one object and runs its
methods, each call on a thread. Messages are pickles on the child's standard streams.
"""

import asyncio
import contextlib
import itertools
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import AsyncGenerator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

from jupyter_mindlake.core.errors import WorkerError

Reply = tuple[Literal["taken", "item", "return", "raise"], Any]


class Worker:
    """Starts on first use, and again after it has ended."""

    def __init__(
        self, name: str, target: str, *arguments: object, environment: dict[str, str] | None = None
    ) -> None:
        """`target` is `module:Class`, which the child calls with `arguments`."""
        self._name = name
        self._start_message = (target, arguments)
        self._environment = environment or {}
        self._child: _Child | None = None

    async def call(self, method: str, *arguments: object) -> Any:
        async with contextlib.aclosing(self._replies(method, arguments)) as replies:
            return (await anext(replies))[1]

    async def call_with_retry(self, method: str, *arguments: object) -> Any:
        """For a method that is safe to repeat: if the process dies in it, a new one takes over."""
        try:
            return await self.call(method, *arguments)
        except WorkerError:
            return await self.call(method, *arguments)

    async def stream(self, method: str, *arguments: object) -> AsyncGenerator[Any]:
        """Run a generator method. Leaving early stops it at its next `yield`."""
        async with contextlib.aclosing(self._replies(method, arguments)) as replies:
            async for kind, value in replies:
                if kind == "return":
                    return
                yield value

    @property
    def is_running(self) -> bool:
        return self._child is not None and not self._child.ended

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            child.stop()

    async def _replies(self, method: str, arguments: tuple[object, ...]) -> AsyncGenerator[Reply]:
        # A large process takes a while to die. A call that it never took goes to its successor.
        for may_be_dying in (self.is_running, False):
            with self._running_child().calling(method, arguments) as replies:
                kind, value = await replies.get()
                if kind == "raise" and may_be_dying and self._child:
                    continue
                while kind != "raise":
                    if kind != "taken":
                        yield kind, value
                    kind, value = await replies.get()
                raise value

    def _running_child(self) -> _Child:
        if self._child is None or self._child.ended:
            self.stop()
            self._child = _Child(self._name, self._start_message, self._environment)
        return self._child


class _Child:
    """One run of the process. Uses threads, as Jupyter's loop on Windows has no subprocesses."""

    def __init__(self, name: str, start_message: object, environment: dict[str, str]) -> None:
        self.ended = False
        self._name = name
        self._call_ids = itertools.count()
        self._listeners: dict[int, Callable[[Reply], object]] = {}
        self._process = subprocess.Popen(
            # -P keeps the current folder, often the vault, off the import path.
            [sys.executable, "-P", "-m", "jupyter_mindlake.core.worker_main"],
            env={**environment, **os.environ},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl+C in a terminal is for the parent to handle
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # on Windows too
        )
        # A full pipe blocks its writer while the child is still importing.
        self._writer = ThreadPoolExecutor(1)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self._send(start_message)

    @contextlib.contextmanager
    def calling(self, method: str, arguments: tuple[object, ...]) -> Iterator[asyncio.Queue[Reply]]:
        """Leaving the block tells the process that no more replies are wanted."""
        loop, replies = asyncio.get_running_loop(), asyncio.Queue[Reply]()
        call_id = next(self._call_ids)
        self._listeners[call_id] = lambda r: loop.call_soon_threadsafe(replies.put_nowait, r)
        try:
            if self.ended:
                replies.put_nowait(self._last_words())
            self._send((call_id, method, arguments))
            yield replies
        finally:
            del self._listeners[call_id]
            self._send((call_id, None, ()))

    def stop(self) -> None:
        self._process.kill()
        self._reader.join()
        self._writer.shutdown()
        with contextlib.suppress(OSError), self._process:
            pass  # leaving the block closes the pipes and reaps the process

    def _send(self, message: object) -> None:
        if not self.ended:
            self._writer.submit(self._write, pickle.dumps(message))

    def _write(self, data: bytes) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):  # the reader reports the death
            self._process.stdin.write(data)
            self._process.stdin.flush()

    def _read(self) -> None:
        assert self._process.stdout
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                call_id, reply = pickle.load(self._process.stdout)
                if listener := self._listeners.get(call_id):
                    listener(reply)
        self.ended = True
        for listener in list(self._listeners.values()):
            listener(self._last_words())

    def _last_words(self) -> Reply:
        return "raise", WorkerError(
            f"The {self._name} stopped unexpectedly, perhaps for lack of memory. Try again."
        )
