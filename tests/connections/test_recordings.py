"""Real providers' traffic, replayed. Its tools are not ours, so each call gets a refusal."""

import json
import re

import pytest

from jupyter_mindlake import MindlakeError
from tests.connections.conftest import KEY
from tests.support.files import SHARED, needs_shared
from tests.support.loopback import Response

pytestmark = needs_shared


def recorded(name):
    exchanges = json.loads((SHARED / "recordings" / f"{name}.json").read_text())
    replies = [exchange["response"] for exchange in exchanges]
    return [
        Response(r["body"], r["status"], r["content_type"], {"Retry-After": "0"}) for r in replies
    ]


def replay(vault, provider, model, responses, events=None):
    server = provider(
        model.partition(":")[0], lambda _: responses[min(len(server.requests), len(responses)) - 1]
    )
    on_event = (events if events is not None else []).append
    return vault.ask("Hello", scope="note.md", model=model, on_event=on_event), server.requests


ANSWERS = [
    ("anthropic-text", "anthropic:claude-haiku-4-5", False),
    ("anthropic-parallel-tools", "anthropic:claude-haiku-4-5", False),
    ("anthropic-thinking-tool", "anthropic:claude-haiku-4-5", True),
    ("anthropic-redacted-thinking", "anthropic:claude-haiku-4-5", True),
    ("openai-responses-tool", "openai:gpt-4o", False),
    ("openai-responses-tool", "xai:grok-4", False),
    ("openai-chat-tool", "openrouter:openai/gpt-4o-mini", False),
    ("gemini-tool-signature", "gemini:gemini-3-pro-preview", False),
    ("gemini-two-tools", "gemini:gemini-2.0-flash", False),
    ("groq-tool-use-failed", "groq:openai/gpt-oss-120b", True),
    ("mistral-thinking", "mistral:magistral-medium-latest", True),
    ("deepseek-thinking", "deepseek:deepseek-reasoner", True),
    ("openrouter-reasoning", "openrouter:anthropic/claude-sonnet-4.5", True),
]


@pytest.mark.parametrize(("name", "model", "thinks"), ANSWERS)
def test_a_recorded_answer_streams_through_all_its_rounds(vault, provider, name, model, thinks):
    events, responses = [], recorded(name)
    answer, requests = replay(vault, provider, model, responses, events)

    assert len(requests) == len(responses)
    assert max(re.findall(r"\w+", answer.text), key=len)[:4] in responses[-1].body
    assert answer.usage.output_tokens > 0
    assert any(event.type == "step" and event.label == "Thought" for event in events) == thinks
    assert KEY in str(requests[0].headers)
    if model.startswith(("openai", "xai")):
        assert requests[0].body["store"] is False
    if "claude" in model:
        assert "cache_control" in str(requests[0].body)


@pytest.mark.parametrize(
    ("name", "model", "pattern"),
    [
        ("anthropic-thinking-tool", "anthropic:claude-haiku-4-5", r'"signature":"(\w{16})'),
        ("gemini-tool-signature", "gemini:gemini-3-pro-preview", r'"thoughtSignature": ?"(\w{8})'),
    ],
)
def test_a_thought_signature_goes_back(vault, provider, name, model, pattern):
    responses = recorded(name)
    _, requests = replay(vault, provider, model, responses)
    assert re.search(pattern, responses[0].body)[1] in str(requests[1].body)


@pytest.mark.parametrize(("name", "model"), [case[:2] for case in ANSWERS])
def test_a_stream_that_is_cut_off_is_an_error(vault, provider, name, model):
    last = recorded(name)[-1]
    events = re.split(r"(?<=\n\n)|(?<=\r\n\r\n)", last.body)
    last.body = "".join(events[: max(len(events) // 3, 1)])
    with pytest.raises(MindlakeError, match="cut off"):
        replay(vault, provider, model, [last])


@pytest.mark.parametrize(
    ("name", "model", "advice"),
    [
        ("anthropic-404-model", "anthropic:claude-sonet-4-5", "has no model claude-sonet"),
        ("openai-404-model", "openai:gpt-5.2-proo", "has no model"),
        ("gemini-404-model", "gemini:gemini-3.6-flahs", "has no model"),
        ("groq-404-model", "groq:llama-3.3-70b-versatlie", "has no model"),
        ("anthropic-400-effort", "anthropic:claude-opus-4-6", "rejected the request"),
        ("openai-responses-400", "openai:gpt-4o", "rejected the request"),
        ("openrouter-429", "openrouter:google/gemini-2.0-flash-exp:free", "Wait a minute"),
        ("openrouter-stream-error", "openrouter:minimax/minimax-m2:free", "Token limit"),
    ],
)
def test_a_recorded_failure_says_what_to_do(vault, provider, name, model, advice):
    with pytest.raises(MindlakeError, match=advice):
        replay(vault, provider, model, recorded(name))


def test_a_paged_model_list_is_read_to_its_end(vault, provider):
    more = {"models": [{"name": "models/last", "supportedGenerationMethods": ["generateContent"]}]}
    provider(
        "gemini",
        lambda r: Response(more) if "pageToken" in r.path else recorded("gemini-models")[0],
    )
    models = vault.call("check_provider", provider="gemini")
    assert "last" in models
    assert any(name.startswith("gemini-") for name in models)
    assert not any("embedding" in name for name in models)
