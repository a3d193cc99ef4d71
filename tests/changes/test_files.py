import cProfile
import json
import os
import pstats
import unicodedata
from urllib.parse import quote

import pytest

from jupyter_mindlake.changes import files
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.notes.reader import Reader
from tests.changes.bench import run
from tests.support.files import code, markdown, notebook, snapshot, sources, write


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "[[old]] ![[old#Part]] [[Old|alias]]",
            "[[new name]] ![[new name#Part]] [[new name|alias]]",
        ),
        ("[[notes/old]] [[old.md]]", "[[done/new name]] [[new name.md]]"),
        ("| [[old\\|alias]] |", "| [[new name\\|alias]] |"),
        ('[a](notes/old.md#part "title")', '[a](done/new%20name.md#part "title")'),
        ("[a](<notes/old.md>)", "[a](<done/new%20name.md>)"),
        ("[a]: ./notes/old.md\r\n", "[a]: done/new%20name.md\r\n"),
        ('<a href="notes/old.md">', '<a href="done/new%20name.md">'),
        ("`[[old]]`\n```\n[[old]]\n```\n[[old]]", "`[[old]]`\n```\n[[old]]\n```\n[[new name]]"),
        ("```\r\n[[old]]\r\n```\r\n[[old]]", "```\r\n[[old]]\r\n```\r\n[[new name]]"),
        ("[[older]] [a](https://example.com/notes/old.md)", None),
    ],
)
def test_a_rename_updates_links_in_the_same_plan(bench, root, before, after):
    write(root, {"notes/old.md": "Text", "older.md": "", "index.md": before})
    original = snapshot(root)
    assert bench.move("notes/old.md", "done/new name.md").outcome == "applied"
    assert snapshot(root)["index.md"].decode() == (after or before)
    assert len(bench.log()) == 1
    assert "move done/new name.md → notes/old.md" in bench.undo().lines[0].diff
    assert snapshot(root) == original


