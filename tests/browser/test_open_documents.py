"""Changing documents that are open in JupyterLab."""

import json

import pytest
from playwright.sync_api import expect

from tests.changes.pair import make_pair
from tests.support.files import code, markdown, notebook, sources, write
from tests.support.jupyter import wait_until
from tests.support.loopback import call

NOTE = "# Plan 🚀\n\nThe launch is on Monday, once the last of the parts has come in.\n"
CELLS = ["# Sums", "x = 6", "print(x * 7)"]


def text_of(lab):
    return lab.on_document("return widget.context.model.toString();")


def expect_no_dialog(*labs):
    for lab in labs:
        lab.on_document("await widget.context.save();")
        expect(lab.page.locator(".jp-Dialog")).to_have_count(0)


def have_done(lab, model, *calls, approve=False):
    """Returns what the model is told of the last call."""
    model.will(*calls)
    lab.ask("Please do")
    if approve:
        lab.sidebar.locator(".ml-attention").get_by_role("button").first.click()
    lab.wait_for_answer()
    assert not model.replies
    return model.tool_results[-1]


def edit(path, old, new):
    return call("edit_note", path=path, old_text=old, new_text=new)


def change_cells(action, cell, text, **more):
    return call("change_cells", path="sums.ipynb", action=action, cell=cell, text=text, **more)


@pytest.mark.parametrize("collaboration", [False, True], ids=["plain", "collaboration"])
def test_the_tab_that_holds_a_document_edits_it(root, model, serve, open_lab, collaboration):
    cells = markdown(CELLS[0]), code(CELLS[1]), code(CELLS[2], "an old result\n")
    write(root, {"plan.md": NOTE, "sums.ipynb": notebook(*cells)})
    server = serve(collaboration=collaboration)
    server.call("configure", changes={"autonomy": "autonomous", "allow_running": True})
    lab = open_lab(server)
    check_typing_is_kept(lab, model, root / "plan.md", collaboration)
    check_notebook(lab, model, root)
    check_two_tabs(lab, open_lab(server, "lab/workspaces/other"), model, root, collaboration)


def check_typing_is_kept(lab, model, file, collaboration):
    lab.open(file.name)
    editor = lab.page.locator(".jp-FileEditor .cm-content")
    editor.press("Control+End")
    editor.press_sequentially("Bring kazoos.")
    typed = NOTE + "Bring kazoos."
    assert "Bring kazoos." in have_done(lab, model, call("read_note", path=file.name))

    result = have_done(lab, model, edit(file.name, "Monday", "Friday"))
    assert result.startswith("Done: Edit plan.md.")
    assert ("not saved" in result) != collaboration
    assert text_of(lab) == typed.replace("Monday", "Friday")
    if not collaboration:
        assert file.read_text() == NOTE, "unsaved work is the user's to save"
    editor.press("Control+z")
    assert text_of(lab) == typed
    expect_no_dialog(lab)
    wait_until(lambda: file.read_text() == typed)

    if not collaboration:
        file.write_text(f"{NOTE}Pulled from git.\n")
        have_done(lab, model, edit(file.name, "Monday", "Sunday"))
        assert file.read_text() == f"{NOTE}Pulled from git.\n".replace("Monday", "Sunday")
        expect_no_dialog(lab)


