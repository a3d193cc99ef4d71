"""What the server and a browser tab say to each other over the websocket."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Discriminator

from jupyter_mindlake.changes.plan import CellRun
from jupyter_mindlake.index.results import IndexStatus
from jupyter_mindlake.owner.owner import Topic


@dataclass(frozen=True)
class CellTarget:
    """One cell of a notebook as it is to be."""

    keep: int | None
    """The index of the present cell that this is, or None for a new cell."""
    source: str | None = None
    """A kept cell's new source, or None to leave it."""
    cell: str = ""
    """A new cell's JSON."""


@dataclass(frozen=True)
class Command:
    """Something to do with an open document."""

    verb: Literal["inspect", "read", "edit", "save", "reload", "move", "close", "run"]
    path: str
    expected: list[str | None] | None = None
    """The text, or each cell's source, that the tab must find before it acts. None matches any."""
    text: str | None = None
    """The new text of a file, or its new path."""
    cells: list[CellTarget] | None = None
    cell: int | None = None


@dataclass(frozen=True)
class Reply:
    """The result of a command."""

    has_unsaved_work: bool = False
    """For `inspect`, and for `edit` as it was before the edit."""
    content: str | None = None
    """For `read`, unless the file is the same. For `edit`, only if `expected` was not found."""
    trusted_cells: list[int] = field(default_factory=list)
    """For `edit`, the indexes of the cells that were trusted before it."""
    run: CellRun | None = None


@dataclass(frozen=True)
class Welcome:
    prefix: str
    """Put before a path in the vault, it gives Jupyter's path."""
    type: Literal["welcome"] = "welcome"


@dataclass(frozen=True)
class Changed:
    topic: Topic
    type: Literal["changed"] = "changed"


@dataclass(frozen=True)
class IndexReport:
    status: IndexStatus
    type: Literal["index"] = "index"


@dataclass(frozen=True)
class Request:
    id: int
    command: Command
    type: Literal["request"] = "request"


@dataclass(frozen=True)
class Cancellation:
    """The server no longer waits for this request."""

    id: int
    type: Literal["cancellation"] = "cancellation"


@dataclass(frozen=True)
class HeldDocument:
    path: str
    notebook: bool
    shared: bool
    """Real-time collaboration keeps all tabs' copies the same."""


@dataclass(frozen=True)
class Holding:
    """Sent whenever a document is opened, saved, reloaded, renamed or closed."""

    documents: list[HeldDocument]
    type: Literal["holding"] = "holding"


@dataclass(frozen=True)
class Response:
    id: int
    reply: Reply = field(default_factory=Reply)
    error: str | None = None
    type: Literal["response"] = "response"


ToTab = Annotated[Welcome | Changed | IndexReport | Request | Cancellation, Discriminator("type")]
FromTab = Annotated[Holding | Response, Discriminator("type")]
