"""A provider's model, behind our own interface."""

import os
from collections.abc import AsyncGenerator
from typing import Any

import httpx2
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from jupyter_mindlake.connections.api.clients import build_model
from jupyter_mindlake.connections.api.failures import explain
from jupyter_mindlake.connections.api.providers import COMPATIBLE, Provider
from jupyter_mindlake.connections.model import Message, Prompt, Reply, Thought, ToolCall
from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.core.events import Usage
from jupyter_mindlake.core.masking import mask
from jupyter_mindlake.core.settings import Settings

os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")

_UNKNOWN_CONTEXT_TOKENS = 32_000
_TIMEOUT = httpx2.Timeout(600, connect=15)


class ApiModel:
    """Making one imports its SDK, which takes a second or two."""

    is_small = False

    def __init__(self, provider: Provider, name: str, key: str, settings: Settings) -> None:
        self._provider, self._name, self._key = provider, name, key
        self._http = httpx2.AsyncClient(timeout=_TIMEOUT, trust_env=not provider.on_this_computer)
        self._model = build_model(provider, name, key, self._http)
        self.context_tokens = self._model.context_window or _UNKNOWN_CONTEXT_TOKENS
        self._sees = bool(self._model.profile.get("supports_image_input"))
        if provider.id == COMPATIBLE:  # its model's name says nothing of how it is served
            self.context_tokens, self._sees = settings.context_tokens, settings.endpoint_sees

    async def aclose(self) -> None:
        await self._http.aclose()

    async def reply(self, prompt: Prompt) -> AsyncGenerator[str | Thought | Reply]:
        tools = [
            ToolDefinition(
                name=t.name, description=t.description, parameters_json_schema=t.parameters
            )
            for t in prompt.tools
        ]
        parameters = ModelRequestParameters(function_tools=tools)
        history = self._history(prompt)
        try:
            async with model_request_stream(
                self._model, history, model_request_parameters=parameters
            ) as stream:
                async for event in stream:
                    if piece := _piece_of(event):
                        yield piece
                response = stream.get()
        except (exceptions.AgentRunError, exceptions.UserError, httpx2.HTTPError) as error:
            # Not chained: a provider's message may quote the key, and a traceback gets logged.
            raise ModelError(explain(error, self._provider, self._name, self._key)) from None
        self._require_whole(response)
        calls = tuple(
            ToolCall(c.tool_call_id, c.tool_name, c.args or {}) for c in response.tool_calls
        )
        used = response.usage
        yield Reply(
            Message("assistant", response.text or "", calls, native=response),
            Usage(used.input_tokens, used.output_tokens, used.cache_read_tokens),
        )

    def _require_whole(self, response: messages.ModelResponse) -> None:
        name = self._provider.name
        # A provider whose stream just stops leaves no finish reason.
        if (
            response.state != "complete"
            or response.finish_reason == "error"
            or (response.finish_reason is None and not response.tool_calls)
        ):
            raise ModelError(f"The answer from {name} was cut off. Try again.")
        if response.finish_reason == "length":
            raise ModelError("The answer reached the model's length limit. Ask for less at once.")
        if response.finish_reason == "content_filter":
            raise ModelError(f"{name} declined to answer this. Reword it, or use another model.")

    def _history(self, prompt: Prompt) -> list[messages.ModelMessage]:
        history: list[messages.ModelMessage] = []
        parts: list[messages.ModelRequestPart] = [messages.SystemPromptPart(mask(prompt.system))]
        for message in prompt.messages:
            if message.role == "assistant":
                history += [messages.ModelRequest(parts), _as_response(message)]
                parts = []
            elif message.role == "user":
                parts.append(messages.UserPromptPart(mask(message.text)))
            else:
                shown = message.images if self._sees else ()
                images = [messages.BinaryContent(i.data, media_type=i.media_type) for i in shown]
                content = [mask(message.text), *images] if images else mask(message.text)
                parts.append(
                    messages.ToolReturnPart(message.calls[0].name, content, message.calls[0].id)
                )
        return [*history, messages.ModelRequest(parts)]


def _as_response(message: Message) -> messages.ModelResponse:
    if isinstance(message.native, messages.ModelResponse):
        return message.native
    # Written by a local model, which saw the notes unmasked.
    calls = [messages.ToolCallPart(c.name, _masked(c.arguments), c.id) for c in message.calls]
    text = [messages.TextPart(mask(message.text))] if message.text else []
    return messages.ModelResponse([*text, *calls])


def _masked(arguments: dict[str, Any] | str) -> dict[str, Any] | str:
    if isinstance(arguments, str):
        return mask(arguments)
    return {name: mask(v) if isinstance(v, str) else v for name, v in arguments.items()}


def _piece_of(event: messages.ModelResponseStreamEvent) -> str | Thought | None:
    match event:
        case messages.PartStartEvent(part=messages.TextPart(content=text)):
            return text
        case messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=text)):
            return text
        case messages.PartStartEvent(part=messages.ThinkingPart(content=text)):
            return Thought(text)
        case messages.PartDeltaEvent(delta=messages.ThinkingPartDelta(content_delta=str(text))):
            return Thought(text)
    return None
