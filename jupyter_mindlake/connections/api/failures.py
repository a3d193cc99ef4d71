"""A provider's failure as a message that says what to do."""

import re

from pydantic_ai import exceptions

from jupyter_mindlake.connections.api.providers import Provider

_NO_TOOLS = re.compile(
    r"(?:not support|unsupported|not enabled|no endpoints).{0,60}(?:tool|function)"
    r"|(?:tool|function).{0,60}(?:not supported|unsupported|not enabled|requires --)",
    re.IGNORECASE,
)


def explain(error: Exception, provider: Provider, model: str, key: str) -> str:
    said = _what_it_said(error)
    said = said.replace(key, "…") if key else said
    return f"{_advice(error, said, provider, model)} ({said[:300]})"


def _advice(error: Exception, said: str, provider: Provider, model: str) -> str:
    name = provider.name
    if _NO_TOOLS.search(said):
        return f"{model} cannot use tools, which Mindlake needs. Choose another model in Settings."
    advice: dict[type[Exception], str] = {
        exceptions.ModelQuotaExceededError: f"Your {name} account has no credit left. Add some.",
        exceptions.ModelAuthenticationError: f"{name} refused the API key. Check it in Settings.",
        exceptions.ModelRateLimitError: f"{name} is limiting your rate. Wait a minute and retry.",
        exceptions.ModelNotFoundError: f"{name} has no model {model}. Choose one in Settings.",
        exceptions.ModelContextWindowExceededError: (
            f"This chat is too long for {model}. Start a new chat, or lower the context window "
            "in Settings."
        ),
        exceptions.ModelConnectionError: (
            f"The connection to {name} failed or was cut off. Check that it is up, and retry."
        ),
        exceptions.ModelRequestRejectedError: f"{name} rejected the request. Try another model.",
    }
    fallback = f"{name} could not answer. Try again in a moment."
    return next((text for kind, text in advice.items() if isinstance(error, kind)), fallback)


def _what_it_said(error: Exception) -> str:
    body = getattr(error, "body", None)
    if isinstance(body, dict):
        body = body.get("error", body)
    if isinstance(body, dict):
        body = body.get("message", body)
    return " ".join(str(body or getattr(error, "message", error)).split())
