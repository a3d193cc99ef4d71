import json
import time

import pytest

from jupyter_mindlake.core.errors import LockedNoteError, UnreadableNoteError
from jupyter_mindlake.notes.formats import parse
from tests.support.files import ROOT, code, markdown, notebook, write

BLOCK = "---\ntitle: Pay\nlocked: true\n---\n"
OPEN_BLOCK = BLOCK.replace("true", "false")
HEADER = "# ---\n# jupyter:\n#   mindlake:\n#     locked: true\n# ---\n"
LOCK = {"mindlake": {"locked": True}}
TAGGED = notebook(code("x", tags=["locked"]))


def build_conflict(ours, theirs, base=None):
    ancestor = "" if base is None else f"||||||| base\n{base}"
    return f"<<<<<<< HEAD\n{ours}{ancestor}=======\n{theirs}>>>>>>> main\n"


def build_notebook(cell_fields=(), **fields):
    return json.dumps(json.loads(notebook(code("x") | dict(cell_fields))) | fields)


LOCKED_FILES = {
    "marker.md": f"<<<<<<< HEAD\n{BLOCK}",
    "ours.md": build_conflict(BLOCK, OPEN_BLOCK),
    "theirs.md": build_conflict(OPEN_BLOCK, BLOCK),
    "base.md": build_conflict("a\n", "b\n", BLOCK),
    "inside.md": "---\n" + build_conflict("locked: false\n", "locked: true\n") + "---\n",
    "across.md": "---\n" + build_conflict("locked: no\n---\n", "locked: yes\n"),
    "open-fence.md": build_conflict("```\n", f"{BLOCK}```\n") + "x\n```\n",
    "bom.md": build_conflict("", f"\ufeff{BLOCK}".replace("true", "maybe")),
    "text.md": f"Draft\n{BLOCK}",
    "heading.md": f"# Pay\n\n{BLOCK}",
    "comment.md": f"<!-- toc -->\n\n{BLOCK}",
    "end.md": "Text\n\n" * 500 + BLOCK,
    "second.md": OPEN_BLOCK + BLOCK,
    "after.md": "---\ntitle: Pay\n---\nlocked: true\n",
    "unopened.md": "title: Pay\nlocked: ture\n---\n",
    "undelimited.md": "# Pay\nLocked: Yes\n\nText",
    "short.md": "--\nlocked: maybe\n--\n",
    "long.md": "----------\nlocked: true\n----------\n",
    "dash.md": "—\nlocked: maybe\n—\n",
    "one-line.md": "--- locked: true ---\n",
    "flow.md": "Text\n---\n{a: 1, locked: true}\n---\n",
    "html.md": "<!-- locked: true -->\n",
    "dataview.md": "locked:: true\n",
    "toml.md": '+++\ntitle = "Pay"\nlocked = true\n+++\n',
    "spaced-toml.md": "+++\n\nlocked = true\n\n+++\n",
    "full-width.md": "---\nlocked：\u00a0true\n---\n",
    "no-colon.md": "---\nlocked true\n---\n",
    "item.md": "---\n- locked: true\n---\n",
    "unclosed-code.md": f"```\n{BLOCK}",
    "chat.md": "<<<<<<< HEAD\n---\nmindlake: chat\n---\n",
    "tags.qmd": "```{python}\n#| tags:\n" + build_conflict("#| - a\n", "#| - locked\n") + "```",
    "marker.txt": build_conflict("", BLOCK),
    "talk.vtt": f"WEBVTT\n\n{BLOCK}",
    "board.canvas": json.dumps({"nodes": [{"text": BLOCK}]}),
    "marker.py": build_conflict("import a\n", HEADER),
    "inside.py": "# ---\n" + build_conflict("# a: 1\n", "#   locked: true\n") + "# ---\n",
    "import.py": f"import os\n{HEADER}",
    "licence.py": f"# Copyright\n{HEADER}",
    "docstring.py": f'"""\n{BLOCK}"""\n',
    "uncommented.py": f"{BLOCK}x = 1\n",
    "undelimited.R": "#' locked: true\nx <- 1\n",
    "late.sql": "select 1;\n-- ---\n-- locked: true\n-- ---\n",
    "block.sql": "/* locked: true */\nselect 1;\n",
    "first.ipynb": notebook(markdown(build_conflict("", BLOCK))),
    "second.ipynb": notebook(code("import os"), markdown(BLOCK)),
    "code.ipynb": notebook(code(BLOCK)),
    "header.ipynb": notebook(code(HEADER)),
    "tagged-front.ipynb": notebook(markdown(BLOCK, metadata={"tags": ["locked"]}), code("x")),
    "bare.ipynb": notebook(metadata={"locked": True}),
    "dotted.ipynb": notebook(metadata={"mindlake.locked": True}),
    "nested.ipynb": notebook(metadata={"jupytext": LOCK}),
    "tags.ipynb": notebook(metadata={"tags": ["locked"]}),
    "root.ipynb": build_notebook(**LOCK),
    "in-cell.ipynb": build_notebook({"metadata": LOCK}),
    "cell-root.ipynb": build_notebook({"tags": ["locked"]}),
    "duplicate.ipynb": TAGGED.replace('"outputs"', '"metadata": {}, "outputs"'),
    "conflicted-tag.ipynb": build_conflict(notebook(), TAGGED),
    "conflicted-front.ipynb": build_conflict(notebook(), notebook(markdown(BLOCK))),
    "truncated.ipynb": TAGGED[: TAGGED.index("locked") + len("locked")],
    "no-cells.ipynb": json.dumps({"metadata": LOCK}),
}
READABLE_FILES = {
    "fence.md": f"Write:\n\n```yaml\n{BLOCK}```\n",
    "nested-fence.md": f"````\n```\n{BLOCK}```\n````\n",
    "list-fence.md": "- ```yaml\n  locked: true\n  ```\n",
    "conflict-example.md": f"~~~\n{build_conflict(BLOCK, OPEN_BLOCK)}~~~\n",
    "indented.md": "Write:\n\n    ---\n    locked: true\n    ---\n",
    "inline.md": "`locked: true`\n",
    "sentence.md": "Set locked: true to hide it.\n\nlocked: true hides a note.\n",
    "rules.md": "Doors\n\n---\nLocked: the back door only\n---\n",
    "false.md": build_conflict(OPEN_BLOCK, "") + "Text",
    "python.txt": "locked = True\n",
    "code.py": "locked = True\n# locked = True\nclass A:\n    locked: bool\n    # locked: true\n",
    "fixture.py": f'NOTE = """\n{BLOCK}"""\n',
    "code.jl": "locked = true\n",
    "cell.py": "# %% [markdown]\n# ```\n# locked: true\n# ```\n",
    "nbgrader.ipynb": build_notebook({"metadata": {"nbgrader": {"locked": True}}}),
    "talk.ipynb": notebook(markdown(f"`{json.dumps(LOCK)}`"), code("locked = True", BLOCK)),
    "search.md": (ROOT / "docs/search.md").read_text("utf-8"),
}


