import json
import os
import shlex
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from jupyter_mindlake import MindlakeError
from jupyter_mindlake.changes.plan import Decision
from tests.support.command import MINDLAKE, PEERS
from tests.support.files import write
from tests.support.jupyter import wait_until
from tests.support.loopback import call
from tests.support.processes import have_ended

STAND_IN = Path(__file__).with_name("stand_in_agent.py")


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """Agents get a scratch home, a clean environment, and no program but those put here."""
    for name in os.environ:
        if not name.startswith(("MINDLAKE_", "JUPYTER_", "PYTHON_KEYRING", "PYTEST_")):
            monkeypatch.delenv(name)
    for name in ("HOME", "PATH"):
        (tmp_path / name).mkdir()
        monkeypatch.setenv(name, str(tmp_path / name))
    return tmp_path / "PATH"


@pytest.fixture
def opencode(programs, endpoint, monkeypatch):
    """The real OpenCode on a scripted model. Returns a function that queues the replies."""
    binaries = sorted(PEERS.glob("opencode-*-*/bin/opencode"), key=lambda path: len(str(path)))
    if not binaries:
        pytest.skip("OpenCode is not installed; scripts/test installs it")
    (programs / "opencode").symlink_to(binaries[0])
    mock = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{endpoint.url}/v1", "apiKey": "none"},
        "models": {"m": {"tool_call": True}},
    }
    config = {
        "model": "mock/m",
        "small_model": "mock/m",
        "enabled_providers": ["mock"],
        "provider": {"mock": mock},
        "autoupdate": False,
        "snapshot": False,
        "lsp": False,
    }
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", json.dumps(config))
    monkeypatch.setenv("OPENCODE_PURE", "1")
    monkeypatch.setenv("npm_config_offline", "true")
    for feature in (
        "AUTOUPDATE",
        "MODELS_FETCH",
        "DEFAULT_PLUGINS",
        "LSP_DOWNLOAD",
        "CLAUDE_CODE",
        "EXTERNAL_SKILLS",
    ):
        monkeypatch.setenv(f"OPENCODE_DISABLE_{feature}", "1")
    monkeypatch.setenv("MINDLAKE_MODEL", "agent:opencode")
    queued = []

    def reply(prompt):  # it also asks for a title, without tools
        return queued.pop(0) if prompt.get("tools") and queued else "Done."

    endpoint.will(*[reply] * 50)
    return lambda *replies: queued.extend(replies)


def running_opencode(parent):
    return [child for child in parent.children(recursive=True) if "opencode" in child.name()]


def test_opencode_gets_only_our_tools_and_resumes(vault, root, endpoint, opencode):
    write(root, {"secret.md": "---\nlocked: true\n---\nmarzipan\n"})
    opencode(
        call("mindlake_read_note", path="secret.md"),
        call("read", filePath=str(root / "secret.md")),
        call("mindlake_edit_note", path="note.md", old_text="", new_text="Bring a coat."),
        "It leaves at nine [1].",
    )
    events = []
    for event in vault.request(
        "ask", question={"text": "When does the ferry leave?", "chat": "c", "can_approve": True}
    ):
        events.append(event)
        if event["type"] == "plan" and event["card"]["outcome"] == "waiting":
            assert "coat" not in (root / "note.md").read_text()
            vault.call("decide", card=event["card"]["id"], decision=Decision(True, ["note.md"]))

    assert events[-1]["answer"]["citations"]["1"]["path"] == "note.md"
    assert "Edited note.md" in [event.get("label") for event in events]
    assert "Bring a coat." in (root / "note.md").read_text()
    assert "marzipan" not in endpoint.heard
    offered = {
        tool["function"]["name"] for prompt in endpoint.prompts for tool in prompt.get("tools", [])
    }
    assert {name.partition("_")[0] for name in offered} == {"mindlake"}

    opencode("Yes.")
    *_, done = vault.request("ask", question={"text": "Really?", "chat": "c"})
    assert done["answer"]["text"] == "Yes."
    assert "mindlake_edit_note" in str(endpoint.prompts[-1]["messages"])
    assert running_opencode(psutil.Process()) == []


def test_stopping_opencode_expires_its_waiting_plan(vault, root, opencode):
    opencode(call("mindlake_edit_note", path="note.md", old_text="", new_text="Too late."))
    for event in vault.request(
        "ask",
        question={"text": "Edit", "chat": "c", "scope": {"path": "note.md"}, "can_approve": True},
    ):
        if event["type"] == "plan" and event["card"]["outcome"] == "waiting":
            vault.call("stop", chat="c")
    assert event["answer"]["stopped"]
    assert vault.call("waiting") == []
    assert [entry.outcome for entry in vault.log()] == ["expired"]
    assert "Too late" not in (root / "note.md").read_text()
    assert running_opencode(psutil.Process()) == []


