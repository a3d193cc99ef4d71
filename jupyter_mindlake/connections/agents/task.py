"""What an agent is asked, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path

from jupyter_mindlake.connections.model import Thought
from jupyter_mindlake.core.events import Usage


@dataclass(frozen=True)
class ToolAddress:
    """Our tools over MCP, with a token that is good for this turn only."""

    url: str
    token: str
    names: list[str]


@dataclass(frozen=True)
class Task:
    system: str
    text: str
    folder: Path
    """An empty folder that stays the same through a chat, as agents file sessions under it."""
    tools: ToolAddress | None = None
    session: str | None = None
    recap: str = ""
    """The chat so far, for when the session cannot be resumed."""


@dataclass(frozen=True)
class Finished:
    session: str
    usage: Usage


Piece = str | Thought | Finished
