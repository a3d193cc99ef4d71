"""What the index worker answers from: the vault's own index, or one that was published."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from jupyter_mindlake.index.catalog import Catalog
from jupyter_mindlake.index.records import Record
from jupyter_mindlake.index.results import Hit, IndexStatus
from jupyter_mindlake.index.searcher import Searcher
from jupyter_mindlake.index.status import StatusBoard

Find = Callable[[Searcher], list[Hit]]


class Source(Protocol):
    status: StatusBoard
    steady: AbstractContextManager[bool]
    """While it is held, the catalog's vectors do not change."""

    def use_model(self, model: str | None, *, retry: bool = False) -> None:
        """With `retry`, also after the model has failed to load."""

    def catalog(self) -> Catalog:
        """Brought up to date."""

    def is_current(self, record: Record) -> bool:
        """Whether what the index holds of this note may be shown."""

    def find(self, find: Find) -> list[Hit]: ...

    def complete(self, rebuild: bool) -> IndexStatus:
        """Return when all is indexed."""