def test_no_agent_outlives_its_owner(vault, root, endpoint, opencode):
    gate = threading.Event()
    opencode(["Thinking", gate])
    with psutil.Popen(
        [MINDLAKE, "ask", "Wait"], cwd=root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as owner:
        assert owner.stdout.read(8) == b"Thinking"
        children = owner.children(recursive=True)
        assert running_opencode(owner)
        owner.kill()
    wait_until(lambda: have_ended(children))
    gate.set()


def add_stand_in(vault, behaviour):
    command = shlex.join([sys.executable, str(STAND_IN), "acp", behaviour, str(vault.root)])
    vault.call("add_agent", name="mine", command=command)


def test_an_unconfined_agent_needs_consent_and_its_own_changes_can_be_undone(vault, root):
    write(root, {"other.md": "Keep me.\n"})
    original = (root / "note.md").read_text()
    add_stand_in(vault, "vandal")
    with pytest.raises(MindlakeError, match="tools of its own"):
        vault.ask("Tidy", scope="note.md", model="agent:mine")

    vault.call("configure", changes={"consented_agents": ["mine"]})
    answer = vault.ask("Tidy", scope="note.md", model="agent:mine")
    assert [card.reason.startswith("Content was lost") for card in answer.changes] == [True, True]
    vault.undo(turn=True)
    assert (root / "note.md").read_text() == original
    assert (root / "other.md").read_text() == "Keep me.\n"


def test_what_the_user_saves_while_an_agent_runs_is_not_the_agents(vault, root, serve):
    def save(path, content):
        model = {"type": "file", "format": "text", "content": content}
        server.http.put(f"api/contents/{path}", json=model).raise_for_status()

    write(root, {"note.md": "First.\n\nSecond.\n", "old.md": "Old\n", "gone.md": "Gone\n"})
    server = serve()
    add_stand_in(vault, "slow")
    vault.call("configure", changes={"consented_agents": ["mine"]})
    with ThreadPoolExecutor(1) as pool:
        answering = pool.submit(vault.ask, "Tidy", scope="note.md", model="agent:mine")
        try:
            wait_until(lambda: "By the agent" in (root / "note.md").read_text())
            save("note.md", "By the agent.\n\nBy the user.\n")
            save("new.md", "New\n")
            server.http.patch("api/contents/old.md", json={"path": "moved.md"}).raise_for_status()
            save("moved.md", "Moved\n")
            server.http.delete("api/contents/gone.md").raise_for_status()
        finally:
            (root / ".finish").touch()
        assert [line.path for c in answering.result().changes for line in c.lines] == ["note.md"]
    vault.undo(turn=True)
    assert {file.name: file.read_text() for file in root.glob("*.md")} == {
        "note.md": "First.\n\nBy the user.\n",
        "new.md": "New\n",
        "moved.md": "Moved\n",
    }


def test_an_agent_that_is_not_signed_in_says_so(vault):
    add_stand_in(vault, "signed-out")
    vault.call("configure", changes={"consented_agents": ["mine"]})
    with pytest.raises(MindlakeError, match="mine is not signed in"):
        vault.call("check_agent", agent="mine")
    with pytest.raises(MindlakeError, match="Claude Code is not installed"):
        vault.call("check_agent", agent="claude")


def test_claude_code_starts_bare_in_an_empty_folder(vault, programs, monkeypatch):
    (programs / "claude").write_text(f"#!{sys.executable}\n{STAND_IN.read_text()}")
    (programs / "claude").chmod(0o755)
    monkeypatch.setenv("JUPYTERHUB_API_TOKEN", "jupyter's own")
    assert [card["id"] for card in vault.call("agents") if card["installed"]] == ["claude"]
    with pytest.raises(MindlakeError, match="not signed in"):
        vault.call("check_agent", agent="claude")

    question = {
        "text": "Read @/etc/hosts",
        "chat": "c",
        "scope": {"path": "note.md"},
        "model": {"model": "agent:claude"},
    }
    first, second = (
        json.loads(list(vault.request("ask", question=question))[-1]["answer"]["text"])
        for _ in "12"
    )
    arguments = first["arguments"]
    assert arguments[arguments.index("--tools") + 1] == ""
    assert "--strict-mcp-config" in arguments
    assert first["folder"] == []
    assert " @/etc/hosts" not in first["prompt"]
    assert not [name for name in first["environment"] if name.startswith(("JUPYTER", "MINDLAKE"))]
    assert second["arguments"][-2:] == ["--resume", "s1"]
    assert (
        first["mcp"]["mcpServers"]["mindlake"]["headers"]
        != second["mcp"]["mcpServers"]["mindlake"]["headers"]
    )
