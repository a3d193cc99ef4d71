"""What the journal holds. Any process can import this: it needs no other library."""

from dataclasses import dataclass

from jupyter_mindlake.core.events import Action, Outcome


@dataclass(frozen=True)
class JournalStep:
    action: Action
    path: str
    destination: str | None = None
    after_bytes: str = ""
    """A hash of what the step leaves behind."""
    after_content: str = ""
    """The same, of the content only. See `Content.digest`."""
    done: bool = False
    id: int = 0
    unsaved: bool = False
    """It was done in an editor, and is not on disk yet."""


@dataclass(frozen=True)
class JournalEntry:
    id: int
    time: float
    author: str
    turn: str
    summary: str
    outcome: Outcome
    reason: str
    undoes: int | None
    undone: bool
    steps: list[JournalStep]
    action: str = ""
    """The one-step action that proposed it, if one did."""
    argument: str = ""

    @property
    def can_be_undone(self) -> bool:
        done = any(step.done and step.action != "run" for step in self.steps)
        return done and not self.undone and self.undoes is None


@dataclass(frozen=True)
class Version:
    """A note as it was before a change."""

    id: int
    time: float
    author: str
    summary: str
