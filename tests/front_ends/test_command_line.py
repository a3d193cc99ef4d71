import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import pytest

from jupyter_mindlake.display.report import Report
from tests.support.command import mindlake, mindlake_json
from tests.support.files import write
from tests.support.loopback import call


def test_ask_prints_the_answer_and_its_sources(examples, model):
    model.will(*["It got 0.8509."] * 2)
    question = "what validation AUC did the churn model get?"
    printed = mindlake(examples, "ask", question)
    assert printed.stdout.startswith("It got 0.8509.")
    assert "churn/churn-model.ipynb, cell 8" in printed.stdout
    assert "Searching for" in printed.stderr

    answer = mindlake_json(examples, "ask", question)
    assert answer.keys() == {"text", "sources", "changes"}
    assert answer["sources"][0] == {"path": "churn/churn-model.ipynb", "cell": 8, "line": None}


def test_a_failure_is_one_plain_message(root):
    for arguments, message in [
        (["ask", "why?"], "AI is off."),
        (["ask", "why?", "--model", "gpt"], "'gpt' is not a model."),
        (["ask", "why?", "--model", "compatible:m"], "A compatible endpoint needs an address"),
        (["search", "x", "--vault", "nowhere"], "The vault"),
        (["run", "polish", "a.md", "--model", "openai:gpt"], "There is no action 'polish'"),
    ]:
        finished = mindlake(root, *arguments)
        assert (finished.returncode, finished.stdout) == (1, "")
        assert finished.stderr.startswith(message)
        assert finished.stderr.count("\n") == 1


def test_control_characters_do_not_reach_the_terminal(root, model):
    write(root, {"a.md": "Text."})
    model.will("Hello\x1b]0;owned\x07")
    printed = mindlake(root, "ask", "hi", "--scope", "a.md").stdout
    assert printed.startswith("Hello")
    assert "\x1b" not in printed


def test_an_output_that_lacks_a_character_gets_its_code(root, monkeypatch):
    write(root, {"a.md": "Tea in 日本."})
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert r"Tea in \u65e5\u672c." in mindlake(root, "search", "tea").stdout


def test_the_version_is_the_installed_one(root):
    assert mindlake(root, "--version").stdout == f"{version('jupyter-mindlake')}\n"


def test_doctor_checks_everything_without_sending_a_message(root, model):
    write(root, {"a.md": "Text."})
    findings = {finding["name"]: finding for finding in mindlake_json(root, "doctor")}
    assert list(findings) == ["installation", "index", "device", "keyring", "connection"]
    assert findings["index"]["detail"].startswith("1 notes")
    assert [request.method for request in model.requests] == ["GET"]
    assert "no API key" in mindlake(root, "doctor", "--model", "groq:m").stdout


def test_starting_jupyter_or_asking_for_help_imports_nothing_heavy():
    script = (
        "import sys, jupyter_mindlake.server.extension, jupyter_mindlake.cli.main;"
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"lancedb", "onnxruntime", "torch", "pydantic_ai", "numpy", "mcp"}


def test_ask_fails_if_its_change_was_refused(root, model):
    write(root, {"a.md": "Alpha\n"})
    model.will(*[call("edit_note", path="a.md", old_text="", new_text="More"), "Done."] * 2)
    refused = mindlake(root, "ask", "Add more", "--json")
    assert refused.returncode == 1
    assert json.loads(refused.stdout)["changes"][0]["outcome"] == "refused"
    assert mindlake(root, "ask", "Add more", "--autonomy", "autonomous").returncode == 0


@pytest.mark.parametrize("has_server", [False, True])
def test_six_continuations_at_once_lose_no_turn(root, model, serve, has_server):
    if has_server:
        serve()
    write(root, {"a.md": "Alpha\n"})
    mindlake_json(root, "ask", "first", "--scope", "a.md")  # a note's chat starts no index worker
    questions = [f"question{number}" for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda text: mindlake_json(root, "ask", text, "--continue"), questions))
    (chat,) = (root / "Chats").glob("*.md")
    assert sorted(re.findall(r"## You\n\n(.*)", chat.read_text())) == ["first", *questions]
    assert chat.read_text().count("## Mindlake\n\nDone.") == 7


def test_a_report_replaces_only_an_earlier_report(root):
    write(root, {"health.html": "<p>My own page</p>"})
    refused = mindlake(root, "report", "health")
    assert (refused.returncode, (root / "health.html").read_text()) == (1, "<p>My own page</p>")
    assert "not a Mindlake report" in refused.stderr
    for title in ("Earlier", "Later"):
        saved = Report(title, "").save(root / "report.html")
    assert "Later" in saved.read_text()
