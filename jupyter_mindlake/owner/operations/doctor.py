"""Checking the installation, index, device, keyring and connection."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import keyring
from jupyter_core.paths import jupyter_config_path, jupyter_path

from jupyter_mindlake.connections.api.listing import list_models
from jupyter_mindlake.connections.choice import ModelChoice
from jupyter_mindlake.connections.local.catalog import format_gigabytes
from jupyter_mindlake.connections.local.files import ModelFiles
from jupyter_mindlake.connections.routing import describe
from jupyter_mindlake.core.errors import MindlakeError, ModelError, RequestError
from jupyter_mindlake.index.results import NO_FILTERS
from jupyter_mindlake.owner.operation import operation
from jupyter_mindlake.owner.owner import Owner


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str


@operation("execute")
async def doctor(owner: Owner, model: ModelChoice | None = None) -> list[Finding]:
    checks: dict[str, Callable[[], Awaitable[str]]] = {
        "installation": lambda: asyncio.to_thread(_installation),
        "index": lambda: _index(owner),
        "device": lambda: _device(owner),
        "keyring": lambda: asyncio.to_thread(_keyring),
        "connection": lambda: _connection(owner, model),
    }
    findings = []
    for name, check in checks.items():
        try:
            findings.append(Finding(name, True, await check()))
        except MindlakeError as error:
            findings.append(Finding(name, False, str(error)))
    return findings


def _installation() -> str:
    parts = {
        "sidebar": jupyter_path("labextensions", "jupyter-mindlake", "package.json"),
        "server extension": [
            f"{p}/jupyter_server_config.d/jupyter_mindlake.json" for p in jupyter_config_path()
        ],
    }
    for part, places in parts.items():
        if not any(Path(place).exists() for place in places):
            raise RequestError(f"Jupyter cannot find the {part}. Install Mindlake again.")
    return f"Mindlake {version('jupyter-mindlake')}, JupyterLab {version('jupyterlab')}"


async def _index(owner: Owner) -> str:
    await owner.index.search("mindlake", NO_FILTERS, 1)
    statuses = owner.index.statuses()
    status = await anext(statuses)
    await statuses.aclose()
    if status.problem:
        raise RequestError(status.problem)
    return (
        f"{status.notes:,} notes, {status.understood:,} understood, {len(status.skipped):,} skipped"
    )


async def _device(owner: Owner) -> str:
    computer = (await owner.connections.library.shelf()).computer
    device = computer.device or "no local models without the local extra"
    return f"{computer.chip}, {device}, {format_gigabytes(computer.model_memory)} for a model"


def _keyring() -> str:
    backend = keyring.get_keyring()
    return backend.name if backend.priority > 0 else "none, so keys are kept in a private file"


async def _connection(owner: Owner, named: ModelChoice | None) -> str:
    """Sends no message, and downloads nothing."""
    connections = owner.connections
    if not (named or connections.current()):
        return "AI is off"
    choice = connections.resolve(named)
    if choice.kind == "agent":
        await (await connections.driver(choice, "check")).check()
    elif choice.kind == "local":
        if not await asyncio.to_thread(ModelFiles(choice.name).find_directory):
            raise ModelError(
                f"{choice.name} is not downloaded. Run `mindlake models use {choice.name}`."
            )
    elif choice.kind != "apple":
        provider = connections.provider(choice)
        await list_models(provider, choice.key or await connections.key(provider))
    return describe(connections, choice).label
