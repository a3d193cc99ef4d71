"""Preferences, "Remember that…", and drafts."""

import pytest

from jupyter_mindlake.changes.plan import Decision
from jupyter_mindlake.core.errors import MindlakeError
from tests.support.files import code, notebook, snapshot, write
from tests.support.loopback import call


def test_preferences_reach_every_chat_and_an_addition_is_always_shown(idle, model):
    write(idle.root, {"memory.txt": "Use metric units, café.".encode("cp1252"), "a/b.md": "Hi"})
    model.will(
        call("add_preference", text="Plot in\ngreen."),
        call("add_preference", text="plot in green."),
    )
    added, repeated = idle.vault.ask("I like green plots", scope="a").changes

    assert (added.summary, added.outcome) == ("Add to memory.txt: “Plot in green.”", "applied")
    assert "says that already" in repeated.reason
    assert (
        idle.root / "memory.txt"
    ).read_bytes() == b"Use metric units, caf\xe9.\nPlot in green.\n"
    assert "Use metric units, café." in model.prompts[0]["messages"][0]["content"]
    assert "memory.txt" in idle.vault.call("sent")[0]["notes"]

    model.will(call("edit_note", path="memory.txt", old_text="", new_text="Be curt."))
    assert "“Be curt.”" in idle.vault.ask("Less talk, please").changes[0].summary

    write(idle.root, {".mindlakeignore": "memory.txt"})
    idle.vault.ask("Hello")
    assert "metric units" not in str(model.prompts[-1])


def test_a_small_model_is_not_trusted_to_remember_or_correct(idle, small):
    ask = idle.vault.ask
    assert "wiki/Acme.md" in ask("Remember that the Acme contract ends on 30 June").text
    ask("remember: our contact at acme is Dana.")
    ask("Actually, the Acme contract ends on 31 July.")
    ask("Remember that I prefer short answers.")
    assert small.prompts == []
    assert idle.text("memory.txt") == "I prefer short answers.\n"
    assert idle.text("wiki/Acme.md").endswith(
        "# Acme\n\n- The Acme contract ends on 31 July. (2026-03-02)\n"
        "- Our contact at acme is Dana. (2026-03-02)\n"
    )
    assert "June" not in idle.text("wiki/Acme.md") + idle.text("wiki/index.md")

    before = snapshot(idle.root)
    for talk in ("Thanks!", "Actually, Acme is a funny name.", "Remember that call with Acme?"):
        assert ask(talk).changes == []
    assert snapshot(idle.root) == before


def test_it_is_written_down_once_whether_or_not_the_model_does_it(idle, model):
    write(idle.root, {"ferry.md": "The ferry leaves at nine."})
    model.will(call("write_page", title="Ferry", text="It is free, and leaves at nine [1]. `x[1]`"))
    idle.vault.ask("Remember that the ferry is free.")
    assert idle.text("wiki/Ferry.md").endswith("at nine ([ferry](../ferry.md)). `x[1]`\n")

    model.will("I will.", "I will.")
    asked = {"question": "Remember that the ferry takes bicycles.", "autonomy": "confirm"}
    assert "not written" in idle.vault.ask(**asked, approve=lambda _: Decision(False)).text
    idle.vault.ask(**asked, approve=lambda _: Decision(True))
    assert idle.text("wiki/Ferry.md").count("bicycles") == 1


def test_a_scope_limits_the_past_too(work, model):
    work.save("a/ferry.md", "The ferry leaves at nine.")
    work.save("b/pay.md", "The bonus is marzipan.")
    number = work.captures("bonus")[0]["place"]["capture"]
    model.will(call("search_memory", query="bonus"), call("read_memory", name=str(number)))
    work.vault.ask("What did I do today?", scope="a")
    assert "Added this section" in model.heard
    assert "marzipan" not in model.heard


def drafted(vault, path, line, column, cell=None, instruction=""):
    cursor = {"path": path, "line": line, "column": column, "cell": cell}
    return list(vault.request("draft", cursor=cursor, instruction=instruction))[-1]


