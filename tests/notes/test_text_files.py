import datetime
import json

import pytest

from jupyter_mindlake.core.errors import UnreadableNoteError
from tests.support.files import pdf

CLEAN = """---
tags: [churn, ml]
author: Zoë Ray
date: 2024-03-15
---
# Café – plan
Ask @sam about [[Budget|it]]. #2024-review #12

```python
# a comment #nottag
```
"""
FORMS = {
    "CRLF.md": CLEAN.replace("\n", "\r\n"),
    "mark.md": "\ufeff" + CLEAN,
    "utf16.md": CLEAN.encode("utf-16"),
    "windows.md": CLEAN.encode("cp1252"),
    "nul.md": CLEAN.replace("Ask", "A\0sk"),
    **{f"a.{suffix}": CLEAN for suffix in ("MD", "markdown", "qmd", "Rmd")},
}


@pytest.mark.parametrize("path", FORMS)
def test_every_form_of_markdown_reads_alike(read, path):
    note = read(path, FORMS[path])
    assert (note.title, note.text, note.date) == ("Café – plan", CLEAN, datetime.date(2024, 3, 15))
    assert note.tags == {"churn", "ml", "2024-review"}
    assert (note.people, note.links) == ({"zoë ray", "sam"}, {"Budget"})
    assert [(b.kind, b.line) for b in note.blocks] == [("prose", 1), ("prose", 6), ("code", 9)]


@pytest.mark.parametrize("tags", ["[a, B]", "a, b", "\n  - a\n  - b", '"#a #b"'])
def test_spellings_of_tags(read, tags):
    assert read("a.md", f"---\ntags: {tags}\n---\n").tags == {"a", "b"}


@pytest.mark.parametrize(
    "written",
    ["2024-03-05T10:00:00Z", "2024/3/5", "5 March 2024", "Mar 5, 2024", "20240305", "2024年3月5日"],
)
def test_spellings_of_dates(read, written):
    assert read("a.md", f"---\ndate: {written}\n---\n").date == datetime.date(2024, 3, 5)


@pytest.mark.parametrize("written", ["01/02/2024", "5 March", "2024-13-45", "soon"])
def test_an_unclear_date_is_not_guessed(read, written):
    assert read("a.md", f"---\ndate: {written}\n---\n").date is None


@pytest.mark.parametrize("block", ["a: [b: }", "a: " + "[" * 60_000, "- " * 30_000], ids=len)
def test_invalid_front_matter_is_read_as_text(read, block):
    note = read("a.md", f"---\n{block}\n---\nbody")
    assert [b.text for b in note.blocks] == [f"---\n{block}\n---\n", "body"]


def test_embedded_images_are_left_out(read):
    note = read("a.md", f"![](data:image/png;base64,{'QUJD' * 500}) after")
    assert note.blocks[0].text == "![](data:image/png;base64,…) after"


@pytest.mark.parametrize(
    ("path", "content", "blocks"),
    [
        ("a.txt", "plain", [("prose", "plain", 1)]),
        ("a.sql", "select 1", [("code", "select 1", 1)]),
        ("a.R", "x <- 1", [("code", "x <- 1", 1)]),
        ("a.jl", "f(x) = x", [("code", "f(x) = x", 1)]),
        (
            "a.py",
            "# %% [markdown]\n# Words\n# %%\nx = 1\n",
            [("prose", "Words", 2), ("code", "# %%\nx = 1", 3)],
        ),
        (
            "a.py",
            '@app.cell\ndef _(mo):\n    mo.md(r"""Words""")\n    return\n',
            [("prose", "Words", 3)],
        ),
        (
            "a.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>Hello</v>",
            [("prose", "Ann: Hello", 1)],
        ),
        ("a.srt", "1 \n00:00:01,000 --> 00:00:02,000\n<i>Hello</i>", [("prose", "Hello", 1)]),
        (
            "a.canvas",
            json.dumps({"nodes": [{"text": "Idea"}, {"file": "b.md"}], "edges": [{"label": "so"}]}),
            [("prose", "Idea", None), ("prose", "[[b.md]]", None), ("prose", "so", None)],
        ),
    ],
)
def test_other_file_types(read, path, content, blocks):
    assert [(b.kind, b.text.strip(), b.line) for b in read(path, content).blocks] == blocks


def test_code_after_marimo_prose_is_kept(read):
    note = read("a.py", '@app.cell\ndef _(mo):\n    mo.md("""Words""")\n    train()\n')
    assert "train()" in note.blocks[-1].text


def test_a_pdf_is_read_by_page_and_a_blank_page_is_a_picture(read):
    note = read("a.pdf", pdf("First", "", "Third"))
    assert [(block.page, block.text) for block in note.blocks] == [(1, "First"), (3, "Third")]
    assert [picture.page for picture in note.pictures] == [2]


@pytest.mark.parametrize(
    ("path", "cause"), [("a.pdf", "cannot be opened"), ("a.canvas", "JSON"), ("a.csv", "type")]
)
def test_other_unreadable_files_name_their_cause(read, path, cause):
    with pytest.raises(UnreadableNoteError, match=cause):
        read(path, "nonsense")
