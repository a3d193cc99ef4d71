"""The services that take an API key."""

import os
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from jupyter_mindlake.core.errors import RequestError

COMPATIBLE = "compatible"


@dataclass(frozen=True)
class Provider:
    id: str
    name: str
    base_url: str
    variables: tuple[str, ...] = ()
    """The environment variables that may hold its key."""
    key_page: str = ""
    models_path: str = "/models"

    @property
    def on_this_computer(self) -> bool:
        host = urlsplit(self.base_url).hostname
        return self.id == COMPATIBLE and host in ("localhost", "127.0.0.1", "::1")


PROVIDERS = {
    provider.id: provider
    for provider in (
        Provider(
            "anthropic",
            "Anthropic",
            "https://api.anthropic.com",
            ("ANTHROPIC_API_KEY",),
            "https://console.anthropic.com/settings/keys",
            "/v1/models?limit=1000",
        ),
        Provider(
            "openai",
            "OpenAI",
            "https://api.openai.com/v1",
            ("OPENAI_API_KEY",),
            "https://platform.openai.com/settings/organization/api-keys",
        ),
        Provider(
            "gemini",
            "Gemini",
            "https://generativelanguage.googleapis.com",
            ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
            "https://aistudio.google.com/apikey",
            "/v1beta/models",
        ),
        Provider(
            "openrouter",
            "OpenRouter",
            "https://openrouter.ai/api/v1",
            ("OPENROUTER_API_KEY",),
            "https://openrouter.ai/keys",
        ),
        Provider(
            "mistral",
            "Mistral",
            "https://api.mistral.ai",
            ("MISTRAL_API_KEY",),
            "https://console.mistral.ai/api-keys",
            "/v1/models",
        ),
        Provider(
            "groq",
            "Groq",
            "https://api.groq.com",
            ("GROQ_API_KEY",),
            "https://console.groq.com/keys",
            "/openai/v1/models",
        ),
        Provider(
            "xai",
            "xAI",
            "https://api.x.ai/v1",
            ("XAI_API_KEY",),
            "https://console.x.ai/team/default/api-keys",
        ),
        Provider(
            "deepseek",
            "DeepSeek",
            "https://api.deepseek.com",
            ("DEEPSEEK_API_KEY",),
            "https://platform.deepseek.com/api_keys",
        ),
    )
}


def provider_for(kind: str, base_url: str) -> Provider:
    """`base_url` matters only to a compatible endpoint."""
    if kind in PROVIDERS:
        return PROVIDERS[kind]
    if kind != COMPATIBLE:
        kinds = ", ".join([*PROVIDERS, COMPATIBLE, "local", "agent"])
        raise RequestError(f"There is no connection called {kind!r}. Use one of: {kinds}.")
    base_url = _trimmed(base_url)
    try:
        address = urlsplit(base_url)
        valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise RequestError(
            "A compatible endpoint needs an address such as http://localhost:11434/v1, "
            "in Settings or in MINDLAKE_BASE_URL."
        )
    provider = Provider(COMPATIBLE, address.netloc.rpartition("@")[2], base_url)
    # The variable's key is for the address beside it in the environment, and for no other.
    paired = base_url == _trimmed(os.environ.get("MINDLAKE_BASE_URL", ""))
    return replace(provider, variables=("MINDLAKE_API_KEY",)) if paired else provider


def _trimmed(base_url: str) -> str:
    return base_url.strip().rstrip("/").removesuffix("/chat/completions")
