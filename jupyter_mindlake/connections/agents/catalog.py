"""The agents that we know, and how each is started with as few tools of its own as it allows."""

import json
import os
import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from jupyter_mindlake.core.errors import RequestError

SERVER_NAME = "mindlake"
CLAUDE = "claude"
TOOL_TIMEOUT_MS = 86_400_000
"""A tool may be waiting for a person to approve a change."""


@dataclass(frozen=True)
class Agent:
    id: str
    name: str
    command: tuple[str, ...]
    install: str = ""
    sign_in: str = ""
    confined: bool = False
    """Its own file and shell tools can be switched off for certain."""
    environment: Callable[[Path], dict[str, str]] = lambda _: {}
    """Given a private folder for settings files."""

    @property
    def program(self) -> str | None:
        return shutil.which(self.command[0])


def _opencode(_: Path) -> dict[str, str]:
    config = json.loads(os.environ.get("OPENCODE_CONFIG_CONTENT") or "{}")
    # The rules go on an agent of our own: the user's rules for a built-in one would override them.
    ours = {
        "mode": "primary",
        "prompt": "Help the user with their notes.",
        "permission": {"*": "deny", f"{SERVER_NAME}_*": "allow"},
    }
    config |= {
        "agent": {SERVER_NAME: ours},
        "default_agent": SERVER_NAME,
        "share": "disabled",
        "experimental": {"mcp_timeout": TOOL_TIMEOUT_MS},
    }
    return {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}


def _codex(_: Path) -> dict[str, str]:
    config = {"features": {"shell_tool": False}, "web_search": "disabled"}
    return {"CODEX_CONFIG": json.dumps(config), "INITIAL_AGENT_MODE": "read-only"}


def _system_settings(variable: str, tools: dict[str, object]) -> Callable[[Path], dict[str, str]]:
    """Gemini CLI and its fork Qwen Code let a system settings file override the user's."""

    def environment(folder: Path) -> dict[str, str]:
        settings = {"privacy": {"usageStatisticsEnabled": False}, **tools}
        (folder / "settings.json").write_text(json.dumps(settings))
        return {variable: str(folder / "settings.json")}

    return environment


_ONLY_OUR_SERVER = ("--allowed-mcp-server-names", SERVER_NAME)
_QWEN_TOOLS = ["Bash", "Read", "Edit", "Write", "WebFetch"]

KNOWN_AGENTS = (
    Agent(
        CLAUDE,
        "Claude Code",
        ("claude",),
        "npm install -g @anthropic-ai/claude-code",
        "claude auth login",
        confined=True,
        # A key in the environment would be billed in place of the user's sign-in.
        environment=lambda _: {"MCP_TOOL_TIMEOUT": str(TOOL_TIMEOUT_MS), "ANTHROPIC_API_KEY": ""},
    ),
    Agent(
        "codex",
        "Codex",
        ("codex-acp",),
        "npm install -g @agentclientprotocol/codex-acp",
        "codex login",
        environment=_codex,
    ),
    Agent(
        "gemini",
        "Gemini CLI",
        ("gemini", "--acp", *_ONLY_OUR_SERVER),
        "npm install -g @google/gemini-cli",
        "gemini",
        environment=_system_settings("GEMINI_CLI_SYSTEM_SETTINGS_PATH", {"tools": {"core": []}}),
    ),
    Agent(
        "opencode",
        "OpenCode",
        ("opencode", "acp"),
        "npm install -g opencode-ai",
        "opencode auth login",
        confined=True,
        environment=_opencode,
    ),
    Agent(
        "copilot",
        "Copilot CLI",
        ("copilot", "--acp", "--stdio", "--deny-tool=shell", "--deny-tool=write"),
        "npm install -g @github/copilot",
        "copilot login",
    ),
    Agent(
        "qwen",
        "Qwen Code",
        ("qwen", "--acp", *_ONLY_OUR_SERVER),
        "npm install -g @qwen-code/qwen-code",
        "qwen",
        environment=_system_settings(
            "QWEN_CODE_SYSTEM_SETTINGS_PATH", {"permissions": {"deny": _QWEN_TOOLS}}
        ),
    ),
    Agent("goose", "Goose", ("goose", "acp"), "See github.com/aaif-goose/goose", "goose configure"),
)


def all_agents(added: dict[str, str]) -> dict[str, Agent]:
    """`added` maps the user's own names to command lines that speak the Agent Client Protocol."""
    own = {name: Agent(name, name, command_line(line)) for name, line in added.items()}
    return own | {agent.id: agent for agent in KNOWN_AGENTS}


def command_line(line: str) -> tuple[str, ...]:
    try:
        words = shlex.split(line, posix=os.name != "nt")
    except ValueError as error:
        raise RequestError(f"That command cannot be read: {error}.") from error
    if not words:
        raise RequestError("Give the command that starts the agent.")
    return tuple(words)
