"""The worker that reads the vault for facts: what it can be asked.

`within` is a folder or a file, and empty for the whole vault.
"""

import contextlib
import dataclasses
import gc
import threading
from collections.abc import Iterator
from pathlib import Path

from jupyter_mindlake.index.query import period
from jupyter_mindlake.insights import health, lineage, plots
from jupyter_mindlake.insights.atlas import MAX_POINTS, atlas_of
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
from jupyter_mindlake.insights.history import day_of, minute_of
from jupyter_mindlake.insights.metric_names import name_of
from jupyter_mindlake.insights.places import place_in
from jupyter_mindlake.insights.summary import Depth, Summary
from jupyter_mindlake.insights.survey import Survey, is_a_note, is_original
from jupyter_mindlake.notes.boundary import is_within
from jupyter_mindlake.notes.formats import NOTEBOOK, format_of
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.reader import Reader


class InsightsHost:
    def __init__(self, root: Path) -> None:
        gc.set_threshold(100_000)  # syntax trees are many small objects, and hold no cycles
        self._reader = Reader(root)
        self._survey = Survey(self._reader)
        self._link_cache = health.LinkCache()
        self._one_at_a_time = threading.Lock()

    def notes(self, within: str) -> list[NoteFacts]:
        with self._surveyed(within) as notes:
            return [self._dated(note.facts) for note in notes]

    def cells(self, within: str) -> Iterator[list[CellFacts]]:
        """Those of one notebook at a time."""
        entries = [e for e in self._reader.walk(within) if format_of(e.path) is NOTEBOOK]
        for note in self._reader.read_listed(sorted(e for e in entries if not e.problem)):
            if isinstance(note, Note):
                yield [
                    CellFacts(
                        place_in(note, cell.index),
                        cell.type,
                        cell.source,
                        "\n".join(output.text for output in cell.outputs),
                        cell.execution_count,
                    )
                    for cell in note.cells
                    if not cell.locked
                ]

    def paths(self, scopes: list[str]) -> list[str]:
        entries = (e for scope in scopes for e in sorted(self._reader.walk(scope, notes_only=True)))
        files = [e for e in dict.fromkeys(entries) if is_a_note(e)]
        notes = (note for note in self._reader.read_listed(files) if isinstance(note, Note))
        return [note.path for note in notes if is_original(note)]

    def links(self, within: str) -> list[Link]:
        with self._surveyed():
            found = self._link_cache.links(self._survey)
        return [link for link in found if is_within(link.place.path, within)]

    def lineage(self, about: str) -> list[Access]:
        with self._surveyed(depth=Depth.LINEAGE):
            return lineage.touching(lineage.lineage(self._survey), about)

    def stale(self, within: str) -> list[StaleResult]:
        with self._surveyed(depth=Depth.LINEAGE):
            found = lineage.stale_results(self._survey)
        return [s for s in found if is_within(s.place.path, within) or is_within(s.result, within)]

    def metrics(self, within: str, name: str) -> list[Metric]:
        wanted = name_of(name.strip()).lower()
        with self._surveyed(within) as notes:
            return [m for note in notes for m in note.metrics if wanted in ("", m.name.lower())]

    def health(self, within: str) -> list[Concern]:
        with self._surveyed(depth=Depth.HEALTH):
            found = health.concerns(self._survey, self._link_cache.links(self._survey))
        return [concern for concern in found if is_within(concern.place.path, within)]

    def timeline(self, within: str, after: str, before: str) -> list[Activity]:
        first = str(period(after)[0]) if after else ""
        last = str(period(before)[1]) if before else "9999-12-31"
        with self._surveyed(within) as notes:
            found = [a for note in notes for a in self._activity(note) if first <= a.day <= last]
        return sorted(found, key=lambda activity: activity.day, reverse=True)

    def plots(self, within: str, limit: int, among: list[str] | None) -> list[Plot]:
        with self._surveyed(within) as notes:
            drawn = [note.facts.path for note in notes if note.facts.plots]
            drawn.sort(key=self._survey.changed, reverse=True)
        if among is not None:
            have_plots = set(drawn)
            drawn = [path for path in dict.fromkeys(among) if path in have_plots]
        return plots.plots(self._reader, drawn, limit)

    def to_map(self, within: str) -> list[str]:
        """The notes that a map has room for, taken evenly from all."""
        with self._surveyed(within) as notes:
            return [note.facts.path for note in _sample(notes)]

    def atlas(self, within: str, meanings: dict[str, bytes]) -> Atlas:
        with self._surveyed(within) as notes:
            shown = _sample(notes)
        return atlas_of(shown, meanings, len(notes) - len(shown))

    @contextlib.contextmanager
    def _surveyed(self, within: str = "", depth: Depth = Depth.CONTENTS) -> Iterator[list[Summary]]:
        """Locks are as they are now, since every request looks at the files afresh."""
        with self._one_at_a_time:
            self._survey.refresh(within, depth)
            yield list(self._survey.notes.values())

    def _dated(self, facts: NoteFacts) -> NoteFacts:
        return dataclasses.replace(facts, changed=minute_of(self._survey.changed(facts.path)))

    def _activity(self, note: Summary) -> list[Activity]:
        path, title, history = note.facts.path, note.facts.title, self._survey.history
        days = [Activity(note.facts.date, path, title, "stated")] if note.facts.date else []
        if not history.is_committed(path):
            days.append(Activity(day_of(self._survey.changed(path)), path, title, "file time"))
        days += [Activity(day_of(time), path, title, "git") for time in history.commits(path)]
        return list({activity.day: activity for activity in days}.values())


def _sample(notes: list[Summary]) -> list[Summary]:
    count = min(len(notes), MAX_POINTS)
    return [notes[number * len(notes) // count] for number in range(count)]
