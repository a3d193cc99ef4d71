"""Whisper in a worker, for as long as one recording or dictation takes."""

import contextlib
from collections.abc import Iterator

from jupyter_mindlake.connections.local.computer import require_installed
from jupyter_mindlake.core.worker import Worker


@contextlib.contextmanager
def speech_worker(model: str) -> Iterator[Worker]:
    require_installed()
    worker = Worker("speech model", "jupyter_mindlake.connections.local.speech:Listener", model)
    try:
        yield worker
    finally:
        worker.stop()
