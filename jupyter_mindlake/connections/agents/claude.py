"""Claude Code, run as the user's own program. Its sign-in stays with it."""

import json
import re
import tempfile
from collections.abc import AsyncGenerator
from pathlib import Path
from typing import Any

from jupyter_mindlake.connections.agents.catalog import SERVER_NAME, Agent
from jupyter_mindlake.connections.agents.process import launch, not_signed_in
from jupyter_mindlake.connections.agents.task import Finished, Piece, Task
from jupyter_mindlake.connections.model import Thought
from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.core.events import Usage

_ARGUMENTS = [
    *("--print", "--verbose", "--include-partial-messages"),
    *("--input-format", "stream-json", "--output-format", "stream-json"),
    # None of its own tools, no settings files with their hooks, and no MCP server but ours.
    *("--tools", "", "--setting-sources", "", "--strict-mcp-config"),
    *("--allowedTools", f"mcp__{SERVER_NAME}"),
]
_SIGNED_OUT = re.compile(r"/login|not logged in|authenticat", re.IGNORECASE)


async def check(agent: Agent, folder: Path) -> None:
    async with launch(agent, ["auth", "status"], folder) as process:
        said = await process.stdout.read()
        try:
            signed_in = json.loads(said)["loggedIn"]
        except (ValueError, KeyError, TypeError) as error:
            raise process.ended_early() from error
    if not signed_in:
        raise not_signed_in(agent)


async def run(agent: Agent, task: Task) -> AsyncGenerator[Piece]:
    text = task.text if task.session else f"{task.recap}\n\n{task.text}".strip()
    # Even without tools, it reads any file named after an @, and obeys a leading slash.
    text = re.sub(r"(?<!\w)(?=@)|\A(?=/)", r"\\", text)
    # Files, as any user of the machine can read a command line.
    with tempfile.TemporaryDirectory() as private:
        arguments = [*_ARGUMENTS, *_write_settings(Path(private), task)]
        arguments += ["--resume", task.session] if task.session else []
        async with launch(agent, arguments, task.folder) as process:
            message = {"type": "user", "message": {"role": "user", "content": text}}
            process.stdin.write(json.dumps(message).encode() + b"\n")
            async for line in process.stdout:
                piece = _piece_of(agent, json.loads(line)) if line.startswith(b"{") else None
                if piece:
                    yield piece
                if isinstance(piece, Finished):
                    return
            raise process.ended_early()


def _write_settings(folder: Path, task: Task) -> list[str]:
    servers = {}
    if task.tools:
        headers = {"Authorization": f"Bearer {task.tools.token}"}
        servers[SERVER_NAME] = {"type": "http", "url": task.tools.url, "headers": headers}
    (folder / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    (folder / "system.txt").write_text(task.system, encoding="utf-8")
    return [
        "--mcp-config",
        str(folder / "mcp.json"),
        "--system-prompt-file",
        str(folder / "system.txt"),
    ]


def _piece_of(agent: Agent, message: dict[str, Any]) -> Piece | None:
    match message:
        case {
            "type": "stream_event",
            "event": {"delta": {"type": "text_delta", "text": str(text)}},
        }:
            return text
        case {"type": "stream_event", "event": {"delta": {"thinking": str(text)}}}:
            return Thought(text)
        case {"type": "result", "is_error": False, "session_id": str(session)}:
            used = message.get("usage") or {}
            cached = used.get("cache_read_input_tokens", 0)
            fresh = used.get("input_tokens", 0) + used.get("cache_creation_input_tokens", 0)
            return Finished(session, Usage(fresh + cached, used.get("output_tokens", 0), cached))
        case {"type": "result"}:
            said = str(message.get("result") or message.get("errors") or message.get("subtype"))
            if _SIGNED_OUT.search(said):
                raise not_signed_in(agent)
            raise ModelError(f"{agent.name} could not answer: {said[:300]}")
    return None
