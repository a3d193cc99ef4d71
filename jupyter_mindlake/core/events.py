"""One turn of a chat, as the sidebar, the magics and the command line all receive it."""

from dataclasses import dataclass, field
from typing import Literal

from jupyter_mindlake.core.place import Place

Action = Literal["create", "edit", "move", "copy", "trash", "recover", "folder", "unfolder", "run"]
Outcome = Literal[
    "waiting",
    "applying",
    "applied",
    "applied_unsaved",
    "partly applied",
    "declined",
    "cancelled",
    "expired",
    "refused",
    "failed",
    "interrupted",
    "discarded",
]
"""`applied` is on disk. `applied_unsaved` is in an editor that has other unsaved work: it becomes
`applied` at the save, or `discarded` if the editor is closed or reloaded without one."""

APPLIED_OUTCOMES: tuple[Outcome, ...] = ("applied", "applied_unsaved")

SAVING_STEP = -1
"""The id of the step that reports a chat which cannot be saved."""


@dataclass(frozen=True)
class CardLine:
    """What a plan does to one file."""

    path: str
    action: Action
    destination: str | None = None
    diff: str = ""
    """A unified diff, or for `run` the exact text to be run."""
    added: int = 0
    removed: int = 0
    warnings: list[str] = field(default_factory=list)
    """What would be lost, or fetched from elsewhere. Only a person can accept these."""
    done: bool = False
    ticked: bool = True
    """False if the person has taken this line out of the plan."""


@dataclass(frozen=True)
class Card:
    """A plan, as it is shown to a person before and after it runs."""

    id: str
    summary: str
    author: str
    lines: list[CardLine]
    outcome: Outcome = "waiting"
    reason: str = ""
    entry: int | None = None
    """Its number in the journal."""

    @property
    def is_applied(self) -> bool:
        return self.outcome in APPLIED_OUTCOMES

    @property
    def has_failed(self) -> bool:
        """A person who declines or cancels has not failed."""
        return self.outcome not in (*APPLIED_OUTCOMES, "declined", "cancelled")


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
        )


@dataclass(frozen=True)
class Answer:
    text: str
    sources: list[Place]
    """What the turn retrieved or read. Those that the answer cites come first."""
    citations: dict[int, Place]
    """The place that each `[n]` in the text stands for."""
    changes: list[Card]
    usage: Usage = Usage()
    stopped: bool = False


@dataclass(frozen=True)
class TextEvent:
    text: str
    type: Literal["text"] = "text"


@dataclass(frozen=True)
class StepEvent:
    """Sent when a step starts, and again with the same id when it ends."""

    id: int
    label: str
    state: Literal["running", "done", "failed"]
    detail: str = ""
    type: Literal["step"] = "step"


@dataclass(frozen=True)
class CitationEvent:
    number: int
    place: Place
    type: Literal["citation"] = "citation"


@dataclass(frozen=True)
class PlanEvent:
    """Sent when a plan waits for approval, and when it has ended."""

    card: Card
    type: Literal["plan"] = "plan"


@dataclass(frozen=True)
class DoneEvent:
    answer: Answer
    type: Literal["done"] = "done"


@dataclass(frozen=True)
class ErrorEvent:
    message: str
    type: Literal["error"] = "error"


Event = TextEvent | StepEvent | CitationEvent | PlanEvent | DoneEvent | ErrorEvent
