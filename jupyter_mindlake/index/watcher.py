"""Which paths of the vault may have changed since we last asked."""

import logging
import posixpath
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import watchfiles

from jupyter_mindlake.notes.ignore import GIT_FILE, LOCK_FILE

EVERYTHING = ""

_DISTRUST_AFTER_SECONDS = 60
"""Network drives report nothing that another computer changes."""


class Watcher:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._polling = threading.Lock()
        self._looked_at_everything = time.monotonic()
        self._batches: Iterator[set[tuple[watchfiles.Change, str]]] | None = watchfiles.watch(
            root,
            watch_filter=None,
            debounce=20,
            step=1,
            rust_timeout=1,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )

    def changes(self) -> set[str]:
        """Answers within a few milliseconds."""
        with self._polling:
            try:
                batch = next(self._batches) if self._batches else set()
            except (OSError, RuntimeError, UnicodeError) as error:
                logging.getLogger(__name__).info("The vault cannot be watched: %s", error)
                self._batches, batch = None, set()
        return {path for _, location in batch if (path := self._affected(location)) is not None}

    def doubts(self) -> bool:
        """Whether it is time to look at everything, because changes may have gone unreported."""
        overdue = time.monotonic() - self._looked_at_everything > _DISTRUST_AFTER_SECONDS
        if overdue:
            self._looked_at_everything = time.monotonic()
        return overdue

    @property
    def is_blind(self) -> bool:
        return self._batches is None

    def _affected(self, location: str) -> str | None:
        if not Path(location).is_relative_to(self._root):
            return None
        path = Path(location).relative_to(self._root).as_posix()
        if posixpath.basename(path) in (LOCK_FILE, GIT_FILE):
            path = posixpath.dirname(path)
        return None if "/." in f"/{path}" else path
