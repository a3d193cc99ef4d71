import threading

import pytest

from jupyter_mindlake import MindlakeError
from jupyter_mindlake.changes.proposal import Arrangement, Proposal
from jupyter_mindlake.notes.formats import OCR_INSTALLED
from tests.search.test_ocr import picture
from tests.support.command import mindlake, mindlake_json
from tests.support.files import code, markdown, notebook, pdf, snapshot, write

MINUTES = "# Vendor call\n\nOn 14 March 2026 we agreed that the price stays.\n"


def row_of(vault, path):
    return next(row for row in vault.call("table") if row["path"] == path)


def test_a_summary_goes_to_the_table_and_follows_its_file(root, vault, model):
    write(root, {"a.md": MINUTES, "data.csv": "1,2"})
    before = snapshot(root)
    model.will("The price stays.", "Comment: **For the budget.**")
    assert vault.run("summarize", "a.md")[0].text == "The price stays."
    vault.run("suggest-comment", "a.md")
    assert snapshot(root) == before

    (root / "a.md").rename(root / "c.md")
    write(root, {"a.md": "Something else."})
    row = row_of(vault, "c.md")
    assert (row["summary"], row["comment"]) == ("The price stays.", "For the budget.")
    assert (row["language"], row["outdated"], row_of(vault, "a.md")["summary"]) == ("en", [], "")
    (root / "c.md").replace(root / "a.md")
    vault.apply([Proposal("a.md", "Rename", Arrangement("move", "b.md"))])
    write(root, {"b.md": f"{MINUTES}\nIt rose after all.\n"})
    assert sorted(row_of(vault, "b.md")["outdated"]) == ["comment", "summary"]
    assert row_of(vault, "data.csv")["summary"] == ""
    assert len(model.prompts) == 2


def test_the_table_hides_what_is_locked(root, vault, model):
    cells = [markdown("# Pay"), code("salary = 90210")]
    write(root, {"a.ipynb": notebook(*cells), "b.md": "---\nlocked: true\n---\nSecret."})
    model.will("The salary is 90210.")
    vault.run("summarize", "a.ipynb")
    write(root, {"a.ipynb": notebook(cells[0], code("salary = 90210", tags=["locked"]))})
    assert [(row["path"], row["summary"]) for row in vault.call("table")] == [("a.ipynb", "")]


def test_results_are_cached_by_content_prompt_and_model(root, vault, model):
    write(root, {"a.md": MINUTES, "b.md": MINUTES})
    vault.run("summarize", "a.md", "b.md", "a.md")
    assert len(model.prompts) == 1
    vault.run("summarize", "a.md", model="compatible:other")
    vault.call("reword_actions", text='[summarize]\nprompt = "Be brief."')
    vault.run("summarize", "a.md")
    write(root, {"a.md": "Another text."})
    vault.run("summarize", "a.md")
    assert len(model.prompts) == 4


def test_a_long_file_is_read_to_its_last_line(root, vault, model):
    lines = [f"Measurement {number} was taken, 测量完成." for number in range(900)]
    write(root, {"log.md": "\n".join(lines)})
    vault.call("configure", changes={"context_tokens": 3000})
    model.will(*["A wordy note on this part. " * 40] * 200)
    (result,) = vault.run("summarize", "log.md")
    assert not result.problem
    assert all(line in model.heard for line in lines)
    assert max(len(p["messages"][-1]["content"].encode()) for p in model.prompts) < 2400
    assert "Summarise" in model.prompts[-1]["messages"][-1]["content"]


def test_one_failure_does_not_stop_the_rest(root, model):
    write(
        root,
        {
            "a.md": "---\nlocked: true\n---\nSecret.",
            "b.ipynb": "{",
            "c.md": " ",
            "d.pdf": pdf("Fine"),
        },
    )
    model.will("It is fine.")
    finished = mindlake(root, "run", "explain", "a.md", "b.ipynb", "gone.md", "c.md", ".", "d.pdf")
    assert finished.returncode == 1
    assert "It is fine." in finished.stdout
    assert [line.partition(":")[0] for line in finished.stderr.splitlines()] == [
        "a.md",
        "b.ipynb",
        "gone.md",
        "c.md",
        ".",
    ]
    assert "Secret" not in model.heard


