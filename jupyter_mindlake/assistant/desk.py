"""Everything that the tools work with during one turn."""

import asyncio
import dataclasses
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from jupyter_mindlake.assistant.scope import Scope
from jupyter_mindlake.assistant.sources import Sources
from jupyter_mindlake.changes.plan import Author, Plan
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.changes.writer import Writer
from jupyter_mindlake.connections.model import Model
from jupyter_mindlake.core.events import Card
from jupyter_mindlake.core.settings import Settings
from jupyter_mindlake.index.client import Index
from jupyter_mindlake.insights.insights import Insights
from jupyter_mindlake.memory import preferences
from jupyter_mindlake.memory.captures import Captures
from jupyter_mindlake.memory.live_locks import read_for_a_model
from jupyter_mindlake.memory.wiki import Wiki
from jupyter_mindlake.notes.links import linked_paths
from jupyter_mindlake.notes.locks import Locks, locks_in
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.wiki import LOG, is_page
from jupyter_mindlake.sources.kept import KeptSources

_SMALL_RESULT_CHARACTERS = 2600
_LARGE_RESULT_CHARACTERS = 16_000


@dataclass
class Desk:
    index: Index
    insights: Insights
    writer: Writer
    kept_sources: KeptSources
    captures: Captures
    wiki: Wiki
    settings: Settings
    scope: Scope
    author: Author
    result_characters: int = _LARGE_RESULT_CHARACTERS
    """How long one tool result may be."""
    best_last: bool = False
    """Put the best passage of a search next to the question, where a small model looks."""
    sources: Sources = field(default_factory=Sources)
    seen: dict[str, Locks] = field(default_factory=dict)
    """The notes shown to the model, each with the locks that held whenever it was shown."""
    seen_earlier: list[str] = field(default_factory=list)
    """The notes shown in the chat's earlier turns."""
    told: set[str] = field(default_factory=set)
    """The files whose text is in the system prompt."""
    said: str = ""
    """All that the user has typed in the chat."""

    @property
    def workspace(self) -> Workspace:
        return self.writer.workspace

    def suit(self, model: Model) -> None:
        limit = _SMALL_RESULT_CHARACTERS if model.is_small else _LARGE_RESULT_CHARACTERS
        self.result_characters = min(limit, model.context_tokens * 2 // 3)
        self.best_last = model.is_small

    def may(self, tool: str) -> bool:
        """Whether a tool that depends on a setting, or on the scope, is on offer."""
        switches = {
            "list_tasks": self.settings.share_tasks,
            "find_contact": self.settings.contacts,
            "read_source": self.scope.is_note,
            "write_page": self.scope.holds(LOG),
            "append_log": self.scope.holds(LOG),
            "run_cell": self.settings.allow_running,
            "run_command": self.settings.allow_running,
        }
        return switches.get(tool, True)

    def admit(self, path: str) -> str:
        return self.scope.admit(self.workspace.boundary, path)

    def is_withheld(self, path: str) -> bool:
        """Whether it is a wiki page that the index finds, but that must not even be named."""
        return is_page(path) and self.workspace.reader.is_locked(path)

    async def read(self, path: str) -> Note:
        note = await read_for_a_model(self.workspace, self.admit(path))
        if note.wiki_role in ("index", "log"):  # they quote what they link to
            for linked in await asyncio.to_thread(linked_paths, note.text, note.path):
                self.saw(linked)
        self.saw(note.path, locks_in(note))
        await asyncio.to_thread(self._mark_stale_outputs, note)
        return note

    def saw(self, path: str, locks: Locks = ()) -> None:
        """A second look does not take back what the first one showed."""
        held = Counter(self.seen.get(path, locks)) & Counter(locks)
        self.seen[path] = tuple(held.elements())

    async def change(self, summary: str, planning: Callable[[], Awaitable[Plan]]) -> Card:
        async def plan() -> Plan:
            return preferences.disclosed(await planning())

        return await self.writer.attempt(summary, plan(), self.author)

    def _mark_stale_outputs(self, note: Note) -> None:
        runs = {cell.index: cell.run for cell in note.cells if cell.outputs}
        stale = self.writer.journal.stale_among(list(runs.values())) if runs else set()
        for index, run in runs.items():
            if run in stale:
                note.cells[index] = dataclasses.replace(note.cells[index], state="stale")