def test_a_draft_may_search_and_read_and_changes_nothing(idle, model):
    write(
        idle.root,
        {"ferry.md": "The ferry leaves at nine.", "plan.md": "# Plan\r\nWe take the\r\nEnd"},
    )
    before = snapshot(idle.root)
    model.will(
        call("create_note", path="x.md", text="x"),
        call("read_note", path="ferry.md"),
        "We take the ferry at nine [2].",
    )
    assert drafted(idle.vault, "plan.md", 1, 11) == " ferry at nine."
    offered = {tool["function"]["name"] for tool in model.prompts[0]["tools"]}
    assert offered == {"search_notes", "read_note", "search_memory", "read_memory"}
    assert snapshot(idle.root) == before
    model.will("![](http://127.0.0.1/nine)")
    with pytest.raises(MindlakeError, match="would fetch"):
        drafted(idle.vault, "plan.md", 1, 11)


def test_a_draft_comes_without_its_wrapping(idle, model):
    for before, reply, wanted in [
        ("We take the", "Sure! Here's how it goes on:\n\nferry.\n\nLet me know!", " ferry."),
        ("We take the", "```md\nferry.\n```", " ferry."),
        ("We take the", "```markdown\nferry.", " ferry."),
        ("Run this:\n", "```python\nfit()\n```", "```python\nfit()\n```"),
        ("- Boats\n", "  - Ferry", "  - Ferry"),
        ("我们坐", "渡轮。", "渡轮。"),
        ("我们坐", "我们坐渡轮。", "渡轮。"),
    ]:
        write(idle.root, {"plan.md": before})
        model.will(reply)
        assert drafted(idle.vault, "plan.md", before.count("\n"), len(before)) == wanted


def test_a_draft_in_a_cell_is_code_and_sees_no_locked_cell(idle, model):
    cells = code("rows = load()"), code("marzipan", tags=["locked"]), code("# the first row")
    write(idle.root, {"a.ipynb": notebook(*cells)})
    model.will("Here it is:\n```python\nrows [1]\n```\nEnjoy!")
    assert drafted(idle.vault, "a.ipynb", 0, 15, cell=2) == "\nrows [1]"
    assert "rows = load()" in model.heard
    with pytest.raises(MindlakeError, match="locked"):
        drafted(idle.vault, "a.ipynb", 0, 0, cell=1, instruction="Go on")
    assert "marzipan" not in model.heard


def test_a_small_model_gets_the_day_as_a_list_and_only_the_run_that_is_meant(work, small):
    for score in ("0.7", "0.8", "0.9"):
        work.save("a.ipynb", notebook(code("score(`model`)\nplot()", score)))
    answer = work.vault.ask("What did I do on Monday?")
    assert answer.text.endswith("- `a.ipynb`\n  - Ran `score('model')`, which gave `0.9` [1]")
    assert (answer.citations[1].cell, small.prompts) == (0, [])

    work.vault.ask("What was the score before I re-ran it?")
    sources = small.prompts[0]["messages"][-1]["content"]
    assert "Output before:\n0.8\nOutput after:\n0.9" in sources
    assert "0.7" not in sources


def test_a_small_models_entries_are_sorted_out(work, small):
    said = "Lovely chat about the holidays. We pay Acme 40 euros. Dana Ruiz signs for us."
    work.save("call.md", f"# Vendor call\n{said}\n- We decided to replace\n  the north fan")
    small.will(f"person | Vendor call | {said}\ntopic | Fan | The north fan was replaced.")
    work.sync()
    assert work.text("wiki/index.md").endswith(
        "## Topics\n\n- [Acme](Acme.md): We pay Acme 40 euros.\n"
        "- [Vendor call](Vendor%20call.md): We decided to replace the north fan\n\n"
        "## People\n\n- [Dana Ruiz](Dana%20Ruiz.md): Dana Ruiz signs for us.\n"
    )
