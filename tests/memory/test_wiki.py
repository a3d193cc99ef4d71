import pytest
import yaml

from jupyter_mindlake.core.errors import RequestError
from tests.support.files import snapshot, write

TERMS = (
    "Acme supplies our address data for 1,200 euros a month, and delivers it each Monday. "
    "See [[calls]] and [the plan](projects/my%20plan.md)."
)


@pytest.fixture
def work(idle):
    write(idle.root, {"calls.md": "Call notes", "projects/my plan.md": "Plan"})
    return idle


def test_a_page_comes_with_its_index_line_its_log_line_and_a_schema(work):
    before = snapshot(work.root)
    summary = 'Our "data" vendor: #1'
    assert "Done" in work.tool("write_page", title="Acme: A/B", text=TERMS, summary=summary)

    _, front, body = work.text("wiki/Acme A B.md").split("---\n")
    fields = yaml.safe_load(front)
    assert (fields["type"], fields["summary"], str(fields["date"])) == (
        "topic",
        summary,
        "2026-03-02",
    )
    assert fields["sources"] == ["[calls](../calls.md)", "[my plan](../projects/my%20plan.md)"]
    assert "[[calls]] and [the plan](../projects/my%20plan.md)" in body
    assert f"- [Acme A B](Acme%20A%20B.md): {summary}\n" in work.text("wiki/index.md")
    assert "- 2026-03-02 08:00 Created [Acme A B]" in work.text("wiki/log.md")
    assert "yours to edit" in work.text("wiki/SCHEMA.md")
    work.vault.undo()
    assert snapshot(work.root) == before


def test_what_is_refused_changes_nothing(work, tmp_path):
    write(work.root, {"pay.md": "---\nlocked: true\n---\n", "outside.md": "Mine"})
    work.tool("write_page", title="Acme", text=TERMS)
    (work.root / "wiki/Way out.md").symlink_to(work.root / "outside.md")
    before = snapshot(work.root)
    for name, arguments, reason in [
        ("write_page", {"title": "B", "text": "See [[Nowhere]]."}, "“Nowhere” leads to nothing"),
        ("write_page", {"title": "B", "text": "See [it](gone.md)."}, "leads to nothing"),
        ("write_page", {"title": "B", "text": "See [[pay]]."}, "leads to nothing"),
        ("write_page", {"title": "B", "text": "[up](../../..)"}, "leads to nothing"),
        ("write_page", {"title": "B", "text": "![](http://127.0.0.1/x)"}, "would fetch"),
        ("write_page", {"title": "Index", "text": "Hello"}, "own files"),
        ("write_page", {"title": " ../", "text": "Hello"}, "needs a short title"),
        ("write_page", {"title": "Way out", "text": "Hello"}, "Nothing was changed"),
        ("write_page", {"title": "acme", "text": "Gone."}, "of the words"),
        ("write_page", {"title": "Acme", "text": TERMS}, "says that already"),
        ("edit_note", {"path": "wiki/Acme.md", "old_text": "", "new_text": "[[No]]"}, "to nothing"),
        ("edit_note", {"path": "wiki/log.md", "old_text": "", "new_text": "Hi"}, "append_log"),
        ("create_note", {"path": "wiki/B", "text": "Hello"}, "write_page"),
        ("append_log", {"text": "Read [[Nowhere]]"}, "leads to nothing"),
    ]:
        assert reason in work.tool(name, **arguments)
    assert snapshot(work.root) == before


def test_a_correction_keeps_the_users_own_lines_and_can_be_undone_later(work):
    work.tool("write_page", title="Acme", text=TERMS, type="project")
    mine = work.text("wiki/Acme.md").replace("type:", "aliases: [ACME]  # mine\ntype:")
    index = work.text("wiki/index.md") + "\n## Mine\n\nStart with [[calls]].\n"
    write(
        work.root, {"wiki/Acme.md": "\ufeff" + mine.replace("\n", "\r\n"), "wiki/index.md": index}
    )
    before = (work.root / "wiki/Acme.md").read_bytes()

    work.tool("write_page", title="ACME", text=TERMS.replace("1,200", "1,400"))
    assert (work.root / "wiki/Acme.md").read_bytes() == before.replace(b"1,200", b"1,400")
    assert work.text("wiki/index.md") == index.replace("1,200", "1,400")
    correction = work.vault.log()[0].id
    work.tool("append_log", text="Checked\n[[Acme]].")
    work.vault.undo(correction)
    assert (work.root / "wiki/Acme.md").read_bytes() == before
    assert "08:00 Checked [[Acme]]." in work.text("wiki/log.md")


def test_a_folder_that_the_user_had_is_left_alone_until_it_is_handed_over(work, model):
    write(work.root, {"wiki/index.md": "# My wiki\n", "wiki/Soup.md": "Leeks make good soup.\n"})
    work.configure(captures=True, wiki_sync=True)
    work.save("calls.md", "We agreed to buy leeks for the soup.")
    before = snapshot(work.root)
    assert "of its own" in work.tool("write_page", title="Acme", text=TERMS)
    with pytest.raises(RequestError, match="mindlake wiki adopt"):
        work.sync()
    assert (snapshot(work.root), model.prompts) == (before, [])
    assert "Done" in work.tool("create_note", path="wiki/Bread.md", text="Knead it.")

    work.vault.call("adopt_wiki")
    model.will("topic | soup | We agreed to buy leeks for the soup.", "NOTHING")
    work.sync()
    assert "---\n\nLeeks make good soup.\n\n- We agreed to buy leeks" in work.text("wiki/Soup.md")
    assert work.text("wiki/index.md").endswith(
        "# My wiki\n\n## Topics\n\n- [Bread](Bread.md): Knead it.\n"
        "- [Soup](Soup.md): Leeks make good soup.\n"
    )


def test_a_source_that_mindlake_moves_stays_a_source(work):
    work.tool("write_page", title="Acme", text=TERMS)
    work.tool("arrange_files", action="move", paths=["calls.md"], destination="archive/")
    assert "1,200" in work.tool("read_memory", name="Acme")
    write(work.root, {".mindlakeignore": "archive/"})
    assert "1,200" not in work.tool("read_memory", name="Acme")
