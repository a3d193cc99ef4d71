"""What a caller asks of the assistant."""

from dataclasses import dataclass, field

from jupyter_mindlake.assistant.context import Attachment
from jupyter_mindlake.assistant.scope import Scope
from jupyter_mindlake.connections.choice import ModelChoice
from jupyter_mindlake.core.settings import Autonomy


@dataclass(frozen=True)
class Question:
    text: str
    chat: str = ""
    """The chat to carry on, or a new id, or empty."""
    scope: Scope = field(default_factory=Scope)
    """For a new chat."""
    temporary: bool = True
    """For a new chat: it is never saved."""
    attachments: list[Attachment] = field(default_factory=list)
    model: ModelChoice | None = None
    autonomy: Autonomy | None = None
    can_approve: bool = False
    """The caller will answer plans that wait for approval."""
    retry: bool = False
    """Drop the chat's last exchange if it failed."""
    may_leave: bool = False
    """The user has agreed that a chat which ran on this computer goes on in the cloud."""
