from playwright.sync_api import expect

from tests.support.files import write
from tests.support.jupyter import wait_until


def choose(lab, name, action):
    lab.page.locator(".jp-DirListing-item", has_text=name).click(button="right")
    lab.page.locator(".lm-Menu-item", has_text="Mindlake").filter(has_not_text="Preview").hover()
    lab.page.get_by_role("menuitem", name=action, exact=True).click()


def test_actions_from_the_menu_the_table_and_a_macro(root, model, serve, open_lab):
    write(root, {"a.md": "The resluts were stable.\n\nThe secnd run was slow.\n"})
    write(root, {"b.md": "---\ndate: 2026-03-14\n---\nA call about <b>prices</b>.\n"})
    write(root, {f"many/{number}.csv": "" for number in range(300)})
    lab = open_lab(serve())

    model.will("The results were stable.", "The second run was slow.")
    choose(lab, "a.md", "Proofread")
    expect(lab.sidebar.get_by_role("log")).to_contain_text("Proofread – a.md")
    lab.sidebar.get_by_label("secnd → second").uncheck()
    lab.button("Apply").click()
    expect(lab.button("Undo")).to_be_visible()
    assert (root / "a.md").read_text() == "The results were stable.\n\nThe secnd run was slow.\n"

    lab.show("Activity")
    lab.button("Make a macro…").click()
    lab.sidebar.get_by_label("Include in the macro").check()
    lab.sidebar.get_by_label("Name of the macro").fill("Polish")
    lab.button("Save").click()
    lab.page.wait_for_function("jupyterapp.commands.hasCommand('mindlake:run-macro-polish')")

    lab.command("mindlake:open-table")
    table = lab.page.locator("#mindlake-table")
    expect(table.get_by_role("status")).to_contain_text("302 files")
    assert table.get_by_role("row").count() < 100
    table.get_by_label("Filter the table").fill("date:2026")
    expect(table.get_by_role("status")).to_have_text("1 file")
    table.get_by_label("Select all").check()
    model.will("Kind: Meeting\nTopic: prices")
    table.get_by_label("Act on the selected files").select_option("classify")
    table.get_by_role("button", name="Run").click()
    expect(lab.button("File into folders")).to_be_visible()
    expect(table.get_by_role("cell", name="Meeting")).to_be_visible()
    table.get_by_role("button", name="Bulk rename").click()
    table.get_by_role("button", name="Rename 1 file").click()
    wait_until((root / "prices-2026-03.md").exists)
