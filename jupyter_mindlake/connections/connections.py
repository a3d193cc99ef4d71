"""From a choice of model to one that can answer."""

import asyncio
import contextlib
import importlib
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from jupyter_mindlake.connections.agents.catalog import Agent, all_agents
from jupyter_mindlake.connections.answers import Answers
from jupyter_mindlake.connections.api.providers import COMPATIBLE, Provider, provider_for
from jupyter_mindlake.connections.apple import AppleModel
from jupyter_mindlake.connections.choice import ModelChoice, choice_from_environment
from jupyter_mindlake.connections.keys import Keys
from jupyter_mindlake.connections.local.library import Library
from jupyter_mindlake.connections.model import Model
from jupyter_mindlake.connections.outbox import Outbox
from jupyter_mindlake.core.errors import ModelError, RequestError
from jupyter_mindlake.core.settings import SettingsStore
from jupyter_mindlake.core.steps import Steps

if TYPE_CHECKING:
    from jupyter_mindlake.connections.agents.driver import AgentDriver


class Connections:
    def __init__(
        self, settings: SettingsStore, state: Path, on_models_change: Callable[[], None]
    ) -> None:
        self.settings = settings
        self.keys = Keys()
        self.library = Library(settings, on_models_change)
        self.outbox = Outbox(state)
        self.answers = Answers(state)
        self._agent_folder = state / "agents"

    def current(self) -> ModelChoice | None:
        """What answers when a caller names nothing. None while AI is off."""
        settings = self.settings.load()
        chosen = ModelChoice(settings.model) if settings.ai and settings.model else None
        return choice_from_environment() or chosen

    def resolve(self, choice: ModelChoice | None) -> ModelChoice:
        """The caller's choice or the user's, if the operator allows it."""
        settings, locked = self.settings.load(), self.settings.policy.locked
        self.require_ai_permitted()
        if not (choice := choice or self.current()):
            raise RequestError(
                "AI is off. Choose a connection in the Mindlake sidebar, or name a model "
                "with --model or MINDLAKE_MODEL."
            )
        if "model" in locked and choice.model != settings.model:
            raise RequestError(f"The operator has fixed the model as {settings.model}.")
        self.require_allowed(choice)
        return choice

    def require_ai_permitted(self) -> None:
        if "ai" in self.settings.policy.locked and not self.settings.load().ai:
            raise RequestError("The operator has switched AI off.")

    def require_allowed(self, choice: ModelChoice) -> None:
        settings, policy = self.settings.load(), self.settings.policy
        fixed_address = not {"model", "base_url"}.isdisjoint(policy.locked)
        if (
            fixed_address
            and choice.kind == COMPATIBLE
            and choice.base_url not in ("", settings.base_url)
        ):
            raise RequestError(f"The operator has fixed the endpoint as {settings.base_url}.")
        if not self.is_on_this_computer(choice) and policy.local_only:
            raise RequestError("The operator allows only models that run on this computer.")

    def is_on_this_computer(self, choice: ModelChoice) -> bool:
        if choice.kind in ("local", "apple", "agent"):
            return choice.kind != "agent"
        return self.provider(choice).on_this_computer

    async def record_sending(
        self, choice: ModelChoice, turn: str, purpose: str, notes: list[str]
    ) -> None:
        if choice.kind not in ("local", "apple"):
            recipient = self.agent(choice) if choice.kind == "agent" else self.provider(choice)
            await asyncio.to_thread(self.outbox.record, turn, recipient.name, purpose, notes)

    def provider(self, choice: ModelChoice) -> Provider:
        return provider_for(choice.kind, choice.base_url or self.settings.load().base_url)

    def agent(self, choice: ModelChoice) -> Agent:
        agents = all_agents(self.settings.load().agents)
        if choice.name not in agents:
            raise RequestError(
                f"There is no agent {choice.name!r}. Use one of: {', '.join(agents)}."
            )
        return agents[choice.name]

    async def key(self, provider: Provider) -> str:
        found = await asyncio.to_thread(self.keys.find, provider.base_url, provider.variables)
        if not found and provider.id != COMPATIBLE:
            raise ModelError(
                f"There is no API key for {provider.name}. "
                f"Add one in Settings, or set {provider.variables[0]}."
            )
        return found.secret if found else ""

    async def driver(self, choice: ModelChoice, purpose: str) -> AgentDriver:
        """`purpose` names the agent's working folder."""
        agent = self.agent(choice)
        if not (agent.confined or agent.id in self.settings.load().consented_agents):
            raise RequestError(
                f"{agent.name} keeps tools of its own, which can read locked notes and change "
                "files. To accept that, choose it in Settings."
            )
        module = await _imported("agents.driver")
        driver: AgentDriver = module.AgentDriver(agent, self._agent_folder / purpose)
        return driver

    @contextlib.asynccontextmanager
    async def open(self, choice: ModelChoice, steps: Steps) -> AsyncIterator[Model]:
        if choice.kind == "local":
            async with self.library.open(choice.name, steps) as local:
                yield local
        elif choice.kind == "apple":
            yield AppleModel()
        elif choice.kind == "agent":
            yield await self.driver(choice, "jobs")
        else:
            provider = self.provider(choice)
            key = choice.key or await self.key(provider)
            make = (await _imported("api.model")).ApiModel
            model = await asyncio.to_thread(make, provider, choice.name, key, self.settings.load())
            async with contextlib.aclosing(model):
                yield model


async def _imported(module: str) -> ModuleType:
    """Importing an SDK takes seconds, which the event loop does not have."""
    return await asyncio.to_thread(importlib.import_module, f"{__package__}.{module}")
