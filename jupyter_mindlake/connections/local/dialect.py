"""How one family of models is prompted, and how its replies are parsed."""

import contextlib
import json
import re
import uuid
from collections.abc import Iterator
from typing import Any

from jupyter_mindlake.connections.local import grammar
from jupyter_mindlake.connections.model import Message, Prompt, Thought, ToolCall, ToolSpec
from jupyter_mindlake.core.errors import ModelError

_TOOL_INSTRUCTIONS = """

If the sources do not settle the matter, call a tool like this:
<tool_call>{{"name": "search_notes", "arguments": {{"query": "some words"}}}}</tool_call>
The tools:
{tools}"""

# Goes before a chat template that ignores calls. Tags must come from the template, because the
# same text in a message is encoded as ordinary text.
_INLINE_CALLS = r"""
{%- set inlined = namespace(messages=[]) %}
{%- for message in messages %}
  {%- set role = "user" if message.role == "tool" else message.role %}
  {%- set content %}
    {%- if message.role == "tool" %}
      {{- "<tool_response>\n" + message.content + "\n</tool_response>" }}
    {%- else %}
      {{- message.content }}
      {%- for call in message.tool_calls or [] %}
        {{- "<tool_call>\n" + call.function | tojson + "\n</tool_call>" }}
      {%- endfor %}
    {%- endif %}
  {%- endset %}
  {%- set inlined.messages = inlined.messages + [{"role": role, "content": content}] %}
{%- endfor %}
{%- set messages = inlined.messages -%}
"""
_JSON_RESPONSE = {
    "defaults": {"role": "assistant"},
    "start_anchor": "\0",
    "fields": {
        "thinking": {"open": "<think>", "close": "</think>", "content": "text"},
        "tool_calls": {
            "open": "<tool_call>",
            "close": "</tool_call>",
            "repeats": True,
            "content": "json",
            "transform": {"type": "function", "function": "{content}"},
        },
        "content": {"content": "text"},
    },
}
_GEMMA_RESPONSE = {
    "defaults": {"role": "assistant"},
    "start_anchor": "\0",
    "fields": {
        "thinking": {"open": "<|channel>thought\n", "close": "<channel|>", "content": "text"},
        "tool_calls": {
            "open_pattern": r"<\|tool_call>call:(?P<name>\w+)",
            "close": "<tool_call|>",
            "repeats": True,
            "content": "json",
            "content_args": {"unquoted_keys": True, "string_delims": [['<|"|>', '<|"|>']]},
            "transform": {"function": {"name": "{name}", "arguments": "{content}"}},
        },
        "content": {"content": "text"},
    },
}
_UNTAGGED_CALL_START = '{"name": "'
_MODE_SWITCH = re.compile(r"/(?=think|no_think|system_override)")
"""SmolLM3's template obeys and deletes these anywhere in the system text, even in a path."""

_PROBE_CALL = ToolCall("0", "probe_tool", {"probe_argument": 1})
_PROBE = Prompt(
    "",
    [
        Message("user", "?"),
        Message("assistant", "", (_PROBE_CALL,)),
        Message("tool", "probe result", (_PROBE_CALL,)),
    ],
    [ToolSpec(_PROBE_CALL.name, "probe description", {"type": "object", "properties": {}})],
)


