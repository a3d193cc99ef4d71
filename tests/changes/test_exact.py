import json
import os

import nbformat
import nbformat.sign
import pytest

from jupyter_mindlake.changes import edits, undo
from tests.changes.bench import FILLER, apply_anyway, run
from tests.support.files import code, markdown, notebook, snapshot, sources, write

CELLS = markdown(f"# Café\n{FILLER}"), code("x = 1\ny = 'été'", ["42\n"])
DOCUMENT = json.loads(notebook(*CELLS))
VERSION_3 = {
    "metadata": {"name": ""},
    "nbformat": 3,
    "nbformat_minor": 0,
    "worksheets": [{"cells": [{"cell_type": "code", "input": ["x = 1\n", FILLER], "outputs": []}]}],
}
LAYOUTS = {
    "jupyter": notebook(*CELLS),
    "4.4": notebook(*CELLS, minor=4),
    "3": json.dumps(VERSION_3, indent=1),
    "crlf": notebook(*CELLS).replace("\n", "\r\n"),
    "bom": "\ufeff" + notebook(*CELLS),
    "tabs and escapes": json.dumps(dict(reversed(DOCUMENT.items())), indent="\t"),
    "one line": json.dumps(DOCUMENT, separators=(",", ":")),
    "string source": notebook(CELLS[0], CELLS[1] | {"source": "x = 1\ny = 2"}),
    "odd values": notebook(*CELLS, metadata={"a": float("nan")}).replace("42", "\\ud800"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_text_keeps_its_encoding_line_endings_and_permissions(bench, root, encoding, newline):
    def stored(text):
        return f"Café “crème”\n{text}\n{FILLER}no last newline".replace("\n", newline).encode(
            encoding
        )

    write(root, {"n.md": stored("one\ntwo")})
    (root / "n.md").chmod(0o640)
    mode = (root / "n.md").stat().st_mode
    assert bench.edit("n.md", "one\ntwo", "one\né\ntwo").outcome == "applied"
    assert snapshot(root) == {"n.md": stored("one\né\ntwo")}
    assert (root / "n.md").stat().st_mode == mode


def test_mixed_line_endings_stay_mixed(bench, root):
    write(root, {"n.md": b"a\r\nb\nc\r\nd\n"})
    bench.edit("n.md", "a\nb\nc\nd", "a\nb\nc\nd e")
    assert snapshot(root) == {"n.md": b"a\r\nb\nc\r\nd e\n"}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_notebook_edit_changes_no_other_byte(bench, root, layout):
    write(root, {"n.ipynb": LAYOUTS[layout]})
    assert bench.edit("n.ipynb", "x = 1", "x = 2").outcome == "applied"
    assert snapshot(root) == {"n.ipynb": LAYOUTS[layout].replace("x = 1", "x = 2").encode()}


@pytest.mark.parametrize("minor", [4, 5])
def test_a_new_cell_is_written_as_jupyter_would(bench, root, minor):
    write(root, {"n.ipynb": notebook(*CELLS, minor=minor)})
    bench.do(edits.insert_cell, "n.ipynb", 1, "code", "a = 1\nb = 2")
    added = json.loads(bench.text("n.ipynb"))["cells"][1]
    assert ("id" in added) == (minor == 5)
    assert bench.text("n.ipynb") == nbformat.writes(nbformat.reads(bench.text("n.ipynb"), 4)) + "\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "reason"),
    [
        ("n.md", "aa", "b", "more than once"),
        ("n.md", "absent", "b", "is not in n.md"),
        ("n.md", "aaa", "aaa", "as it is"),
        ("latin.md", "caf", "日本", "cannot hold"),
        ("frozen.md", "", "b", "read-only"),
        ("n.ipynb", "f()", "g()", "in cells [0, 2]"),
        ("n.ipynb", "secret", "b", "is not in n.ipynb"),
        ("locked.md", "", "b", "locked"),
        (".env.md", "", "b", "hidden"),
        ("../outside.md", "", "b", "outside"),
        ("missing.md", "", "b", "no such file"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why(bench, root, path, old, new, reason):
    cells = code("f()"), code("secret", tags=["locked"]), code("f()")
    write(root, {"n.md": "aaa", "latin.md": b"caf\xe9", "frozen.md": "a", ".env.md": "a"})
    write(root, {"n.ipynb": notebook(*cells), "locked.md": "---\nlocked: true\n---\n"})
    (root / "frozen.md").chmod(0o444)
    original = snapshot(root)
    card = bench.edit(path, old, new)
    assert card.outcome == "refused"
    assert reason in card.reason
    assert snapshot(root) == original


def test_locked_cells_survive_and_stay_out_of_the_diff(bench, root):
    locked = code("secret = 1", "secret output", tags=["locked"])
    write(root, {"n.ipynb": notebook(code("a"), locked, code("b"), minor=4)})
    bench.new_turn("autonomous", apply_anyway)
    cards = [bench.edit("n.ipynb", "a", "a + 1"), bench.do(edits.move_cell, "n.ipynb", 2, "b", 0)]
    assert "secret" not in repr(cards)
    assert "locked" in bench.do(edits.move_cell, "n.ipynb", 2, "secret", None).reason
    assert "locked" in bench.edit("n.ipynb", "", "more", 2).reason
    assert bench.text("n.ipynb") == notebook(code("b"), code("a + 1"), locked, minor=4)


def test_a_cell_is_named_by_its_text_too(bench, root):
    write(root, {"n.ipynb": notebook(code("a"), code("b"))})
    assert "Cell 1 begins 'b'" in bench.do(edits.move_cell, "n.ipynb", 1, "a", 0).reason


def test_a_notebook_is_created_from_markdown(bench, root):
    bench.create("new/n.ipynb", "# Title\n\nProse.\n\n```python\nx = 1\n```\n")
    assert sources(root / "new/n.ipynb") == ["# Title\n\nProse.", "x = 1"]
    nbformat.validate(json.loads(bench.text("new/n.ipynb")))


@pytest.fixture
def notary(tmp_path):
    (tmp_path / "jupyter-data").mkdir()
    notary = nbformat.sign.NotebookNotary(data_dir=str(tmp_path / "jupyter-data"))
    yield notary
    notary.store.close()


@pytest.mark.parametrize("trusted", [True, False])
def test_trust_stays_as_it_was_through_an_edit_and_its_undo(bench, root, notary, trusted):
    def save(text):
        write(root, {"n.ipynb": text})
        notary.sign(nbformat.reads(text if trusted else notebook(), 4))

    save(notebook(*CELLS))
    bench.edit("n.ipynb", "x = 1", "x = 2")
    assert notary.check_signature(nbformat.read(root / "n.ipynb", 4)) == trusted
    save(bench.text("n.ipynb").replace("42", "43"))
    assert bench.undo().outcome == "applied"
    assert notary.check_signature(nbformat.read(root / "n.ipynb", 4)) == trusted


def test_trust_is_carried_whatever_jupyter_drops_or_joins_on_reading(bench, root, notary):
    data = {"text/html": ["<b>\n", "é</b>"], "application/json": ["a", {"b": [1, None]}]}
    shown = {"output_type": "display_data", "metadata": {}, "data": data}
    cell = CELLS[1] | {"metadata": {"trusted": True}, "outputs": [shown]}
    write(root, {"n.ipynb": notebook(CELLS[0], cell, metadata={"signature": "sha256:0"})})
    notary.sign(nbformat.read(root / "n.ipynb", 4))
    assert bench.edit("n.ipynb", "x = 1", "x = 2").outcome == "applied"
    assert notary.check_signature(nbformat.read(root / "n.ipynb", 4))


@pytest.mark.parametrize("trusted", [True, False])
def test_a_deleted_cell_comes_back_with_its_trust_after_other_edits(bench, root, notary, trusted):
    html = {"output_type": "display_data", "metadata": {}, "data": {"text/html": ["<b>\n", "</b>"]}}
    write(root, {"n.ipynb": notebook(code("x = 1"), code("show()") | {"outputs": [html]})})
    if trusted:
        notary.sign(nbformat.read(root / "n.ipynb", 4))
    bench.new_turn("autonomous", apply_anyway)
    deletion = bench.do(edits.move_cell, "n.ipynb", 1, "show", None)
    # Jupyter signs any notebook without rich outputs when it saves.
    notary.sign(nbformat.read(root / "n.ipynb", 4))
    bench.edit("n.ipynb", "x = 1", "x = 2")
    assert bench.undo(deletion.entry).outcome == "applied"
    assert notary.check_signature(nbformat.read(root / "n.ipynb", 4)) == trusted


def test_restoring_untrusted_outputs_does_not_sign_them(bench, root, notary):
    write(root, {"n.ipynb": notebook(*CELLS)})
    bench.edit("n.ipynb", "x = 1", "x = 2")
    write(root, {"n.ipynb": bench.text("n.ipynb").replace("42", "43")})
    notary.sign(nbformat.read(root / "n.ipynb", 4))
    (version,) = bench.writer.journal.versions("n.ipynb")
    run(
        bench.writer.attempt(
            "", undo.restoration(bench.writer, "n.ipynb", version.id), bench.author
        )
    )
    assert bench.text("n.ipynb") == notebook(*CELLS)
    assert not notary.check_signature(nbformat.read(root / "n.ipynb", 4))


def test_an_edit_keeps_hard_links(bench, root, tmp_path):
    write(root, {"a.md": f"Monday\n{FILLER}"})
    (tmp_path / "link.md").hardlink_to(root / "a.md")
    bench.edit("a.md", "Monday", "Mon")
    assert (tmp_path / "link.md").read_text() == f"Mon\n{FILLER}"
    bench.undo()
    assert (tmp_path / "link.md").read_text() == f"Monday\n{FILLER}"
    assert [file.name for file in root.iterdir()] == ["a.md"]


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="Python sets attributes only on Linux")
def test_an_edit_keeps_extended_attributes(bench, root):
    write(root, {"a.md": f"Monday\n{FILLER}"})
    try:
        os.setxattr(root / "a.md", "user.xdg.tags", b"thesis")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    bench.edit("a.md", "Monday", "Friday")
    assert os.getxattr(root / "a.md", "user.xdg.tags") == b"thesis"
