"""API providers and their keys, and CLI agents."""

import asyncio
from dataclasses import dataclass

from jupyter_mindlake.connections.agents.catalog import KNOWN_AGENTS, all_agents, command_line
from jupyter_mindlake.connections.api.listing import list_models
from jupyter_mindlake.connections.api.providers import COMPATIBLE, PROVIDERS, Provider, provider_for
from jupyter_mindlake.connections.choice import ModelChoice
from jupyter_mindlake.connections.keys import KeySource, checked_key
from jupyter_mindlake.connections.outbox import Sending
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.owner.operation import operation
from jupyter_mindlake.owner.owner import Owner


@dataclass(frozen=True)
class ProviderCard:
    id: str
    name: str
    key_page: str
    key_source: KeySource | None


@dataclass(frozen=True)
class AgentCard:
    id: str
    name: str
    installed: bool
    install: str
    confined: bool
    added_by_user: bool


@operation("read")
async def providers(owner: Owner) -> list[ProviderCard]:
    def card(provider: Provider, name: str) -> ProviderCard:
        source = owner.connections.keys.source_of(provider.base_url, provider.variables)
        return ProviderCard(provider.id, name, provider.key_page, source)

    base_url = owner.settings.load().base_url
    endpoint = provider_for(COMPATIBLE, base_url) if base_url else Provider(COMPATIBLE, "", "")
    return [
        *(card(each, each.name) for each in PROVIDERS.values()),
        card(endpoint, "Compatible endpoint"),
    ]


@operation("execute")
async def check_provider(
    owner: Owner, provider: str, base_url: str = "", key: str = ""
) -> list[str]:
    """List a provider's models. A new key is kept if the provider accepts it."""
    connections, choice = owner.connections, ModelChoice(f"{provider}:any", base_url)
    connections.require_allowed(choice)
    service, key = connections.provider(choice), checked_key(key)
    models = await list_models(service, key or await connections.key(service))
    if key:
        await asyncio.to_thread(connections.keys.save, service.base_url, key)
        owner.announce("settings")
    return models


@operation("execute")
async def remove_key(owner: Owner, provider: str) -> None:
    service = owner.connections.provider(ModelChoice(f"{provider}:any"))
    await asyncio.to_thread(owner.connections.keys.remove, service.base_url)
    owner.announce("settings")


@operation("read")
async def agents(owner: Owner) -> list[AgentCard]:
    """Looks for their programs afresh, and starts none."""
    return [
        AgentCard(a.id, a.name, bool(a.program), a.install, a.confined, a not in KNOWN_AGENTS)
        for a in all_agents(owner.settings.load().agents).values()
    ]


@operation("execute")
async def add_agent(owner: Owner, name: str, command: str) -> None:
    added, name = owner.settings.load().agents, name.strip()
    if not name or name in all_agents(added):
        raise RequestError("Give the agent a name that no other has.")
    command_line(command)
    await asyncio.to_thread(owner.settings.update, {"agents": added | {name: command}})
    owner.announce("settings")


@operation("execute")
async def check_agent(owner: Owner, agent: str) -> None:
    choice = ModelChoice(f"agent:{agent}")
    owner.connections.require_allowed(choice)
    await (await owner.connections.driver(choice, "check")).check()


@operation("read")
async def sent(owner: Owner, limit: int = 200) -> list[Sending]:
    return await asyncio.to_thread(owner.connections.outbox.latest, limit)
