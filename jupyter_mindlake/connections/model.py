"""The small interface in front of every model."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

from pydantic import ConfigDict, with_config

from jupyter_mindlake.core.events import Usage
from jupyter_mindlake.core.masking import mask


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any] | str
    """A string is JSON that has not been checked."""


@with_config(ConfigDict(val_json_bytes="base64"))
@dataclass(frozen=True)
class Image:
    media_type: str
    data: bytes


@dataclass(frozen=True)
class Result:
    """What a tool gives back."""

    text: str
    failed: bool = False
    images: tuple[Image, ...] = ()

    def masked(self) -> Result:
        return replace(self, text=mask(self.text))


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    """The calls that the assistant makes, or the one call that a tool's result answers."""
    images: tuple[Image, ...] = ()
    native: object = None
    """The reply in the provider's own form, with signatures that it wants back."""


@dataclass(frozen=True)
class Prompt:
    system: str
    messages: list[Message]
    tools: list[ToolSpec] = field(default_factory=list)
    schema: dict[str, Any] | None = None
    """Asks for an answer in JSON, of this shape."""
    max_tokens: int | None = None
    background: bool = False
    """For a job, which gives way to a chat."""

    def as_one_text(self) -> str:
        """The messages, for a model that takes no history."""
        if len(self.messages) == 1:
            return self.messages[0].text
        return "\n\n".join(f"{m.role.capitalize()}: {m.text}" for m in self.messages)


@dataclass(frozen=True)
class Thought:
    text: str


@dataclass(frozen=True)
class Reply:
    message: Message
    usage: Usage


class Model(Protocol):
    @property
    def context_tokens(self) -> int: ...

    @property
    def is_small(self) -> bool:
        """It reads slowly and loses its way in long prompts, so it is given less."""

    def reply(self, prompt: Prompt) -> AsyncGenerator[str | Thought | Reply]:
        """Text and thoughts as they come, and last the whole reply. Raises ModelError."""
