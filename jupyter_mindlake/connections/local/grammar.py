"""Holding a model to a schema, so that no tool call or structured answer is malformed."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

import llguidance.hf
import numpy as np
from llguidance import LLMatcher, LLTokenizer

from jupyter_mindlake.connections.local.inference.decoder import Logits
from jupyter_mindlake.connections.model import ToolSpec

_JSON_SPACING = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
_TAIL_TOKENS = 12


@dataclass(frozen=True)
class Grammar:
    lark: str
    trigger: str = ""
    """The text after which it holds. With none, it holds from the start."""


def build_json_answer(schema: dict[str, Any]) -> Grammar:
    return Grammar(f"start: {_format_json_rule(schema)}")


def build_json_calls(tools: list[ToolSpec], token_ids: dict[str, int]) -> Grammar:
    """`<tool_call>{"name": ..., "arguments": ...}</tool_call>`."""
    calls = [
        _build_object_schema(
            {
                "name": {"const": t.name},
                "arguments": _build_object_schema(
                    t.parameters["properties"], t.parameters["required"]
                ),
            }
        )
        for t in tools
    ]
    body = f'"\\n"? {_format_json_rule({"anyOf": calls})} "\\n"?'
    if "<tool_call>" in token_ids:
        return Grammar(f"start: {body} <[{token_ids['</tool_call>']}]>", "<tool_call>")
    # The closing bracket may share a token with what follows, so the grammar starts before it.
    return Grammar(f'start: ">" {body} "</tool_call>"', "<tool_call")


def build_gemma_calls(tools: list[ToolSpec], token_ids: dict[str, int]) -> Grammar:
    """`<|tool_call>call:NAME{key:<|"|>text<|"|>}<tool_call|>`, with its keys sorted."""
    quote, close = (f"<[{token_ids[token]}]>" for token in ('<|"|>', "<tool_call|>"))

    def value(schema: dict[str, Any]) -> str:
        if "enum" in schema:
            return f"{quote} ({' | '.join(map(json.dumps, schema['enum']))}) {quote}"
        if schema["type"] == "array":
            return f'"[" ({value(schema["items"])} ("," {value(schema["items"])})*)? "]"'
        plain = {"integer": "/-?(0|[1-9][0-9]{0,8})/", "boolean": '("true" | "false")'}
        return plain.get(schema["type"], f"{quote} TEXT? {quote}")

    def arguments(tool: ToolSpec) -> str:
        fields, required = (
            sorted(tool.parameters["properties"].items()),
            tool.parameters["required"],
        )
        ways = []
        for first, (name, schema) in enumerate(fields):  # one way for each key that can come first
            later = [
                f'(",{n}:" {value(s)}){"" if n in required else "?"}'
                for n, s in fields[first + 1 :]
            ]
            ways.append(" ".join([f'"{name}:" {value(schema)}', *later]))
            if name in required:
                break
        return f"({' | '.join(ways)}){'' if required else '?'}" if ways else ""

    calls = " | ".join(f'"call:{tool.name}{{" {arguments(tool)} "}}"' for tool in tools)
    return Grammar(f"start: ({calls}) {close}\nTEXT: /[^\\x00-\\x08]+/", "<|tool_call>")


class TokenSelector:
    """Selects the likeliest token that the grammar allows."""

    def __init__(self, tokenizer: Any, grammar: Grammar | None, end_token: int) -> None:
        self._tokenizer = tokenizer
        self._grammar = grammar
        self._end_token = end_token
        self._recent: list[int] = []
        self._matcher: LLMatcher | None = None
        self._is_triggered = bool(grammar and not grammar.trigger)

    @property
    def is_constrained(self) -> bool:
        return self._is_triggered or self._matcher is not None

    def __call__(self, logits: Logits) -> int:
        if self._grammar is None:
            return logits.select_best()
        if self._is_triggered:
            vocabulary = _build_vocabulary(self._tokenizer, len(logits.approximate))
            self._matcher = LLMatcher(vocabulary, self._grammar.lark, log_level=0)
            self._is_triggered = False
        if self._matcher is not None:
            return self._select_allowed(self._matcher, logits)
        if not self._grammar.trigger:
            return self._end_token  # the structured answer is complete
        token = logits.select_best()
        self._recent = [*self._recent[-_TAIL_TOKENS:], token]
        self._is_triggered = self._tokenizer.decode(self._recent).endswith(self._grammar.trigger)
        return token

    def _select_allowed(self, matcher: LLMatcher, logits: Logits) -> int:
        token = logits.select_best(np.frombuffer(matcher.compute_logit_bias(), np.uint8))
        if not matcher.consume_token(token):
            raise ValueError(f"The answer cannot be held to its schema: {matcher.get_error()}")
        if matcher.is_stopped():
            self._matcher, self._recent = None, []
        return token


@cache
def _build_vocabulary(tokenizer: Any, size: int) -> LLTokenizer:
    return llguidance.hf.from_tokenizer(tokenizer, max(size, len(tokenizer)))


def _build_object_schema(
    properties: dict[str, Any], required: list[str] | None = None
) -> dict[str, Any]:
    required = list(properties) if required is None else required
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


def _format_json_rule(schema: dict[str, Any]) -> str:
    return f"%json {json.dumps({**schema, 'x-guidance': _JSON_SPACING})}"
