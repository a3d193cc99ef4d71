"""How far the index has got, for those who follow it."""

import dataclasses
import threading
import time
from collections.abc import Iterator
from typing import Any

from jupyter_mindlake.index.results import IndexStatus

_HEARTBEAT_SECONDS = 5
_SECONDS_BETWEEN_REPORTS = 0.1


class StatusBoard:
    def __init__(self) -> None:
        self.current = IndexStatus()
        self._changed = threading.Condition()

    def report(self, **changes: Any) -> IndexStatus:
        with self._changed:
            self.current = dataclasses.replace(self.current, **changes)
            self._changed.notify_all()
            return self.current

    def follow(self) -> Iterator[IndexStatus | None]:
        """Each new status, and None now and then so that the caller can stop."""
        sent = None
        while True:
            with self._changed:
                if self.current == sent:
                    self._changed.wait(_HEARTBEAT_SECONDS)
                status = self.current
            yield status if status != sent else None
            sent = status
            time.sleep(_SECONDS_BETWEEN_REPORTS)
