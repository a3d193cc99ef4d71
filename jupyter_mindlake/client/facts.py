"""The half of `Vault` that takes no model, and runs none of the vault's code."""

from collections.abc import Sequence

from jupyter_mindlake.client.base import Client, as_paths
from jupyter_mindlake.client.decoding import decode
from jupyter_mindlake.client.table import Table
from jupyter_mindlake.insights.facts import (
    Access,
    Activity,
    Atlas,
    CellFacts,
    Concern,
    Link,
    Metric,
    NoteFacts,
    Plot,
    StaleResult,
)
from jupyter_mindlake.notes.note import Task


class Facts(Client):
    """`scope` is a folder or a note. What is locked is never included."""

    def notes(self, scope: str = "") -> Table[NoteFacts]:
        """Each notebook, note, script and document."""
        return self._table(NoteFacts, "note_facts", scope=scope)

    def cells(self, scope: str = "") -> Table[CellFacts]:
        """Each cell of each notebook, with its source and the text of its outputs."""
        return self._table(CellFacts, "cells", scope=scope)

    def tasks(self, scope: str = "") -> Table[Task]:
        """The open checkboxes, those due soonest first."""
        return self._table(Task, "tasks_within", scope=scope)

    def links(self, scope: str = "") -> Table[Link]:
        """The links from these notes to files of the vault, dead ones included."""
        return self._table(Link, "links", scope=scope)

    def lineage(self, about: str = "") -> Table[Access]:
        """Who writes and who reads a file or a table, or the data of a notebook or folder."""
        return self._table(Access, "lineage", about=about)

    def stale(self, scope: str = "") -> Table[StaleResult]:
        """The results that are older than their inputs, or that rest on one which is."""
        return self._table(StaleResult, "stale_results", scope=scope)

    def metrics(self, scope: str = "", *, name: str = "") -> Table[Metric]:
        """The named numbers in outputs. `name` picks one metric, in any usual spelling."""
        return self._table(Metric, "metrics", scope=scope, name=name)

    def health(self, scope: str = "") -> Table[Concern]:
        """What needs attention, the most pressing first. Credentials are masked."""
        return self._table(Concern, "health", scope=scope)

    def timeline(self, scope: str = "", *, after: str = "", before: str = "") -> Table[Activity]:
        """What was worked on when, newest first. Dates are as for `search`."""
        return self._table(Activity, "timeline", scope=scope, after=after, before=before)

    def plots(
        self, scope: str = "", *, limit: int = 24, among: Sequence[str] | None = None
    ) -> Table[Plot]:
        """Pictures from each notebook in turn: the newest first, or those of `among` in order."""
        listed = None if among is None else as_paths(among)
        return self._table(Plot, "plots", scope=scope, limit=limit, among=listed)

    def atlas(self, scope: str = "") -> Atlas:
        """A place on a plane for each note, near to those that are like it."""
        return decode(Atlas, self.call("atlas", scope=scope))
