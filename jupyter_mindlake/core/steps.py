"""Reporting what a turn is busy with."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from jupyter_mindlake.core.events import StepEvent


@dataclass
class RunningStep:
    relabel: Callable[[str], None]
    detail: str = ""
    failed: bool = False


class Steps:
    def __init__(self, emit: Callable[[StepEvent], None] = lambda _: None) -> None:
        self._emit = emit
        self._ids = itertools.count()

    @contextlib.contextmanager
    def running(self, doing: str, done: str) -> Iterator[RunningStep]:
        number = next(self._ids)
        step = RunningStep(lambda label: self._emit(StepEvent(number, label, "running")))
        step.relabel(doing)
        try:
            yield step
        except BaseException:
            step.failed = True
            raise
        finally:
            ended = StepEvent(number, done, "done", step.detail)
            self._emit(StepEvent(number, doing, "failed", step.detail) if step.failed else ended)
