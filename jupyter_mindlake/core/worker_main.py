"""The child's end of `worker.Worker`."""

import contextlib
import gc
import logging
import os
import pickle
import pkgutil
import sys
import threading
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, BinaryIO

from jupyter_mindlake.core.errors import MindlakeError, WorkerError

_MAX_CALLS_AT_ONCE = 64


class _Dispatcher:
    def __init__(self, host: Future[Any], replies: BinaryIO) -> None:
        self._host = host
        self._replies = replies
        self._sending = threading.Lock()
        self.wanted: set[int] = set()

    def run(self, call_id: int, method: str, arguments: tuple[object, ...]) -> None:
        try:
            self._send(call_id, "taken", None)
            result = getattr(self._host.result(), method)(*arguments)
            if isinstance(result, Generator):
                self._relay(call_id, result)
                result = None
            self._send(call_id, "return", result)
        except MindlakeError as error:
            self._send(call_id, "raise", error)
        except BaseException as error:  # a panic in Rust is not an Exception
            logging.getLogger(__name__).exception("%s failed", method)
            self._send(call_id, "raise", WorkerError(f"{type(error).__name__}: {error}"))
        finally:
            self.wanted.discard(call_id)

    def _relay(self, call_id: int, items: Generator[object]) -> None:
        """Send a generator's items. It yields None only to give us a chance to stop it."""
        with contextlib.closing(items):
            for item in items:
                if call_id not in self.wanted:
                    return
                if item is not None:
                    self._send(call_id, "item", item)

    def _send(self, call_id: int, kind: str, value: object) -> None:
        data = pickle.dumps((call_id, (kind, value)))
        with self._sending, contextlib.suppress(OSError):  # the parent is gone, and `main` ends
            self._replies.write(data)
            self._replies.flush()


def _build(target: str, arguments: tuple[object, ...]) -> object:
    # Libraries hold no garbage. Looking for some would take a quarter of the time to import them.
    gc.disable()
    host_class = pkgutil.resolve_name(target)
    gc.freeze()
    gc.enable()
    return host_class(*arguments)


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not mix with the replies
    requests = sys.stdin.buffer
    threads = ThreadPoolExecutor(_MAX_CALLS_AT_ONCE)
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        target, arguments = pickle.load(requests)
        host = threads.submit(_build, target, arguments)
        dispatcher = _Dispatcher(host, replies)
        while True:
            call_id, method, call_arguments = pickle.load(requests)
            if method is None:
                dispatcher.wanted.discard(call_id)
            else:
                dispatcher.wanted.add(call_id)
                threads.submit(dispatcher.run, call_id, method, call_arguments)
    os._exit(0)  # the parent is gone, however it ended


if __name__ == "__main__":
    main()
