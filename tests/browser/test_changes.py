"""Approving, undoing and restoring, in the sidebar."""

from playwright.sync_api import expect

from tests.support.files import snapshot, write
from tests.support.jupyter import wait_until
from tests.support.loopback import call

PLAN = "# Plan\n\nThe launch is on Monday.\n\n## Risks\n\nSupply is short this spring.\n"


def notes_in(root):
    return {path: data for path, data in snapshot(root).items() if not path.startswith("Chats")}


def test_cards_activity_and_history(root, model, serve, open_lab):
    write(root, {"plan.md": PLAN, "a.md": "Alpha\n", "b.md": "Beta\n"})
    original, plan = notes_in(root), root / "plan.md"
    lab = open_lab(serve())
    waiting = lab.sidebar.locator(".ml-attention")

    model.will(call("edit_note", path="plan.md", old_text="on Monday", new_text="on Monday week"))
    lab.ask("Postpone the launch")
    expect(waiting.locator("del")).to_have_text("-The launch is on Monday.")
    lab.page.reload()
    lab.wait_for_sidebar()
    expect(waiting.locator("ins")).to_have_text("+The launch is on Monday week.")
    expect(waiting.locator("ins mark")).to_have_text("week")
    assert notes_in(root) == original
    lab.button("Approve").click()
    lab.wait_for_answer()
    expect(lab.sidebar.get_by_label("Message")).to_be_focused()
    postponed = PLAN.replace("Monday", "Monday week")
    assert plan.read_text() == postponed
    folded = lab.sidebar.locator("details.ml-card")
    expect(folded.locator("summary")).to_have_text("Edit plan.md +1 \N{MINUS SIGN}1")
    expect(folded.locator(".ml-diff")).to_be_hidden()
    folded.locator("summary").click()
    expect(folded.locator(".ml-diff")).to_be_visible()

    model.will(call("edit_note", path="plan.md", old_text="## Risks\n\n", new_text=""))
    lab.ask("Drop the heading")
    expect(waiting).to_contain_text("Removes the heading “Risks”.")
    expect(lab.button("Approve")).to_have_count(0)
    lab.button("Apply anyway").click()
    lab.wait_for_answer()
    assert "Risks" not in plan.read_text()

    model.will(call("arrange_files", action="move", paths=["a.md", "b.md"], destination="old"))
    lab.ask("Archive both")
    waiting.get_by_label("Move b.md").uncheck()
    lab.button("Approve").click()
    lab.wait_for_answer()
    assert notes_in(root).keys() == {"plan.md", "old", "old/a.md", "b.md"}

    model.will(call("arrange_files", action="trash", paths=["b.md"]))
    lab.ask("Trash it")
    lab.button("Decline").click()
    lab.wait_for_answer()

    lab.show("Activity")
    entries = lab.sidebar.get_by_role("listitem")
    expect(entries).to_contain_text(
        ["Declined", "Move a.md to old/a.md", "Edit plan.md", "Edit plan.md"]
    )
    plan.write_text(plan.read_text().replace("week", "fortnight"))
    entries.last.get_by_role("button", name="Undo").click()
    expect(entries.last.get_by_role("alert")).to_contain_text("plan.md was changed later")
    entries.filter(has_text="Move a.md to old/a.md").get_by_role("button", name="Undo").click()
    expect(entries.get_by_text("Undone", exact=True)).to_have_count(1)
    assert notes_in(root).keys() == original.keys()

    lab.open("plan.md")
    versions = lab.sidebar.locator("details.ml-card")
    expect(versions).to_have_count(2)
    versions.last.locator("summary").click()
    expect(versions.last.locator(".ml-diff")).to_contain_text("+## Risks")
    versions.last.get_by_role("button", name="Restore").click()
    wait_until(lambda: plan.read_text() == PLAN)
    expect(versions).to_have_count(3)
