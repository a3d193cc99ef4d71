import asyncio
import json
import os
import subprocess

import httpx2
import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from tests.support.command import MINDLAKE, PEERS
from tests.support.files import write

INSPECTOR = PEERS / ".bin" / "mcp-inspector"


@pytest.fixture(autouse=True)
def files(root):
    write(
        root,
        {
            "ferry.md": "The ferry leaves at nine. password: hunter2hunter2\n",
            "secret.md": "---\nlocked: yes\n---\nThe ferry is marzipan.\n",
        },
    )


def over_stdio(root, *calls, options=()):
    """Returns the tools on offer, and the text of each call's result."""

    async def talk():
        server = StdioServerParameters(
            command=MINDLAKE, args=["mcp", *options], cwd=root, env=dict(os.environ)
        )
        async with (
            stdio_client(server, errlog=subprocess.DEVNULL) as streams,
            ClientSession(*streams) as session,
        ):
            await session.initialize()
            tools = {tool.name for tool in (await session.list_tools()).tools}
            return tools, [(await session.call_tool(*each)).content[0].text for each in calls]

    return asyncio.run(talk())


def inspect(tmp_path, *arguments):
    if not INSPECTOR.exists():
        pytest.skip("the MCP Inspector is not installed; scripts/test installs it")
    environment = os.environ | {"HOME": str(tmp_path)}
    return json.loads(
        subprocess.check_output(
            [INSPECTOR, "--cli", *arguments], env=environment, cwd=tmp_path / "vault"
        )
    )


CREATE = ("create_note", {"path": "new.md", "text": "Hello"})


def test_stdio_is_read_only_keeps_locks_and_masks(root):
    tools, (found, created) = over_stdio(root, ("search_notes", {"query": "ferry"}), CREATE)
    assert "create_note" not in tools
    assert "leaves at nine" in found
    assert "marzipan" not in found
    assert "hunter2" not in found
    assert "no tool create_note" in created
    assert not (root / "new.md").exists()


def test_allowed_changes_follow_autonomy_and_are_journalled(root, vault):
    _, (refused,) = over_stdio(root, CREATE, options=["--allow-changes"])
    assert "nobody could be asked" in refused
    vault.call("configure", changes={"mcp_changes": True, "autonomy": "autonomous"})
    over_stdio(root, CREATE)
    assert (root / "new.md").read_text().strip() == "Hello"
    assert [(e.author, e.outcome) for e in vault.log()] == [
        ("MCP client", "applied"),
        ("MCP client", "refused"),
    ]


def test_the_inspector_on_stdio(tmp_path, home):
    listed = inspect(
        tmp_path, MINDLAKE, "mcp", "-e", f"MINDLAKE_HOME={home}", "--method", "tools/list"
    )
    assert {"search_notes", "read_note", "list_notes"} <= {tool["name"] for tool in listed["tools"]}


def test_http_is_off_by_default_and_has_a_token_of_its_own(serve, tmp_path):
    server = serve()
    url, token = f"{server.url}mindlake/mcp", server.call("mcp_token")

    def status(address, bearer):
        return httpx2.post(
            address, json={}, headers={"Authorization": f"Bearer {bearer}"}, trust_env=False
        ).status_code

    assert status(url, token) == 403
    server.call("configure", changes={"mcp_http": True})
    assert status(url, server.token) == 403
    assert status(f"{server.url}mindlake/api/setup", token) == 403
    result = inspect(
        tmp_path,
        *(url, "--transport", "http", "--header", f"Authorization: Bearer {token}"),
        *("--method", "tools/call", "--tool-name", "read_note", "--tool-arg", "path=ferry.md"),
    )
    assert "leaves at nine" in result["content"][0]["text"]