@pytest.mark.parametrize("path", LOCKED_FILES)
def test_a_conflicted_or_misplaced_lock_locks(read, reader, path):
    with pytest.raises(LockedNoteError):
        read(path, LOCKED_FILES[path])
    assert reader.is_locked(path)


@pytest.mark.parametrize("path", READABLE_FILES)
def test_text_about_locks_is_readable(read, path):
    assert read(path, READABLE_FILES[path]).blocks


def test_a_lock_key_in_cell_metadata_locks_that_cell(read):
    note = read("a.ipynb", notebook(code("x") | {"metadata": {"locked": True}}, code("y")))
    assert [cell.locked for cell in note.cells] == [True, False]


def test_a_conflicted_notebook_without_a_lock_reports_the_conflict(read):
    unlocked = notebook(code("locked = True"), metadata={"mindlake": {"locked": False}})
    with pytest.raises(UnreadableNoteError, match="conflict"):
        read("a.ipynb", build_conflict(unlocked, unlocked))


def test_a_conflicted_wiki_page_is_withheld_with_its_source(root, read):
    page = '---\nmindlake: wiki-page 1\nsources:\n  - "[pay](../pay.md)"\n---\n91k\n'
    write(root, {"pay.md": "91k"})
    assert read("wiki/pay.md", build_conflict("", page)).blocks
    write(root, {"pay.md": BLOCK})
    with pytest.raises(LockedNoteError):
        read("wiki/pay.md", build_conflict("", page))


@pytest.mark.parametrize("path", ["a.md", "a.py"])
@pytest.mark.parametrize("unit", [" ", "`", "```a\n", "a: 1\n", ",locked:", "/*", "<<<<<<<\n"])
def test_the_search_for_a_lock_takes_linear_time(path, unit):
    start = time.process_time()
    parse(path, f"x: locked\n{unit * 50_000}".encode())
    assert time.process_time() - start < 3