def test_leaving_stops_the_files_that_are_still_to_come(root, model, serve):
    write(root, {f"{name}.md": f"About {name}." for name in "abc"})
    model.will("First.", [held := threading.Event(), "Second."])
    server = serve()
    body = {"action": "summarize", "paths": ["a.md", "b.md", "c.md"]}
    with server.http.stream("POST", "mindlake/api/run_action", json=body) as reply:
        assert any("First." in line for line in reply.iter_lines())
    server.call("table")
    held.set()
    assert [row["summary"] for row in sorted(server.call("table"), key=lambda r: r["path"])] == [
        "First.",
        "",
        "",
    ]
    assert "About c" not in model.heard


@pytest.mark.parametrize(
    ("text", "date", "destination"),
    [
        (MINUTES, "2026-03-14", "Meeting/2026/a.md"),
        ("---\ndate: 2019-01-05\n---\nA call.", "2026-03-14", "Meeting/2019/a.md"),
        ("A call that names no day.", "2026-03-14", "Meeting/a.md"),
    ],
)
def test_classify_files_by_kind_and_by_a_year_that_the_text_states(
    root, vault, model, text, date, destination
):
    write(root, {"a.md": text})
    model.will(f"**Kind:** meeting\n**Topic:** vendor price\nDate: {date}")
    (row,) = vault.run("classify", "a.md")[0].proposals
    assert (row.detail, row_of(vault, "a.md")["kind"]) == ("vendor price", "Meeting")
    vault.apply([row])
    assert (root / destination).read_text() == text
    assert vault.run("classify", destination)[0].proposals == []


@pytest.mark.parametrize(
    ("reply", "name"),
    [('Title: "Vendor price"', "vendor-price-2.md"), ("../../.ssh/keys: x?", "ssh-keys-x.md")],
)
def test_a_suggested_name_is_safe_and_free_and_links_follow(root, model, reply, name):
    write(root, {"Untitled.md": MINUTES, "vendor-price.md": "See [[Untitled]]."})
    model.will(reply)
    mindlake_json(root, "run", "suggest-name", "Untitled.md", "--yes")
    assert sorted(snapshot(root)) == sorted([name, "vendor-price.md"])
    assert (root / "vendor-price.md").read_text() == f"See [[{name[:-3]}]]."


def test_with_ai_off_it_says_so_once(root, vault):
    write(root, {"a.md": MINUTES, "b.md": MINUTES})
    with pytest.raises(MindlakeError, match="AI is off"):
        vault.run("summarize", "a.md", "b.md")


@pytest.mark.skipif(not OCR_INSTALLED, reason="needs the ocr extra")
def test_a_screenshot_goes_through_ocr(root, vault, model):
    write(root, {"shot.png": picture("Invoice 4711")})
    vault.run("summarize", "shot.png")
    assert "4711" in model.heard


def test_chatter_is_dropped_a_useless_answer_is_asked_again_and_names_do_not_collide(
    root, vault, model
):
    write(root, {"a.md": "One.", "b.md": "Two.", "c.md": "Three."})
    model.will(
        "Sure! Here is a title for the text:\n\n**Churn**", "Churn", "I'm sorry, I can't.", "Soil"
    )
    a, b, c = vault.run("suggest-name", "a.md", "b.md", "c.md")
    assert "no use" in c.problem
    vault.apply(a.proposals + b.proposals + vault.run("suggest-name", "c.md")[0].proposals)
    assert sorted(snapshot(root)) == ["churn-2.md", "churn.md", "soil.md"]


def test_a_lock_stops_a_long_file_at_the_next_slice(root, vault, model):
    write(root, {"a.md": "A long line of a long note.\n" * 3000})
    model.will(lambda _: write(root, {".mindlakeignore": "a.md"}) or "Notes.")
    assert (vault.run("summarize", "a.md")[0].problem, len(model.prompts)) == ("It is locked.", 1)
