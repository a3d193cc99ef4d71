"""pydantic-ai's model for each provider. Each SDK is imported only when it is wanted."""

from typing import Any, cast

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from jupyter_mindlake.connections.api.providers import Provider


def build_model(provider: Provider, name: str, key: str, http: httpx2.AsyncClient) -> Model:
    # The address is always given, so that no environment variable can send the key elsewhere.
    access: dict[str, Any] = {"api_key": key, "base_url": provider.base_url, "http_client": http}
    options: dict[str, Any] = {"settings": ModelSettings(max_retries=2, cache=True)}
    # Without this, a Chat Completions stream that is cut off looks like a finished answer.
    strict: Any = {"openai_chat_streaming_requires_finish_reason": True}
    unstored = cast(ModelSettings, {**options["settings"], "openai_store": False})
    match provider.id:
        case "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            return AnthropicModel(name, provider=AnthropicProvider(**access), **options)
        case "gemini":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            return GoogleModel(name, provider=GoogleProvider(**access), **options)
        case "openrouter":
            from pydantic_ai.models.openrouter import OpenRouterModel
            from pydantic_ai.providers.openrouter import OpenRouterProvider

            router = OpenRouterProvider(**access)
            return OpenRouterModel(name, provider=router, profile=strict, **options)
        case "mistral":
            from pydantic_ai.models.mistral import MistralModel
            from pydantic_ai.providers.mistral import MistralProvider

            return MistralModel(name, provider=MistralProvider(**access), **options)
        case "groq":
            from pydantic_ai.models.groq import GroqModel
            from pydantic_ai.providers.groq import GroqProvider

            del access["http_client"]  # its SDK is built on another HTTP library
            return GroqModel(name, provider=GroqProvider(**access), **options)
        case "deepseek":
            from pydantic_ai.models.deepseek import DeepSeekChatModel
            from pydantic_ai.providers.deepseek import DeepSeekProvider

            deepseek = DeepSeekProvider(**access)
            return DeepSeekChatModel(name, provider=deepseek, profile=strict, **options)

    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    if provider.id == "openai":
        return OpenAIResponsesModel(name, provider=OpenAIProvider(**access), settings=unstored)
    access["api_key"] = key or None
    endpoint = OpenAICompatibleProvider(provider.id, **access)
    if provider.id == "xai":
        return OpenAIResponsesModel(name, provider=endpoint, settings=unstored)
    return OpenAIChatModel(name, provider=endpoint, profile=strict, **options)
