import contextlib
import re

from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from tests.support.jupyter import wait_until


def test_saved_chats_tasks_calendar_and_preview(lab, model, examples):
    model.will("It reached 0.8509 [1].")
    lab.ask("what validation AUC did the churn model get?")
    lab.button("Preview churn/churn-model.ipynb").click()
    expect(lab.sidebar.locator('[data-cited="true"]').last).to_have_text("Validation AUC: 0.8509")
    expect(lab.page.locator(".jp-NotebookPanel")).to_have_count(0)

    lab.show("Tasks")
    task = lab.sidebar.get_by_role("listitem").filter(has_text="draft the offer email")
    expect(task.get_by_text("2026-04-17")).to_have_count(1)
    task.get_by_role("button", name="Send to chat").click()
    expect(lab.sidebar.get_by_label("Message")).to_have_value(re.compile("^> @priya draft the"))
    expect(lab.sidebar.get_by_label("Scope").get_by_role("option", name="This list")).to_have_count(
        1
    )
    lab.show("Tasks")
    task.get_by_role("button", name="Talk about it").click()
    lab.ask("Help me with this task")
    lab.wait_for_answer()
    lab.show("Tasks")
    task.get_by_role("checkbox").click()
    expect(task).to_have_count(0)
    assert "[x] @priya draft" in (examples / "meetings/2026-03-12-churn-review.md").read_text()

    lab.show("Chats")
    rows = lab.sidebar.locator(".ml-chat-row")
    expect(rows).to_contain_text(["Task: Help me with this task", "It reached 0.8509"])
    lab.button("Select").click()
    lab.button("Delete all").click()
    lab.page.locator(".jp-Dialog").get_by_role("button", name="Delete").click()
    expect(rows).to_have_count(0)
    lab.button("Undo").click()
    lab.sidebar.get_by_label("Search chats").fill("reached")
    expect(rows).to_have_count(1)
    rows.locator(".ml-match").click()
    expect(lab.sidebar.get_by_role("button", name="Source 1")).to_be_visible()

    lab.page.clock.set_fixed_time("2026-03-12T12:00:00")
    lab.show("Calendar")
    expect(lab.button("Churn review")).to_be_visible()
    lab.button("Ask about this day").click()
    expect(lab.sidebar.get_by_label("Scope")).to_have_value("calendar")


def mention(lab, typed, offered):
    """A busy kernel offers no variables, and JupyterLab has its own requests for a new one."""
    box = lab.sidebar.get_by_label("Message")

    def is_offered():
        box.clear()
        box.press_sequentially(typed)
        with contextlib.suppress(PlaywrightTimeoutError):
            lab.button(offered).wait_for(timeout=10_000)
        return lab.button(offered).is_visible()

    wait_until(is_offered)


def test_shortcuts_cell_actions_and_attachments(lab, model):
    page = lab.page
    lab.show("Settings")
    expect(lab.sidebar.locator("kbd")).to_have_count(3)
    page.keyboard.press("ControlOrMeta+Shift+8")
    expect(lab.sidebar).to_be_hidden()

    page.keyboard.press("ControlOrMeta+Shift+9")
    quick = page.get_by_role("dialog", name="Quick ask")
    expect(quick.get_by_label("Message")).to_be_focused()
    start = quick.bounding_box()
    page.mouse.move(start["x"] + 60, start["y"] + 15)
    page.mouse.down()
    page.mouse.move(start["x"] + 160, start["y"] + 15, steps=4)
    page.mouse.up()
    quick.get_by_label("Message").press("Escape")
    expect(quick).to_have_count(0)
    page.keyboard.press("ControlOrMeta+Shift+9")
    expect(quick.get_by_label("Message")).to_be_focused()
    assert quick.bounding_box()["x"] == start["x"] + 100
    quick.get_by_label("Message").press("Escape")

    lab.open("scratch/vendor-sample-check.ipynb")
    # JupyterLab 4.4 draws only the cells in view.
    page.locator(".jp-NotebookPanel:visible .jp-Cell").first.hover()
    page.mouse.wheel(0, 2000)
    failed = page.locator(".jp-Cell").filter(has_text="KeyError")
    failed.locator(".jp-InputPrompt").click(button="right")
    page.get_by_role("menuitem", name="Have I Seen This Error Before?").click()
    expect(lab.sidebar.locator(".ml-match").first).to_contain_text("vendor-sample-check.ipynb")
    lab.command("mindlake:explain-error")
    lab.wait_for_answer()
    assert "The user is at this cell" in str(model.prompts[-1])

    lab.on_document(
        "await widget.sessionContext.ready; const { kernel } = widget.sessionContext.session;"
        "await kernel.requestExecute({ code: 'heights = [3, 1, 4]' }).done;"
    )
    page.keyboard.press("ControlOrMeta+Shift+7")
    box = lab.sidebar.get_by_label("Message")
    expect(box).to_be_focused()
    for typed, offered in (
        ("@heig", "heights: list of 3"),
        ("@leakage", "notes/leakage-checklist.md"),
    ):
        mention(lab, typed, offered)
        box.press("Enter")
    lab.ask("And these?")
    lab.wait_for_answer()
    assert "heights: list of 3" in str(model.prompts[-1])
    assert "leakage-checklist.md, line" in str(model.prompts[-1])

    lab.show("Terminal")
    expect(page.locator(".jp-Terminal")).to_be_visible()
