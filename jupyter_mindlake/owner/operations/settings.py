"""Reading and changing the settings."""

import asyncio
import sys
from dataclasses import dataclass
from typing import Any, get_args

from jupyter_mindlake.connections import routing
from jupyter_mindlake.connections.api.providers import COMPATIBLE, provider_for
from jupyter_mindlake.connections.choice import ModelChoice, choice_from_environment
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.settings import BackgroundJob, Settings
from jupyter_mindlake.owner.operation import operation
from jupyter_mindlake.owner.owner import Owner


@dataclass(frozen=True)
class Setup:
    settings: Settings
    locked: list[str]
    local_only: bool
    from_environment: bool
    """MINDLAKE_MODEL decides what answers, whatever the settings say."""
    chat: routing.Route | None
    """None while AI is off."""
    features: list[routing.Feature]
    problem: str
    mcp_command: list[str]


@operation("read")
async def setup(owner: Owner) -> Setup:
    def gather() -> Setup:
        connections, policy = owner.connections, owner.settings.policy
        idle = set(get_args(BackgroundJob)).difference(owner.settings.load().background_jobs)
        chat, features, problem = None, [], ""
        try:
            if connections.current():
                choice = connections.resolve(None)
                chat = routing.describe(connections, choice)
                features = [
                    routing.feature(connections, name, choice)
                    for name in routing.FEATURES
                    if name not in idle
                ]
        except RequestError as error:
            problem = str(error)
        command = [
            sys.executable,
            "-P",
            "-m",
            "jupyter_mindlake.cli",
            "mcp",
            "--vault",
            str(owner.root),
        ]
        overridden = bool(choice_from_environment())
        return Setup(
            owner.settings.load(),
            policy.locked,
            policy.local_only,
            overridden,
            chat,
            features,
            problem,
            command,
        )

    return await asyncio.to_thread(gather)


@operation("execute")
async def configure(owner: Owner, changes: dict[str, Any]) -> None:
    if address := changes.get("base_url"):
        provider_for(COMPATIBLE, str(address))
    if model := changes.get("model"):
        owner.connections.require_allowed(ModelChoice(str(model), str(address or "")))
    was_filing = "filing" in owner.settings.load().background_jobs
    settings = await asyncio.to_thread(owner.settings.update, changes)
    if "filing" in settings.background_jobs and not was_filing:
        await asyncio.to_thread(owner.background.begin_filing_afresh)
    await owner.restart_routines()
    owner.announce("settings")
    if "ai" in changes and not settings.ai:
        await owner.assistant.stop_all()
    if "shared_indexes" in changes:
        owner.index.close()  # so that whoever follows its status finds the new one
    if changes.keys() & {"meaning", "embedding_model"}:
        await owner.index.apply_settings()
