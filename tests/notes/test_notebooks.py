import json

import pytest

from jupyter_mindlake.core.errors import NoteError, UnreadableNoteError
from jupyter_mindlake.notes.reader import Reader
from tests.support.files import SHARED, code, markdown, needs_shared, notebook

CELLS = (markdown("# Café churn\nText"), code("fit()\nscore()", "AUC 0.91\n"))
CLEAN = notebook(*CELLS)
BLOCKS = [
    ("prose", "# Café churn\nText", 0),
    ("code", "fit()\nscore()", 1),
    ("output", "AUC 0.91", 1),
]
FORMAT_3 = {
    "nbformat": 3,
    "worksheets": [
        {
            "cells": [
                {"cell_type": "heading", "level": 1, "source": ["Café churn\n", "Text"]},
                {
                    "cell_type": "code",
                    "input": ["fit()\n", "score()"],
                    "outputs": [{"output_type": "pyout", "text": ["AUC 0.91"]}],
                },
            ]
        }
    ],
}
WIDGETS = {"widgets": {"application/vnd.jupyter.widget-state+json": {"a1": {"state": {}}}}}
FORMS = {
    "clean": CLEAN,
    "format 3": json.dumps(FORMAT_3),
    "no ids": notebook(*CELLS, minor=4),
    "repeated ids": CLEAN.replace('"c1"', '"c0"'),
    "source as a string": notebook(*({**c, "source": "".join(c["source"])} for c in CELLS)),
    "byte-order mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n").replace("\\n", "\\r\\n"),
    "NaN": notebook(*CELLS, metadata={"best": float("nan")}),
    "Colab widgets": notebook(*CELLS, metadata=WIDGETS),
    "R kernel": notebook(*CELLS, metadata={"kernelspec": {"name": "ir", "language": "R"}}),
    "colour": notebook(CELLS[0], code("fit()\nscore()", "\x1b[1;32mAUC\x1b[0m 0.91")),
    "progress bar": notebook(CELLS[0], code("fit()\nscore()", " 10%\r 90%\rAUC 0.91\r\n")),
}


def shown(**data):
    return {"output_type": "display_data", "data": data}


def stream(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_the_clean_file(read, form):
    note = read("a.ipynb", FORMS[form])
    assert [block[:3] for block in note.blocks] == BLOCKS
    assert note.title == "Café churn"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("[]", "no list of cells"),
        ('{"worksheets": [{"cells": 3}]}', "no list of cells"),
        ('{"cells": [3]}', "not an object"),
        (CLEAN.replace(' "nbformat"', '<<<<<<< HEAD\n "nbformat"'), "merge conflict"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\n", "git-LFS"),
        (CLEAN[: len(CLEAN) // 2], "middle of a save"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unreadable_notebook_is_named_with_its_cause(read, content, cause):
    with pytest.raises(UnreadableNoteError, match=cause):
        read("a.ipynb", content)


def test_lone_surrogates_are_replaced(read):
    content = notebook(code("x", "half X")).replace("X", "\\ud83d").replace("c0", "\\ud83d")
    (cell,) = read("a.ipynb", content).cells
    assert (cell.outputs[0].text, cell.id) == ("half \ufffd", "\ufffd")


@pytest.mark.parametrize(
    ("outputs", "text"),
    [
        ([stream("\r1%"), stream("\r100%")], "100%"),
        ([stream("n="), shown(**{"text/plain": "42"})], "n=\n42"),
        ([stream("loss 0.3"), stream("\r50%", "stderr")], "loss 0.3\n50%"),
        ([shown(**{"text/plain": "<a.HTML object>", "text/html": "<b>hi</b>"})], "hi"),
        ([shown(**{"text/html": "<?xml version='1.0'?><a>hi</a>"})], "hi"),
        ([shown(**{"text/html": "<![x y"}), stream("after")], "after"),
        ([shown(**{"text/html": "<td>R&amp;D</td><td>1</td><script>a<b</script>"})], "R&D 1"),
        ([shown(**{"text/html": "<a " * 60_000}), stream("after")], "after"),
    ],
)
def test_outputs_read_as_on_screen(read, outputs, text):
    (cell,) = read("a.ipynb", notebook({**code("x"), "outputs": outputs})).cells
    assert cell.outputs[0].text.endswith(text)
    assert "1%" not in cell.outputs[0].text


def test_plots_are_pictures_and_not_text(read):
    plot = shown(**{"image/png": "iVBOR" * 1000, "text/plain": "<Figure size 640x480 with 1 Axes>"})
    note = read("a.ipynb", notebook({**code("plot()"), "outputs": [plot]}))
    assert [block.text for block in note.blocks] == ["plot()"]
    assert [picture.cell for picture in note.pictures] == [0]


def test_cells_say_how_they_ran(read):
    cells = [code("a", count=1), code("b", count=9), code("c", count=3), code("d", count=4)]
    note = read("a.ipynb", notebook(*cells, code("e", count=5, error="KeyError: 1"), code("f")))
    states = [cell.state for cell in note.cells]
    assert states == [None, "ran out of order", None, None, "errored", "never ran"]


def test_our_own_answers_are_not_sources(read):
    cells = code("%mindlake ask why", "an answer"), code("f()  # unlike %mindlake", "a result")
    texts = [block.text for block in read("a.ipynb", notebook(*cells)).blocks]
    assert texts == ["f()  # unlike %mindlake", "a result"]


@needs_shared
def test_every_public_format_sample_is_read_or_named():
    reader, skipped = Reader(SHARED / "formats"), set()
    for entry in reader.walk(notes_only=True):
        if entry.is_folder:
            continue
        try:
            note = reader.read(entry.path)
        except NoteError:
            skipped.add(entry.path)
            continue
        if entry.path.endswith(".ipynb"):
            raw = json.loads((reader.root / entry.path).read_bytes())
            sheets = raw.get("worksheets", [raw])
            assert len(note.cells) == sum(len(sheet.get("cells", [])) for sheet in sheets)
        else:
            assert note.blocks
    assert skipped == {"nbformat/test3_no_worksheets.ipynb"}
