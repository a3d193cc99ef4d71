"""What someone wants done to the vault."""

import uuid
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from jupyter_mindlake.changes.content import Content, align
from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.core.events import Action, Card
from jupyter_mindlake.core.settings import Autonomy


@dataclass(frozen=True)
class Step:
    action: Action
    path: str
    destination: str | None = None
    """Where a move or copy goes. For `trash` and `recover`, the name in our trash."""
    before: bytes | None = None
    """For an edit, the content that it was worked out from."""
    after: bytes | None = None
    goes_with: str | None = None
    """The file whose tick decides this step, if not its own."""
    mechanical: bool = False
    """Worked out by us and not by a model, so a loss check has nothing to find."""
    made_from: Content | None = None
    """The note that a new one is a variant of, whose embeds are no news."""
    warnings: tuple[str, ...] = ()
    """What the planner knows that this step breaks or loses. Shown on the step's card line."""

    @property
    def line(self) -> str:
        return self.goes_with or self.path

    @cached_property
    def old(self) -> Content:
        """Kept, as is `new`, because each check would otherwise parse a large notebook again."""
        return Content(self.path, self.before or b"")

    @cached_property
    def new(self) -> Content:
        return Content(self.path, self.after or b"")

    @cached_property
    def origins(self) -> list[int | None]:
        return align(self.old, self.new)


@dataclass(frozen=True)
class Plan:
    summary: str
    steps: list[Step]
    """Edits come before moves, so that each step can be checked against the vault as it is."""
    replan: Callable[[Collection[str]], Plan] | None = None
    """Builds the plan without the given unticked lines, where steps depend on which others run."""
    recheck: Callable[[list[Step]], Awaitable[list[str]]] | None = None
    """Returns warnings about what changed in the vault while the given steps awaited approval."""
    undoes: int | None = None
    from_history: bool = False

    def exclude_lines(self, unticked: Collection[str]) -> Plan:
        if not unticked:
            return self
        if self.replan:
            return self.replan(unticked)
        steps = [step for step in self.steps if step.line not in unticked]
        return replace(self, summary=f"{self.summary}, except {', '.join(unticked)}", steps=steps)


@dataclass(frozen=True)
class Decision:
    approved: bool
    ticked: list[str] | None = None
    """The paths of the lines to run. None means all."""
    anyway: bool = False
    """The person has seen the card's warnings."""


Approver = Callable[[Card], Awaitable[Decision | None]]
"""Asks a person. None means that there is nobody to ask."""


@dataclass(frozen=True)
class Author:
    """Who asks for changes, during one turn."""

    name: str
    turn: str
    autonomy: Autonomy
    approver: Approver | None = None
    baselines: dict[str, bytes] = field(default_factory=dict)
    """Each note as it was when the turn began, so that small losses cannot add up unseen."""
    origin: tuple[str, str] = ("", "")
    """The id and the argument of the action that proposed the changes."""
    on_card: Callable[[Card], None] = lambda _: None
    """Receives each card when it has ended, even if the turn was cancelled."""


def the_user(approver: Approver | None = None) -> Author:
    """What the person asks for directly goes to `approver` only if it has warnings."""
    return Author("user", uuid.uuid4().hex, "autonomous", approver)


class StaleDocumentError(ChangeError):
    """An editor does not hold the text that an edit expects. `data` is its present content."""

    def __init__(self, path: str, data: bytes) -> None:
        super().__init__(f"{path} keeps changing in its editor. Try again.")
        self.data = data


class TabClosedError(ChangeError):
    """The tab went away before it answered, so whatever it started may be going on."""


@dataclass(frozen=True)
class CellRun:
    index: int
    """Where the cell is after the run, or -1 if it was deleted meanwhile."""
    has_succeeded: bool


class OpenDocuments(Protocol):
    """The editors that hold files of the vault. Each method raises ChangeError to refuse."""

    def is_open(self, path: str) -> bool: ...

    async def unsaved(self, path: str) -> bytes | None:
        """The content of an open document, if it may differ from the file."""

    async def has_unsaved_work(self, path: str) -> bool:
        """Metadata that a kernel wrote on opening is not unsaved work."""

    async def require_editable(self, path: str) -> None:
        """Refuse now what `edit` would, so that a plan does not stop halfway."""

    async def edit(self, before: Content, after: Content) -> bool:
        """Edit without saving. Return whether the editor already had unsaved work."""

    async def save(self, path: str) -> None: ...

    async def move(self, path: str, destination: str) -> bool:
        """False if no editor holds anything at or under `path`."""

    async def close(self, path: str) -> None:
        """Close what is open at or under `path`, unless it has unsaved work."""

    async def run_cell(self, path: str, index: int, source: str) -> CellRun:
        """Cancelling this interrupts the kernel."""


class UserWriteListener(Protocol):
    """Is told what the user does to files through Jupyter."""

    def before_save(self, path: str) -> None: ...

    def after_save(self, path: str) -> None: ...

    def after_rename(self, path: str, destination: str | None) -> None:
        """`destination` is None if the file or directory has left the vault or was deleted."""
