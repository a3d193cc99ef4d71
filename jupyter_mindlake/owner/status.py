"""How things stand with a vault."""

from dataclasses import dataclass

from jupyter_mindlake.index.results import IndexStatus


@dataclass(frozen=True)
class Status:
    index: IndexStatus
    model: str | None
    """None while AI is off."""
    autonomy: str
    waiting: int
    """The changes that wait for approval in the sidebar."""
