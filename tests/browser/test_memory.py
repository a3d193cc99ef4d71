import threading

from playwright.sync_api import expect

from tests.support.files import code, notebook, write

FACT = "The secret score went from 0.71 to 0.93."


def test_a_save_is_recalled_distilled_and_withheld_and_a_draft_is_inserted(
    root, model, serve, open_lab
):
    write(
        root, {"fit.ipynb": notebook(code("secret_score()", "0.71")), "plan.md": "😀 We take the"}
    )
    lab = open_lab(serve())
    page, sidebar = lab.page, lab.sidebar
    lab.show("Settings")
    sidebar.get_by_label("Capture what each save changes").click()
    sidebar.get_by_label("Distil captures into the wiki").click()
    lab.button("Sync now").click()
    expect(sidebar.get_by_text("Nothing new was found")).to_be_visible()
    lab.button("Open memory.txt").click()
    expect(page.locator(".lm-TabBar-tab.jp-mod-current")).to_have_text("memory.txt")

    lab.open("fit.ipynb")
    output = '{output_type: "stream", name: "stdout", text: "0.93"}'
    cell = "widget.model.sharedModel.cells[0]"
    lab.on_document(f"{cell}.setOutputs([{output}]); await widget.context.save();")
    expect(sidebar.get_by_text("1 capture since")).to_be_visible()
    model.will(f"project | Score | {FACT}", "It was 0.71 [1].")
    lab.button("Sync now").click()
    expect(lab.button("Open 1 page")).to_be_visible()

    lab.show("Chat")
    lab.ask("What was the score before I re-ran that cell?")
    sidebar.locator(".ml-citation").click()
    expect(sidebar.locator(".ml-snapshot")).to_contain_text("Output before0.71Output after0.93")

    lab.show("Search")
    sidebar.get_by_label("In past work").click()
    expect(sidebar.get_by_label("Past work", exact=True)).to_contain_text("0.71 → 0.93")
    lab.on_document(f"{cell}.setMetadata('tags', ['locked']);")  # typed, and not yet saved
    sidebar.get_by_label("Search the vault").fill("score")
    expect(sidebar.get_by_text("No capture matches.")).to_be_visible()

    lab.open("plan.md")
    lab.on_document("widget.content.editor.setCursorPosition({line: 0, column: 14});")
    rest = threading.Event()
    model.will(["tram", rest, "."], "ferry.")
    page.evaluate("void jupyterapp.commands.execute('mindlake:continue-writing')")
    expect(page.locator(".ml-draft ins")).to_have_text(" tram")
    page.keyboard.press("Escape")
    expect(page.locator(".ml-draft")).to_have_count(0)
    rest.set()
    page.evaluate("void jupyterapp.commands.execute('mindlake:continue-writing')")
    expect(page.get_by_role("button", name="Accept")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".jp-FileEditor:visible")).to_contain_text("😀 We take the ferry.")

    model.requests.clear()
    lab.show("Chat")
    lab.ask("And how did the secret score go, says the wiki?")
    expect(sidebar.get_by_text("Done.")).to_be_visible()
    assert "0.93" not in model.heard