def check_notebook(lab, model, root):
    file = root / "sums.ipynb"
    lab.open(file.name)
    lab.on_document("""
        await widget.sessionContext.ready;
        window.flashes = 0;
        widget.content.widgets[1].node.animate = () => window.flashes++;
    """)
    have_done(lab, model, edit(file.name, "x = 6", "x = 6 + 1"))
    assert lab.cells() == [CELLS[0], "x = 6 + 1", CELLS[2]]
    assert lab.page.evaluate("window.flashes") == 1
    lab.page.locator(".jp-CodeCell .cm-content").first.click()
    lab.page.keyboard.press("Control+z")
    assert lab.cells() == CELLS
    expect_no_dialog(lab)

    have_done(
        lab, model, change_cells("insert_code", 1, "y = 1"), change_cells("move", 3, "print", to=0)
    )
    assert lab.cells() == [CELLS[2], CELLS[0], "y = 1", CELLS[1]]
    have_done(lab, model, change_cells("move", 0, "print", to=3))
    have_done(lab, model, change_cells("delete", 1, "y = 1"), approve=True)
    assert lab.cells() == CELLS
    expect(lab.page.locator(".jp-OutputArea-output")).to_have_text("an old result")
    assert have_done(lab, model, call("undo_change")).startswith("Done")
    assert lab.cells() == [CELLS[0], "y = 1", *CELLS[1:]]

    have_done(lab, model, call("run_cell", path=file.name, cell=2, text="x"), approve=True)
    printed = have_done(
        lab, model, call("run_cell", path=file.name, cell=3, text="print"), approve=True
    )
    assert printed.strip() == "42"

    have_done(
        lab, model, call("arrange_files", action="move", paths=[file.name], destination="all.ipynb")
    )
    expect(lab.page.locator(".lm-TabBar-tab.jp-mod-current")).to_have_text("all.ipynb")
    have_done(lab, model, edit("all.ipynb", "y = 1", "y = 1 + 1"))
    expect_no_dialog(lab)
    wait_until(lambda: sources(root / "all.ipynb") == [CELLS[0], "y = 1 + 1", *CELLS[1:]])
    assert json.loads((root / "all.ipynb").read_text())["cells"][3]["outputs"][0]["text"] == [
        "42\n"
    ]
    assert not file.exists()


def check_two_tabs(first, second, model, root, collaboration):
    write(root, {"both.md": NOTE})
    for lab in (first, second):
        lab.open("both.md")
    have_done(first, model, edit("both.md", "Monday", "Friday"))
    edited = NOTE.replace("Monday", "Friday")
    wait_until(
        lambda: text_of(first) == text_of(second) == (root / "both.md").read_text() == edited
    )
    expect(second.page.locator(".jp-Dialog")).to_have_count(0)

    for lab, word in ((first, "one"), (second, "two")):
        editor = lab.page.locator(".jp-FileEditor:visible .cm-content")
        editor.press("Control+End")
        editor.press_sequentially(word)
        if collaboration:  # keystrokes still on their way would race with whatever comes next
            wait_until(lambda: text_of(first) == text_of(second))
    result = have_done(first, model, edit("both.md", "Friday", "Sunday"))
    if collaboration:
        assert result == "Done: Edit both.md."
        merged = f"{edited}onetwo".replace("Friday", "Sunday")
        wait_until(lambda: text_of(first) == text_of(second) == merged)
    else:
        assert "unsaved changes in several browser tabs" in result
        assert (text_of(first), text_of(second)) == (f"{edited}one", f"{edited}two")


def test_an_open_jupytext_pair_stays_in_step(root, model, serve, open_lab):
    make_pair(root, "py:percent")
    server = serve(jupytext=True)
    server.call("configure", changes={"autonomy": "autonomous"})
    lab = open_lab(server)
    lab.open("n.ipynb")
    # The kernel adds to the notebook's metadata, which counts as unsaved work.
    wait_until(
        lambda: lab.on_document("return !!widget.model.getMetadata('language_info')?.version")
    )
    expect_no_dialog(lab)
    have_done(lab, model, edit("n.ipynb", "x = 1", "x = 1 + 5"))
    assert "x = 1 + 5" in (root / "n.py").read_text()
    assert have_done(lab, model, edit("n.py", "y = 2", "y = 2 + 6")) == "Done: Edit n.py."
    assert lab.cells()[1:] == ["x = 1 + 5", "y = 2 + 6"]
    rename = call("arrange_files", action="move", paths=["n.ipynb"], destination="m.ipynb")
    assert have_done(lab, model, rename).startswith("Done")
    assert sorted(file.name for file in root.glob("?.*")) == ["m.ipynb", "m.py"]
    assert have_done(lab, model, call("undo_change")).startswith("Done")
    assert sorted(file.name for file in root.glob("?.*")) == ["n.ipynb", "n.py"]
    expect_no_dialog(lab)

    # With its text half open as a notebook, a pair is refused before either half is written.
    lab.on_document("widget.dispose();")
    lab.command("docmanager:open", path="n.py", factory="Jupytext Notebook")
    wait_until(lambda: lab.on_document("return widget.context?.isReady;"))
    assert "not its usual one" in have_done(lab, model, edit("n.ipynb", "y = 2", "y = 3"))
    assert "y = 3" not in (root / "n.ipynb").read_text()
