"""A click or a command acts on what the user saw and chose, and on nothing else."""

import pytest
from playwright.sync_api import expect

from tests.support.files import code, markdown, notebook, write
from tests.support.jupyter import wait_until
from tests.support.loopback import Response, call


def click_twice(lab, locator):
    """As a slow double click does: the pointer stays, whatever slides under it."""
    locator.hover()
    box = locator.bounding_box()
    for _ in range(2):
        lab.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        lab.page.wait_for_timeout(330)


def choose_from_menu(lab, locator, item):
    locator.click(button="right")
    lab.page.get_by_role("menuitem", name=item).click()


def test_ticks_replan_a_card_and_outlast_the_view(root, model, serve, open_lab):
    names = ["a.md", "b.md", "c.md"]
    links = {name: " ".join(f"[x]({other})" for other in names if other != name) for name in names}
    write(root, links | {"typos.md": "The resluts were stable.\n\nThe secnd run was slow.\n"})
    lab = open_lab(serve())
    card = lab.sidebar.locator(".ml-attention")

    model.will(call("arrange_files", action="move", paths=names, destination="old"))
    lab.ask("Archive them")
    card.get_by_label("Move c.md").uncheck()
    expect(card).to_contain_text("+[x](old/a.md) [x](old/b.md)")
    lab.page.reload()
    lab.wait_for_sidebar()
    expect(card.locator("strong")).to_have_text("Move 2 files")
    expect(card.get_by_label("Move c.md")).not_to_be_checked()
    lab.button("Approve").click()
    lab.wait_for_answer()
    assert (root / "c.md").read_text() == "[x](old/a.md) [x](old/b.md)"
    assert (root / "old/a.md").read_text() == "[x](b.md) [x](../c.md)"

    model.will("The results were stable.", "The second run was slow.")
    lab.page.locator(".jp-DirListing-item", has_text="typos.md").click()
    lab.command("mindlake:run-proofread")
    lab.sidebar.get_by_label("secnd → second").uncheck()
    lab.show("Search")
    lab.show("Actions")
    lab.button("Apply").click()
    wait_until(lambda: "results" in (root / "typos.md").read_text())
    assert "secnd" in (root / "typos.md").read_text()


def test_a_second_click_does_not_hit_the_next_row(root, model, serve, open_lab):
    write(root, {"tasks.md": "- [ ] One\n- [ ] Two\n- [ ] Three\n"})
    server = serve()
    for text in ("Older", "Newer"):
        server.call("ask", question={"text": text, "temporary": False})
    lab = open_lab(server)

    lab.show("Tasks")
    click_twice(lab, lab.sidebar.get_by_label("One"))
    lab.show("Chats")
    click_twice(lab, lab.button("Delete Newer"))
    assert (root / "tasks.md").read_text() == "- [x] One\n- [ ] Two\n- [ ] Three\n"
    assert [chat["title"] for chat in server.call("chats")] == ["Older"]

    server.stop()
    lab = open_lab(server := serve())
    lab.show("Chats")
    lab.button("Deleted chats").click()
    lab.button("Restore Newer").click()
    expect(lab.sidebar.get_by_text("No deleted chats.")).to_be_visible()
    assert len(server.call("chats")) == 2


@pytest.fixture
def notebook_lab(root, model, serve, open_lab):
    cells = markdown("# Title"), code("a()", error="KeyError: a"), code("b()", error="OSError: b")
    write(root, {"n.ipynb": notebook(*cells), "private.md": "Walrus\n", "other.md": "Narwhal\n"})
    lab = open_lab(serve())
    lab.open("n.ipynb")
    return lab


def test_commands_and_attachments_belong_to_their_cell_and_message(root, model, notebook_lab):
    lab, cells = notebook_lab, notebook_lab.page.locator(".jp-Cell")

    def attach(name):
        lab.sidebar.get_by_label("Message").fill(f"@{name}")
        lab.sidebar.locator(".ml-composer").get_by_role("button", name=name).click()

    def get_last_question():
        return model.prompts[-1]["messages"][-1]["content"]

    model.will("Some text.")
    choose_from_menu(lab, cells.first.locator("h1"), "Continue Writing")
    expect(lab.page.locator(".ml-draft")).to_contain_text("n.ipynb, cell 1, at the end")
    lab.page.get_by_role("button", name="Accept").click()
    wait_until(lambda: lab.cells()[0] == "# Title\nSome text.")

    model.will(Response({"error": {"message": "No"}}, 400), "```python\nfix()\n```")
    attach("other.md")
    lab.ask("First chat")
    expect(lab.button("Retry")).to_be_visible()
    lab.button("New chat").click()
    attach("private.md")
    lab.ask("Second chat")
    expect(lab.button("Insert as cell in n.ipynb")).to_be_visible()
    lab.show("Chats")
    lab.sidebar.get_by_text("First chat").click()
    lab.button("Retry").click()
    lab.wait_for_answer()
    assert "Narwhal" in get_last_question()
    assert "Walrus" not in get_last_question()

    # Within a selection, the cell that is right-clicked does not become the active one.
    lab.button("New chat").click()
    lab.sidebar.get_by_label("Temporary").check()
    attach("private.md")
    lab.on_document("widget.content.activeCellIndex = 2;")
    lab.command("notebook:select-all")
    choose_from_menu(lab, cells.nth(1).locator(".jp-OutputArea"), "Explain This Error")
    lab.wait_for_answer()
    assert "KeyError" in get_last_question().partition("The user is at this cell:")[2][:200]
    assert "Walrus" not in get_last_question()
    assert len(list((root / "Chats").glob("*.md"))) == 2