@pytest.mark.parametrize("name", ["笔记", "Café 2", "50% (a+b)", "🙂"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_links_are_found_however_a_name_is_spelled(bench, root, name, encoding):
    escaped = json.dumps(json.loads(notebook(markdown(f"See\n[[{name}]]"))))
    write(root, {f"{name}.md": "Text", "wiki.ipynb": escaped})
    write(
        root, {"plain.md": f"[a]({quote(unicodedata.normalize('NFD', name))}.md)".encode(encoding)}
    )
    assert bench.move(f"{name}.md", "new.md").outcome == "applied"
    assert sources(root / "wiki.ipynb") == ["See\n[[new]]"]
    assert (root / "plain.md").read_text(encoding) == "[a](new.md)"


def test_links_are_found_however_a_notebook_escapes_them(bench, root):
    equals = notebook(markdown('<img src="pic.png">')).replace("=", "\\u003d")
    write(
        root, {"pic.png": b"x", "a.ipynb": equals, "b.ipynb": notebook(markdown("[p]:\tpic.png"))}
    )
    bench.move("pic.png", "new.png")
    assert sources(root / "a.ipynb") == ['<img src="new.png">']
    assert sources(root / "b.ipynb") == ["[p]:\tnew.png"]


def test_a_link_is_found_in_an_encoding_that_only_the_whole_note_shows(bench, root):
    text = "これは、昨日の実験の結果をまとめたノートです。詳しくは次を見てください。\n\n[[{}]]\n"
    write(root, {"結果.md": "Text", "a.md": text.format("結果").encode("shift_jis")})
    bench.move("結果.md", "new.md")
    assert (root / "a.md").read_text("shift_jis") == text.format("new")


def test_a_new_name_does_not_take_over_the_links_to_another_note(bench, root):
    write(root, {"x/Untitled.md": "New", "x/plan.md": "See [[churn]].", "y/churn.md": "Old"})
    bench.move("x/Untitled.md", "x/churn.md")
    assert bench.text("x/plan.md") == "See [[y/churn]]."


def test_a_link_written_since_the_last_move_is_updated(bench, root):
    write(root, {"index.md": "[[z]]", "a.md": ""})
    os.utime(root / "index.md", (1, 1))
    bench.move("a.md", "b.md")
    write(root, {"index.md": "[[b]]"})
    bench.move("b.md", "c.md")
    assert bench.text("index.md") == "[[c]]"


def test_a_moved_note_keeps_its_own_links_and_notebooks_are_updated(bench, root):
    cells = markdown("[a](a.md) ![](pic.png)"), code("'[a](a.md)'")
    write(root, {"a.md": "![](pic.png) [data](d.csv)", "pic.png": b"x", "d.csv": "x"})
    write(root, {"n.ipynb": notebook(*cells)})
    original = snapshot(root)
    bench.move("a.md", "sub/a.md")
    assert bench.text("sub/a.md") == "![](../pic.png) [data](../d.csv)"
    bench.move("pic.png", "sub/pic.png")
    assert sources(root / "n.ipynb") == ["[a](sub/a.md) ![](sub/pic.png)", "'[a](a.md)'"]
    assert bench.undo(whole_turn=True).outcome == "applied"
    assert snapshot(root) == original


@pytest.mark.parametrize(
    ("method", "arguments", "reason"),
    [
        ("create", ("a.md", "New"), "already exists"),
        ("create", (".git/a.md", "New"), "hidden"),
        ("create", ("run.sh", "New"), "is not a note"),
        ("create", ("x" * 300 + ".md", "New"), "too long"),
        ("create", ("a.md/b.md", "New"), "a.md"),
        ("move", ("a.md", "b.md"), "already exists"),
        ("copy", ("a.md", "b.md"), "already exists"),
        ("move", ("a.md", "../a.md"), "outside"),
        ("move", ("missing.md", "c.md"), "no such file"),
        ("move", ("mixed", "mixed/inner"), "cannot go to"),
        ("move", ("mixed", "open"), "something locked"),
        ("copy", ("mixed/private.md", "c.md"), "locked"),
        ("move", ("cells.ipynb", "cells.txt"), "file type"),
        ("trash", ("cells.ipynb",), "locked cell"),
        ("trash", ("mixed",), "something locked"),
        ("trash", (".",), "vault itself"),
    ],
)
def test_nothing_is_overwritten_or_unlocked(bench, root, method, arguments, reason):
    write(root, {"a.md": "A", "b.md": "B", "mixed/private.md": "P", ".mindlakeignore": "mixed/p*"})
    write(root, {"cells.ipynb": notebook(code("secret", tags=["locked"]))})
    original = snapshot(root)
    assert reason in getattr(bench, method)(*arguments).reason
    assert snapshot(root) == original


def test_two_files_cannot_take_one_name(bench, root):
    write(root, {"x/a.md": "X", "y/a.md": "Y"})
    assert "already exists" in bench.do(files.move, {"x/a.md": "a.md", "y/a.md": "a.md"}).reason


@pytest.mark.parametrize(
    ("planner", "argument"),
    [(files.trash, ["x", "x/a.md"]), (files.move, {"x": "old/x", "x/a.md": "old/a.md"})],
)
def test_a_folder_named_together_with_a_file_in_it(bench, root, planner, argument):
    write(root, {"x/a.md": "X"})
    original = snapshot(root)
    assert bench.do(planner, argument).outcome == "applied"
    bench.undo()
    assert snapshot(root) == original


@pytest.mark.parametrize(
    "make_notes",
    [
        lambda count: {"a/index.md": "[[old]]\n" * count},
        lambda count: {f"a/{n}.md": "[[old]]" for n in range(count)},
        lambda count: {f"a/{n}/index.md": "[[index]] [[old]]" for n in range(count)},
        lambda count: {"a/s.py": "open('../old.md')\n" * count},
    ],
)
def test_planning_a_move_makes_a_linear_number_of_calls(tmp_path, make_notes):
    def count_calls(link_count):
        root = tmp_path / str(link_count)
        write(root, {"old.md": ""} | make_notes(link_count))
        workspace = Workspace(Reader(root))
        with cProfile.Profile() as profile:
            run(files.move(workspace, {"old.md": "new.md", "a": "x/a"}))
        return pstats.Stats(profile).total_calls

    assert count_calls(500) < 5.5 * count_calls(100)
