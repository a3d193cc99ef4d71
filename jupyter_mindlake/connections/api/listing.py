"""Checking a key and listing a provider's models. No message is sent."""

from typing import Any

import httpx2

from jupyter_mindlake.connections.api.providers import COMPATIBLE, Provider
from jupyter_mindlake.core.errors import ModelError

_MAX_PAGES = 20


async def list_models(provider: Provider, key: str) -> list[str]:
    async with httpx2.AsyncClient(
        headers=_headers(provider, key), timeout=20, trust_env=not provider.on_this_computer
    ) as http:
        if provider.id == "openrouter":  # its list is public, and so says nothing of the key
            await _get(http, provider, "/key")
        names: list[str] = []
        page_token = None
        for _ in range(_MAX_PAGES):
            page = await _get(http, provider, provider.models_path, page_token)
            names += _names(page)
            if not (page_token := page.get("nextPageToken")):
                break
    return sorted(set(names))


def _headers(provider: Provider, key: str) -> dict[str, str]:
    if provider.id == "anthropic":
        return {"x-api-key": key, "anthropic-version": "2023-06-01"}
    if provider.id == "gemini":
        return {"x-goog-api-key": key}
    return {"Authorization": f"Bearer {key}"} if key else {}


async def _get(
    http: httpx2.AsyncClient, provider: Provider, path: str, page_token: str | None = None
) -> dict[str, Any]:
    try:
        response = await http.get(
            provider.base_url + path, params={"pageToken": page_token} if page_token else None
        )
    except httpx2.HTTPError as error:
        raise ModelError(
            f"{provider.name} cannot be reached. Check the address and the network."
        ) from error
    status = response.status_code
    if status in (401, 403) or (status == 400 and provider.id in ("gemini", "xai")):
        raise ModelError(f"{provider.name} refused the API key. Check it and try again.")
    if status in (404, 405, 501) and provider.id == COMPATIBLE:
        return {}  # a model list is optional
    try:
        page = response.raise_for_status().json()
    except (httpx2.HTTPError, ValueError) as error:
        raise ModelError(f"{provider.name} answered {status} without a list of models.") from error
    return page if isinstance(page, dict) else {"data": page}


def _names(page: dict[str, Any]) -> list[str]:
    names = []
    for model in page.get("data") or page.get("models") or []:
        match model:
            case {"name": str(name), "supportedGenerationMethods": list(methods)}:
                if "generateContent" in methods:
                    names.append(name.removeprefix("models/"))
            case {"id": str(name)}:
                names.append(name)
    return names
