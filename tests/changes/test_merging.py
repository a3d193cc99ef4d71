"""An edit, or its undo, meets a note that has changed since it was planned."""

import json
import random
from collections import ChainMap

import nbformat
import pytest

from jupyter_mindlake.changes import edits
from jupyter_mindlake.changes.content import Content
from jupyter_mindlake.changes.merge import contains_edit, merge_edit
from tests.changes.bench import apply_anyway
from tests.support.files import code, notebook, sources, write

ORIGINAL = ["load()", "x = 1", "plot(x)", "save()"]
CHANGES = {
    "edit": ((edits.replace_text, "x = 1", "x = 2"), ["load()", "x = 2", "plot(x)", "save()"]),
    "insert": ((edits.insert_cell, 2, "code", "y"), ["load()", "x = 1", "y", "plot(x)", "save()"]),
    "delete": ((edits.move_cell, 1, "x", None), ["load()", "plot(x)", "save()"]),
    "move": ((edits.move_cell, 0, "load", 2), ["x = 1", "plot(x)", "load()", "save()"]),
}
with_and_without_ids = pytest.mark.parametrize("minor", [5, 4], ids=["ids", "no-ids"])


def replace_in_file(bench, old, new, path="n.ipynb"):
    file = bench.root / path
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))


def approve_after(action):
    return lambda card: action() or apply_anyway(card)


@with_and_without_ids
@pytest.mark.parametrize("kind", CHANGES)
def test_typing_in_another_cell_voids_neither_an_edit_nor_its_undo(bench, root, kind, minor):
    (planner, *arguments), expected = CHANGES[kind]
    write(root, {"n.ipynb": notebook(*map(code, ORIGINAL), minor=minor)})
    bench.new_turn("confirm", approve_after(lambda: replace_in_file(bench, "save()", "save(1)")))
    assert bench.do(planner, "n.ipynb", *arguments).outcome == "applied"
    assert sources(root / "n.ipynb") == [*expected[:-1], "save(1)"]
    replace_in_file(bench, "plot(x)", "plot(x, 2)")
    assert bench.undo().outcome == "applied"
    assert sources(root / "n.ipynb") == ["load()", "x = 1", "plot(x, 2)", "save(1)"]


@with_and_without_ids
@pytest.mark.parametrize("kind", ["edit", "delete"])
def test_typing_in_the_same_cell_voids_an_edit(bench, root, kind, minor):
    (planner, *arguments), _ = CHANGES[kind]
    write(root, {"n.ipynb": notebook(*map(code, ORIGINAL), minor=minor)})
    bench.new_turn("confirm", approve_after(lambda: replace_in_file(bench, "x = 1", "x = 1 + z")))
    assert bench.do(planner, "n.ipynb", *arguments).outcome == "refused"
    assert sources(root / "n.ipynb") == ["load()", "x = 1 + z", "plot(x)", "save()"]


def test_a_cell_that_ran_while_its_deletion_waited_is_kept(bench, root):
    write(root, {"n.ipynb": notebook(code("a"), code("fit()"))})
    ran = {"n.ipynb": notebook(code("a"), code("fit()", "an hour's work"))}
    bench.new_turn("confirm", approve_after(lambda: write(root, ran)))
    assert "new output" in bench.do(edits.move_cell, "n.ipynb", 1, "fit", None).reason
    assert bench.text("n.ipynb") == ran["n.ipynb"]


def test_equal_cells_without_ids_keep_their_positions(bench, root):
    write(root, {"n.ipynb": notebook(code("df"), code("f()"), code("df"), minor=4)})
    typed = {"n.ipynb": notebook(code("df.head()"), code("f()"), code("df"), minor=4)}
    bench.new_turn("confirm", approve_after(lambda: write(root, typed)))
    bench.edit("n.ipynb", "df", "df.tail()", 2)
    assert sources(root / "n.ipynb") == ["df.head()", "f()", "df.tail()"]


def test_other_lines_of_a_note_merge_and_keep_its_line_endings(bench, root):
    write(root, {"a.md": "\ufeffone\r\ntwo\r\nthree\r\n"})
    bench.new_turn("confirm", approve_after(lambda: replace_in_file(bench, "two", "2", "a.md")))
    bench.edit("a.md", "one", "1\nand")
    assert (root / "a.md").read_bytes() == "\ufeff1\r\nand\r\n2\r\nthree\r\n".encode()
    replace_in_file(bench, "three", "3", "a.md")
    bench.undo()
    assert (root / "a.md").read_bytes() == "\ufeffone\r\n2\r\n3\r\n".encode()


