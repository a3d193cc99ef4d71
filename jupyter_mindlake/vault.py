"""The public way to use Mindlake from Python."""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypedDict, Unpack

from jupyter_mindlake.changes.records import JournalEntry
from jupyter_mindlake.client.decoding import decode
from jupyter_mindlake.client.facts import Facts
from jupyter_mindlake.client.modelling import Modelling
from jupyter_mindlake.client.table import Table
from jupyter_mindlake.connections.choice import choice_from_environment
from jupyter_mindlake.core.errors import ChangeError, RequestError
from jupyter_mindlake.core.events import Card
from jupyter_mindlake.display.report import Report
from jupyter_mindlake.index.results import Hit, IndexStatus
from jupyter_mindlake.insights.facts import Recipe
from jupyter_mindlake.notes.note import Kind
from jupyter_mindlake.owner.status import Status

_REPEATABLE = ("tag", "person", "folder")


class SearchFilters(TypedDict, total=False):
    """Dates are `YYYY`, `YYYY-MM` or `YYYY-MM-DD`, and inclusive."""

    tag: str | Sequence[str] | None
    person: str | Sequence[str] | None
    folder: str | None
    after: str | None
    before: str | None
    kind: Kind | None


class Vault(Facts, Modelling):
    """A folder of notebooks and notes.

    While a Jupyter server serves the folder, every call goes to it, and shares its models and open
    documents. Otherwise the same code runs in this process. Failures raise `MindlakeError`.
    """

    def index(
        self,
        *,
        meaning: bool = False,
        rebuild: bool = False,
        on_progress: Callable[[IndexStatus], object] = lambda _: None,
    ) -> IndexStatus:
        """Return when all is indexed. `meaning` turns search by meaning on, and it stays on."""
        indexing = self._stream(IndexStatus, "index", meaning=meaning, rebuild=rebuild)
        with contextlib.closing(indexing) as statuses:
            status: IndexStatus
            for status in statuses:
                on_progress(status)
        return status

    def status(self) -> Status:
        """The state of the index, and the model that would answer."""
        return decode(Status, self.call("status", model=choice_from_environment()))

    def search(self, query: str, limit: int = 10, **filters: Unpack[SearchFilters]) -> Table[Hit]:
        """The best files for a query, best first."""
        return self._table(Hit, "search", query=query, limit=limit, filters=_as_filters(filters))

    def related(self, path: str, limit: int = 10, **filters: Unpack[SearchFilters]) -> Table[Hit]:
        """The notes closest to this one."""
        return self._table(Hit, "related", path=path, limit=limit, filters=_as_filters(filters))

    def reuse(self, path: str, cell: int) -> Recipe:
        """A code cell, after the imports and definitions that it needs. Nothing is run."""
        return decode(Recipe, self.call("reuse", path=path, cell=cell))

    def report(
        self,
        name: str | os.PathLike[str],
        parameters: Mapping[str, object] | None = None,
        /,
        *,
        model: str | None = None,
        **more: object,
    ) -> Report:
        """Run one of our reports, or a notebook of your own, in a kernel of its own.

        Its parameters are given by keyword, or as a mapping.
        """
        file = Path(name).expanduser()
        own = str(file.resolve()) if file.suffix.lower() == ".ipynb" else None
        choice = choice_from_environment(model)
        ran = self.call(
            "report", name=own or name, parameters={**(parameters or {}), **more}, model=choice
        )
        return decode(Report, ran)

    def log(self, limit: int = 50) -> list[JournalEntry]:
        """The journal of changes and refused attempts, newest first."""
        return decode(list[JournalEntry], self.call("log", limit=limit))

    def undo(
        self, entry: int | None = None, *, turn: bool = False, anyway: bool = False
    ) -> list[Card]:
        """Undo the last change, or an entry of the journal, or with `turn` all of its turn.

        An undo that would lose newer outputs or break newer links needs `anyway`.
        """
        on_warning = "accept" if anyway else "refuse"
        results = self.call("undo", entry=entry, whole_turn=turn, on_warning=on_warning)
        cards: list[Card] = decode(list[Card], results)
        if not (last := cards[-1]).is_applied:
            done = "".join(f"Done: {card.summary}. " for card in cards[:-1])
            has_warnings = not anyway and any(line.warnings for line in last.lines)
            hint = " To accept that, pass --anyway (anyway=True)." if has_warnings else ""
            raise ChangeError(f"{done}{last.summary} was not done: {last.reason}{hint}")
        return cards


def _as_filters(filters: SearchFilters) -> dict[str, object]:
    if unknown := filters.keys() - SearchFilters.__annotations__.keys():
        raise RequestError(f"There is no filter {min(unknown)}.")
    return {
        name: [value] if name in _REPEATABLE and isinstance(value, str | os.PathLike) else value
        for name, value in filters.items()
        if value
    }
