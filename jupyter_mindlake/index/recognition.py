"""Handing pictures to the OCR process, without ever waiting for it."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from jupyter_mindlake.core.errors import ModelError, NoteError, WorkerError
from jupyter_mindlake.core.worker import Worker
from jupyter_mindlake.index.records import Record

Findings = tuple[str, dict[str, str]]
"""A note's path, and the text in its pictures by digest."""

_PICTURES_AT_A_TIME = 32
"""What is found is stored after this many, so that a long scan survives a restart."""


def ocr_worker(root: Path) -> Worker:
    return Worker("OCR worker", "jupyter_mindlake.notes.ocr:PictureReader", root)


class Recognition:
    def __init__(self, root: Path) -> None:
        self.problem = ""
        """Why OCR cannot run. Clear it to try again."""
        self._worker = ocr_worker(root)
        self._thread = ThreadPoolExecutor(1)
        self._pending: Future[Findings] | None = None

    def take_findings(self) -> Findings | None:
        if not (self._pending and self._pending.done()):
            return None
        finished, self._pending = self._pending, None
        return finished.result()

    def work_on(self, waiting: list[Record]) -> bool:
        """Start on the first note, unless one is under way. False if there is nothing to do."""
        if not self._pending:
            if waiting and not self.problem:
                self._pending = self._thread.submit(self._read, waiting[0])
            else:
                self._worker.stop()  # its models take more memory than the index
        return self._pending is not None

    def _read(self, record: Record) -> Findings:
        unread = [name for name, text in record.picture_text.items() if text is None]
        wanted = unread[:_PICTURES_AT_A_TIME]
        try:
            found = asyncio.run(self._worker.call("read", record.path, wanted))
        except ModelError as error:
            self.problem = str(error)
            return record.path, {}
        except NoteError:
            return record.path, {}  # it has changed since, which indexing it again will show
        except WorkerError:
            found = {}  # a picture that ends the process would do so every time
        return record.path, dict.fromkeys(wanted, "") | found