def test_an_edit_is_found_exactly_in_the_versions_that_have_it():
    """Blank lines repeat, so the same paragraph can be aligned in several ways."""
    generator = random.Random(16)

    def change(paragraphs, index, name):
        kind = generator.choice(["insert", "delete", "replace"])
        replacement = {"insert": [name, paragraphs[index]], "delete": [], "replace": [name]}
        return {index: replacement[kind]}

    def build_version(*changes):
        replaced = ChainMap(*changes)
        lines = (line for i, each in enumerate(paragraphs) for line in replaced.get(i, [each]))
        return Content("a.md", "\n\n".join(lines).encode())

    paragraphs = [f"Paragraph {number}" for number in range(12)]
    for _ in range(300):
        indexes = generator.sample(range(0, 12, 2), 3)
        edit, unsaved, later = (change(paragraphs, i, f"New {i}") for i in indexes)
        base, target = build_version(unsaved), build_version(unsaved, edit)
        assert not contains_edit(base, target, build_version(later))
        current = build_version(unsaved, edit, later)
        assert contains_edit(base, target, current)
        assert merge_edit(target, base, current).data == build_version(unsaved, later).data


def test_undo_does_not_repeat_a_line_that_was_brought_back_by_hand(bench, root):
    write(root, {"a.md": "one\ntwo\nthree\n"})
    bench.new_turn("confirm", apply_anyway)
    bench.edit("a.md", "two\n", "")
    write(root, {"a.md": "one, typed\ntwo\nthree\n"})
    bench.undo()
    assert bench.text("a.md") == "one, typed\ntwo\nthree\n"


@pytest.mark.parametrize(
    ("base", "target", "saved", "expected"),
    [
        (["x = 1"], ["x = 100"], ["x = 100 + y"], True),
        (["x = 1"], ["x = 100"], ["x = 1 + y"], False),
        (["x = 1"], ["x = 100"], ["x = 7"], False),
        (["f() # old"], ["f() #"], ["f() # typed"], True),
        (["x=1", "a"], ["x = 1", "a"], ["x = 1", "typed"], True),
        (["x = 1  # mine", "a"], ["x = 5  # mine", "a"], ["x = 1", "pulled"], False),
        (["a", "fit()"], ["a"], ["a", "fit(n)"], False),
        (["a", "fit()"], ["a"], ["a + b"], True),
        (["a"], ["a", "plot(x)"], ["a", "plot(x, y)"], True),
        (["a", "b", "c"], ["b", "c", "a"], ["b", "c + 1", "a"], True),
        (["a", "b", "c"], ["b", "c", "a"], ["a", "b", "c + 1"], False),
    ],
)
def test_an_edit_counts_as_saved_only_if_it_is_in_the_file(base, target, saved, expected):
    versions = (notebook(*map(code, cells)).encode() for cells in (base, target, saved))
    assert contains_edit(*(Content("n.ipynb", data) for data in versions)) == expected


def test_a_cell_of_nbformat_3_comes_back_into_the_converted_notebook(bench, root):
    output = {"output_type": "stream", "stream": "stdout", "text": ["one\n", "two\n"]}
    cells = [
        {"cell_type": "code", "input": source, "language": "python", "metadata": {}}
        | {"outputs": [output], "prompt_number": 55}
        for source in ("a", "b")
    ]
    old = {"metadata": {}, "nbformat": 3, "nbformat_minor": 0, "worksheets": [{"cells": cells}]}
    write(root, {"n.ipynb": json.dumps(old)})
    bench.new_turn("confirm", apply_anyway)
    bench.do(edits.move_cell, "n.ipynb", 1, "b", None)
    nbformat.write(nbformat.read(root / "n.ipynb", 4), root / "n.ipynb")
    assert bench.undo().outcome == "applied"
    nbformat.validate(restored := json.loads(bench.text("n.ipynb")))
    assert [cell["execution_count"] for cell in restored["cells"]] == [55, 55]
