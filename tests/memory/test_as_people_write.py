"""Pages as editors save them, and replies as models give them."""

import pytest
import yaml

from jupyter_mindlake.core.errors import ModelError
from tests.support.files import code, notebook, write
from tests.support.loopback import Response

FERRY, TRAM = "The ferry leaves at nine.", "The tram leaves at ten."
SOURCE, MARK = '"[pay](../pay.md)"', "mindlake: wiki-page 1\n"
FRONT_MATTERS = [
    f"sources:\n    - {SOURCE}\n\n# mine\n    - title: Book\n      year: 1999\n{MARK}",
    f'"date": "2026-01-01"\n"sources":\n- {SOURCE}\n"mindlake": "wiki-page 1"\n',
    f"sources: [\n  {SOURCE}\n]\nMindlake: wiki-page 1\n",
    f'sources:\n  - "[[pay]]"\n{MARK}',
    f"sources:\n  - [[pay]]\n{MARK}",
    f"sources: [[pay]]\n{MARK}",
    f"sources: {SOURCE}\n",
]


def test_reformatted_front_matter_still_withholds_and_is_only_added_to(work, model):
    def check_the_lock():
        write(work.root, {".mindlakeignore": "pay.md"})
        assert "awaits" in work.tool("read_memory", name="Ferry")
        write(work.root, {".mindlakeignore": ""})

    write(work.root, {"pay.md": ""})
    work.tool("write_page", title="Ferry", text="Marzipan.")
    for number, front in enumerate(FRONT_MATTERS):
        work.save("a.md", f"Ferry {number} leaves at nine.")
        write(work.root, {"wiki/Ferry.md": f"---\n{front}---\n\nMarzipan.\n"})
        model.will(f"topic | Ferry | Ferry {number} leaves at nine.")
        assert work.sync()["entries"] == 1
        after = work.text("wiki/Ferry.md").split("---\n")[1]
        assert yaml.safe_load(after)["sources"][-1] == "[a](../a.md)"
        assert after.count("[pay]") == after.count("date") == after.count("wiki-page") == 1
        if "- " in front:
            assert front[front.index("sources") : front.rindex("\n", 0, -1)] in after
        check_the_lock()
        write(work.root, {"wiki/Ferry.md": f"---\n{front}---\n\nMarzipan.\n"})
        check_the_lock()

    braces = f"---\n{{sources: [{SOURCE}], mindlake: wiki-page 1}}\n---\nMarzipan.\n"
    write(work.root, {"wiki/Ferry.md": braces})
    assert "a line of its own" in work.tool("write_page", title="Ferry", text="Marzipan. More.")
    check_the_lock()


def test_the_users_own_sections_of_the_index_stay_and_it_needs_no_mark(idle):
    write(idle.root, {"pay.md": ""})
    idle.tool("write_page", title="Acme", text="See [[pay]].", summary="Old")
    mine = "\n## Favourites\n\n- [Acme](Acme.md)\n- [Acme](Acme.md): ring them first\n"
    write(idle.root, {"wiki/index.md": idle.text("wiki/index.md") + mine})
    idle.tool("write_page", title="Acme", text="See [[pay]].", summary="Marzipan")
    assert idle.text("wiki/index.md").endswith(f"Topics\n\n- [Acme](Acme.md): Marzipan\n{mine}")

    bare = idle.text("wiki/index.md").split("---\n")[2]
    write(idle.root, {"wiki/index.md": bare, ".mindlakeignore": "pay.md"})
    assert "Marzipan" not in idle.tool("read_memory", name="index")


def test_odd_titles_and_texts(idle, model):
    idle.tool("write_page", title="Log.2024", text="---\n\nFirst part.\n\n---\n\nSecond part.")
    assert "First part." in idle.tool("read_memory", name="Log.2024")
    write(idle.root, {"wiki/people/Dana.md": "Dana signs.\n"})
    idle.tool("write_page", title="people/Dana.md", text="Dana signs. She pays.")
    assert "She pays" in idle.text("wiki/people/Dana.md")

    idle.vault.call("preferences_file")
    assert "Done" in idle.tool("add_preference", text="Be curt.")
    model.will("I will.")
    idle.vault.ask("Remember that log files are kept for a week.")
    assert "Log files are kept" in idle.text("wiki/Remembered.md")


def entries(work):
    text = "".join(work.text(page) for page in (work.root / "wiki").glob("*.md"))
    return sorted(line.partition(" (2026")[0] for line in text.split("\n") if " (2026" in line)


def test_only_the_facts_of_a_reply_are_kept_in_any_script(work, model):
    chinese, scores = "渡轮每天九点出发。", "The score went from {} to {}."
    up, down = scores.format(0.7, 0.8), scores.format(0.8, 0.7)
    work.save("a.md", f"{FERRY} {chinese} {up} {down}")
    work.save("b.md", f"# Tram times\n{TRAM}")
    work.save("c.md", "It imports pandas and numpy.")
    model.will(
        f"Here is what the note says the ferry score went to:\n```\n- `topic | Ferry | {FERRY}`\n"
        f"topic｜渡轮｜{chinese}\ntopic | Score | {up}\ntopic | Score | {down}\n```",
        f"I noted the tram times:\n\n1. {TRAM}",
        "NOTHING. It only imports pandas and numpy.",
    )
    work.sync()
    assert entries(work) == sorted(f"- {fact}" for fact in (FERRY, chinese, up, down, TRAM))


def test_a_small_models_last_line_is_dropped_if_it_was_cut_off(work, small):
    work.save("a.md", "We pay Acme 40 euros. We give Acme 40 days unless they are late.")
    small.will("topic | Acme | We pay Acme 40 euros.\ntopic | Acme | We give Acme 40 days un")
    work.sync()
    assert entries(work) == ["- We pay Acme 40 euros."]


def test_a_note_that_the_model_fails_on_holds_up_no_other(work, model):
    work.save("a.md", FERRY)
    work.save("b.md", TRAM)
    model.will(Response({"error": {"message": "Filtered."}}, 400), f"topic | Tram | {TRAM}")
    with pytest.raises(ModelError):
        work.sync()
    assert entries(work) == [f"- {TRAM}"]
    model.will(f"topic | Ferry | {FERRY}")
    assert work.sync()["pages"] == ["wiki/Ferry.md"]


def test_a_credential_in_a_heading_that_is_removed_stays_masked(work):
    work.save("a.md", "# Top\n\n# password: hunter2hunter2\n")
    work.save("a.md", "# Top\n")
    assert work.captures()[0]["verb"] == "removed"
    assert "hunter2" not in str(work.captures())


def test_captures_come_back_when_the_other_half_of_a_pair_is_unlocked(work):
    def run(score):
        pairing = {"jupytext": {"formats": "ipynb,py:percent"}}
        work.save("a.ipynb", notebook(code("fit()", score), metadata=pairing))

    run("0.7")
    work.save("a.py", "# ---\n# locked: true\n# ---\n# %%\nfit()\n")
    run("0.8")
    assert work.captures() == []
    work.save("a.py", "# %%\nfit()\n")
    run("0.9")
    assert [capture["output"] for capture in work.captures()] == ["0.9", "0.7"]