class Dialect:
    def __init__(self, tokenizer: Any, response_template: dict[str, Any] | None = None) -> None:
        """What the chat template renders is found by trying it."""
        if not tokenizer.chat_template:
            raise ModelError("This model has no chat template. Choose an instruction-tuned one.")
        self._tokenizer = tokenizer
        self._added_tokens = tokenizer.get_added_vocab()
        self._template: str = tokenizer.get_chat_template(tools=[])
        self._is_gemma = "<|tool_call>" in self._added_tokens
        self._lists_tools, self._has_results_field = True, False
        self._response_template: Any = _GEMMA_RESPONSE if self._is_gemma else response_template
        if self._is_gemma:
            # The first published template prints a `tool` message as a turn of its own.
            self._has_results_field = "<|tool_response>response:" not in self._render(_PROBE)
        elif not (response_template and "probe_argument" in self._render(_PROBE)):
            self._template, self._response_template = _INLINE_CALLS + self._template, _JSON_RESPONSE
            text = self._render(_PROBE)
            self._lists_tools = "probe description" in text and text.count("<tool_call>") > 1

    def encode(self, prompt: Prompt) -> list[int]:
        # Control tokens inside a note stay text.
        ids: list[int] = self._apply_template(prompt, sanitize_control_tokens=True)
        return self._join_model_turns(ids) if self._has_results_field else ids

    def build_grammar(self, prompt: Prompt) -> grammar.Grammar | None:
        if prompt.schema:
            return grammar.build_json_answer(prompt.schema)
        if not prompt.tools:
            return None
        if self._is_gemma:
            return grammar.build_gemma_calls(prompt.tools, self._added_tokens)
        if self._response_template["fields"].get("tool_calls", {}).get("close") == "</tool_call>":
            return grammar.build_json_calls(prompt.tools, self._added_tokens)
        return None  # an unknown syntax: a wrong call is refused, and the model told

    def create_parser(self, prompt_ids: list[int], prompt: Prompt) -> ReplyParser:
        # With thinking off, only another family's template can leave a region open.
        is_ours = self._response_template in (_GEMMA_RESPONSE, _JSON_RESPONSE)
        parser = self._tokenizer.get_response_parser(
            self._response_template,
            prefix=[] if is_ours else prompt_ids,
            tools=list(map(_format_tool, prompt.tools)) or None,
            token_ids=True,
        )
        return ReplyParser(parser, {tool.name for tool in prompt.tools})

    def _render(self, prompt: Prompt) -> str:
        return str(self._apply_template(prompt, tokenize=False))

    def _apply_template(self, prompt: Prompt, **options: bool) -> Any:
        system, tools = prompt.system, list(map(_format_tool, prompt.tools))
        if "/no_think" in self._template:
            system = _MODE_SWITCH.sub("/\N{WORD JOINER}", system)
        if tools and not self._lists_tools:
            system, tools = system + _describe_tools(prompt.tools), []
        return self._tokenizer.apply_chat_template(
            [{"role": "system", "content": system}, *self._format_messages(prompt.messages)],
            tools=tools or None,
            chat_template=self._template,
            add_generation_prompt=True,
            enable_thinking=False,  # on a laptop it would delay each answer by minutes
            return_dict=False,
            **options,
        )

    def _format_messages(self, messages: list[Message]) -> list[dict[str, Any]]:
        chat: list[dict[str, Any]] = []
        for message in messages:
            entry: dict[str, Any] = {"role": message.role, "content": message.text}
            if message.role == "tool" and self._has_results_field:
                result = {"name": message.calls[0].name, "response": message.text}
                chat[-1].setdefault("tool_responses", []).append(result)
                continue
            if message.role == "tool":
                entry |= {"name": message.calls[0].name, "tool_call_id": message.calls[0].id}
            elif message.calls:
                entry["tool_calls"] = list(map(_format_call, message.calls))
                if self._is_gemma:  # it would print the text after the results, and end the turn
                    entry["content"] = ""
            chat.append(entry)
        return chat

    def _join_model_turns(self, ids: list[int]) -> list[int]:
        """The first template reopens the model's turn after results, though it is still open."""
        reopening = self._tokenizer.encode(
            "<tool_response|><|turn>model\n", add_special_tokens=False
        )
        text, pattern = ("".join(map(chr, tokens)) for tokens in (ids, reopening))
        return list(map(ord, text.replace(pattern, pattern[0])))


class ReplyParser:
    """Sorts generated tokens into text, thoughts and tool calls.

    SmolLM3 often leaves out a call's tags, so text that may be such a call is held back.
    """

    def __init__(self, parser: Any, tool_names: set[str]) -> None:
        self._parser = parser
        self._tool_names = tool_names
        self._text = ""
        self._emitted_length = 0
        self.message = Message("assistant", "")

    def feed(self, tokens: list[int]) -> Iterator[str | Thought]:
        yield from self._consume_events(self._parser.feed(tokens))
        start = self._text[: len(_UNTAGGED_CALL_START)]
        if not (self._tool_names and _UNTAGGED_CALL_START.startswith(start)):
            yield from self._flush_text()

    def finish(self) -> Iterator[str | Thought]:
        parsed, events = self._parser.finalize()
        yield from self._consume_events(events)
        found = [call["function"] for call in parsed.get("tool_calls", [])]
        with contextlib.suppress(ValueError, KeyError, TypeError):
            if (
                not self._emitted_length
                and (call := json.loads(self._text))["name"] in self._tool_names
            ):
                found, self._text = [call], ""
        yield from self._flush_text()
        calls = [ToolCall(uuid.uuid4().hex[:9], c["name"], c.get("arguments", {})) for c in found]
        self.message = Message("assistant", self._text, tuple(calls))

    def _consume_events(self, events: list[dict[str, Any]]) -> Iterator[Thought]:
        for event in events:
            if event["type"] == "region_chunk" and event["field"] == "content":
                self._text += event["text"]
            elif event["type"] == "region_chunk" and event["field"] != "tool_calls":
                yield Thought(event["text"])

    def _flush_text(self) -> Iterator[str]:
        if text := self._text[self._emitted_length :]:
            self._emitted_length = len(self._text)
            yield text


def _describe_tools(tools: list[ToolSpec]) -> str:
    lines = (
        f"{tool.name}({', '.join(tool.parameters['required'])}): "
        + tool.description.partition(". ")[0]
        for tool in tools
    )
    return _TOOL_INSTRUCTIONS.format(tools="\n".join(lines))


def _format_call(call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": call.arguments}
    return {"id": call.id, "type": "function", "function": function}


def _format_tool(tool: ToolSpec) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}
