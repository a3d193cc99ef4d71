"""What actions report. Light enough for any process to import."""

from dataclasses import dataclass, field
from typing import Literal

from jupyter_mindlake.changes.proposal import Proposal
from jupyter_mindlake.index.results import CopyGroup, Hit


@dataclass(frozen=True)
class ActionInfo:
    id: str
    label: str
    on: Literal["files", "folder"] = "files"
    button: str = "Apply"
    """What approves its proposals."""
    needs_ai: bool = True
    takes: Literal["", "language", "query"] = ""
    has_chat: bool = False
    origin: Literal["built in", "user", "macro"] = "built in"


@dataclass(frozen=True)
class ActionResult:
    """What an action has made of one file or folder. It has changed nothing."""

    path: str
    text: str = ""
    facts: dict[str, str] = field(default_factory=dict)
    """What went to the vault table."""
    proposals: list[Proposal] = field(default_factory=list)
    hits: list[Hit] = field(default_factory=list)
    duplicates: list[CopyGroup] = field(default_factory=list)
    problem: str = ""
    chat: str = ""
    type: Literal["result"] = "result"


@dataclass(frozen=True)
class ActionProgress:
    done: int
    total: int
    path: str
    detail: str = ""
    type: Literal["progress"] = "progress"


ActionEvent = ActionProgress | ActionResult
