"""What the sidebar says about a change, beside what the disk and the editor hold."""

import json

import nbformat.sign
from playwright.sync_api import expect

from tests.browser.test_open_documents import change_cells, edit, have_done, text_of
from tests.support.files import code, notebook, sources, write
from tests.support.jupyter import wait_until
from tests.support.loopback import call

PLAN = "# Plan\n\n- [ ] Order parts\n- [ ] Book a room\n\nSee [[risks]] on Monday.\n\nNotes:\n"


def type_at_end(lab, text):
    editor = lab.page.locator(".jp-FileEditor:visible .cm-content")
    editor.press("Control+End")
    editor.press_sequentially(text)


def wait_for_kernel(lab):
    lab.on_document("""
        await widget.sessionContext.ready;
        await widget.sessionContext.session.kernel.info;
    """)


def list_outcomes(server):
    return [entry["outcome"] for entry in server.call("log")]


def test_unsaved_work_shows_on_the_card_until_it_is_saved(root, model, serve, open_lab):
    write(root, {"plan.md": PLAN, "risks.md": "None\n"})
    file, server = root / "plan.md", serve()
    server.call("configure", changes={"autonomy": "autonomous"})
    lab, holder = open_lab(server), open_lab(server, "lab/workspaces/other")
    holder.open("plan.md")
    type_at_end(holder, "mine")

    assert "not saved" in have_done(lab, model, edit("plan.md", "Monday", "Friday"))
    summary = lab.sidebar.locator("details.ml-card summary").last
    expect(summary).to_contain_text("Applied, unsaved")
    assert file.read_text() == PLAN
    lab.button("Save").click()
    expect(summary).not_to_contain_text("unsaved")
    assert file.read_text() == PLAN.replace("Monday", "Friday") + "mine"

    # An undo and a ticked task have no card, and are saved by the user's own Ctrl+S.
    type_at_end(holder, " too")
    lab.button("Undo").click()
    expect(lab.sidebar.get_by_text("plan.md: applied, unsaved")).to_be_visible()
    lab.show("Tasks")
    lab.sidebar.get_by_label("Order parts").click()
    wait_until(lambda: list_outcomes(server) == ["applied_unsaved"] * 2 + ["applied"])
    expect(lab.sidebar.get_by_label("Order parts")).to_have_count(0)
    type_at_end(holder, "!")
    holder.page.keyboard.press("Control+s")
    expect(lab.button("Save")).to_have_count(0)
    assert list_outcomes(server) == ["applied"] * 3
    assert file.read_text() == PLAN.replace("[ ] Order", "[x] Order") + "mine too!"

    # The status follows the document through the user's rename, and ends with its tab.
    type_at_end(holder, "?")
    lab.show("Chat")
    rename = call("arrange_files", action="move", paths=["risks.md"], destination="dangers.md")
    assert "not saved" in have_done(lab, model, rename)
    holder.on_document("await widget.context.rename('schedule.md');")
    assert list_outcomes(server)[0] == "applied_unsaved"
    assert "[[dangers]]" in text_of(holder)
    holder.page.close()
    expect(summary).to_contain_text("Partly applied")


def test_a_notebook_that_was_only_opened_is_saved(examples, model, serve, open_lab):
    path = "experiments/sample-size.ipynb"
    document = json.loads((examples / path).read_text())
    document["metadata"]["language_info"] = {"name": "python", "version": "3.8.0"}
    write(examples, {path: json.dumps(document)})
    server = serve()
    lab = open_lab(server)
    lab.open(path)
    wait_until(lambda: lab.on_document("return widget.context.model.dirty;"))
    insertion = call("change_cells", path=path, action="insert_code", cell=1, text="added = 1")
    have_done(lab, model, insertion, approve=True)
    assert sources(examples / path)[1] == "added = 1"
    assert list_outcomes(server) == ["applied"]


def test_a_deleted_cell_comes_back_whole_and_a_running_one_goes_on(
    root, tmp_path, model, serve, open_lab
):
    shown = code("show()", ["one\n", "two\n"])
    shown["outputs"] += [
        {"output_type": "display_data", "metadata": {}, "data": {"text/html": ["<b>bold</b>"]}}
    ]
    waiting = "import os, time\nwhile not os.path.exists('.go'): time.sleep(0.05)\nprint('end')"
    file = root / "sums.ipynb"
    write(root, {file.name: notebook(code("x = 1"), shown, code(waiting))})
    (tmp_path / "jupyter-data").mkdir(exist_ok=True)
    notary = nbformat.sign.NotebookNotary(data_dir=str(tmp_path / "jupyter-data"))
    notary.sign(nbformat.read(file, 4))
    notary.store.close()
    server = serve()
    server.call("configure", changes={"autonomy": "autonomous", "allow_running": True})
    lab = open_lab(server)
    lab.open(file.name)
    wait_for_kernel(lab)

    have_done(lab, model, change_cells("delete", 1, "show"), approve=True)
    lab.on_document("widget.model.sharedModel.cells[0].setSource('x = 1  # typed');")
    lab.sidebar.locator("details.ml-card summary").click()
    lab.button("Undo").click()
    wait_until(lambda: len(lab.cells()) == 3)
    restored = lab.on_document("return widget.model.cells.get(1).toJSON();")
    assert (restored["id"], restored["outputs"][0]["text"]) == ("c1", "one\ntwo\n")
    assert lab.on_document("return widget.model.cells.get(1).trusted;")

    # Stop ends a run that the assistant started.
    model.will(call("run_cell", path=file.name, cell=2, text="import"))
    lab.ask("Run it")
    lab.button("Approve").click()
    kernel_status = "return widget.sessionContext.session.kernel.status;"
    expect(lab.sidebar.get_by_text("Running…", exact=True)).to_be_visible()
    wait_until(lambda: lab.on_document(kernel_status) == "busy")
    lab.button("Stop").click()
    expect(lab.page.locator(".jp-Notebook")).to_contain_text("KeyboardInterrupt")
    expect(lab.sidebar.locator("details.ml-card summary").last).to_contain_text("Interrupted")

    # Stop leaves the user's own run alone, and so does a move.
    lab.on_document("widget.content.activeCellIndex = 2;")
    lab.page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")
    wait_until(lambda: lab.on_document(kernel_status) == "busy")
    model.will(call("run_cell", path=file.name, cell=0, text="x"))
    lab.ask("Run the first")
    lab.button("Approve").click()
    expect(lab.sidebar.get_by_text("Running…", exact=True)).to_be_visible()
    lab.button("Stop").click()
    have_done(lab, model, change_cells("move", 2, "import", to=0))
    (root / ".go").touch()
    expect(lab.page.locator(".jp-Cell").first.locator(".jp-OutputArea")).to_have_text("end")

    lab.on_document("widget.model.sharedModel.cells[1].setSource('1 / 0');")
    failing = call("run_cell", path=file.name, cell=1, text="1")
    told = have_done(lab, model, failing, approve=True)
    assert told.startswith("Failed")
    assert "ZeroDivisionError" in told
    assert list_outcomes(server)[0] == "failed"

    # The kernel outlives the tab, so the run has not failed.
    (root / ".go").unlink()
    model.will(call("run_cell", path=file.name, cell=0, text="import"))
    lab.ask("Run it again")
    lab.button("Approve").click()
    wait_until(lambda: lab.on_document(kernel_status) == "busy")
    lab.page.close()
    wait_until(lambda: list_outcomes(server)[0] == "interrupted")
    (root / ".go").touch()
