"""Whatever a file holds, a parser gives a note that can be stored, or a NoteError."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jupyter_mindlake.core.errors import NoteError
from jupyter_mindlake.notes.formats import parse

quick = settings(derandomize=True, database=None, deadline=None, max_examples=150)

TEXT_FILES = ["a.md", "a.py", "a.txt", "a.vtt"]
PIECES = [
    *(
        "---\n",
        "# ---\n",
        "# %%",
        " [markdown]",
        "```",
        "\n",
        "\r",
        "\0",
        "# ",
        "[[",
        "]]",
        "===\n",
    ),
    *("date: ", "tags: ", "? ", "- ", "&a ", "*a", "{", "[", "!!x ", "1e999", "24:", "<![", "<v "),
]
KEYS = "cell_type source input outputs output_type data text text/html metadata tags id traceback"
words = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=15).map("".join)
values = st.recursive(
    st.none() | st.integers() | words | st.sampled_from(["code", "error", "stream", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=8,
)


def check(path, data):
    with contextlib.suppress(NoteError):
        note = parse(path, data)
        stored = "".join([note.title, *note.tags, *(block.text for block in note.blocks)])
        assert stored.encode(errors="replace").decode() == stored


@quick
@given(st.sampled_from([*TEXT_FILES, "a.ipynb", "a.canvas", "a.pdf"]), st.binary())
def test_any_bytes(path, data):
    check(path, data)


@quick
@given(
    st.sampled_from(TEXT_FILES),
    st.sampled_from(["{}", "---\n{}\n---", "---\ndate: {}\n---"]),
    words,
)
def test_any_text(path, frame, text):
    check(path, frame.format(text).encode())


@quick
@given(values, values)
def test_any_json(one, other):
    cell = {"cell_type": "code", "source": other, "outputs": [one], "metadata": other}
    for document in ({"cells": [cell, one], "metadata": other}, {"worksheets": [{"cells": one}]}):
        check("a.ipynb", json.dumps(document).encode())
    check("a.canvas", json.dumps({"nodes": [one], "edges": other}).encode())


@pytest.mark.parametrize(
    ("path", "opening", "unit"),
    [
        ("a.md", "[[", "a"),
        ("a.md", "locked ", "` "),
        ("a.md", "locked\n", " "),
        ("a.md", "locked\n``` ", "tags "),
        ("a.md", "locked\ntags:", "\n- a"),
        ("a.md", "#", "1-"),
        ("a.md", "---\n", ", "),
        ("a.py", "# ", "%"),
        ("a.py", "# ", "coding "),
        ("a.py", "# %% ", "[md]"),
        ("a.py", '@app.cell\ndef _():\n mo.md("""a"""', " "),
        ("a.vtt", "", "<v a"),
        ("a.srt", "", "1\n"),
    ],
)
def test_a_megabyte_of_one_thing_is_read(path, opening, unit):
    """A pattern that is quadratic takes hours on these, and runs into the suite's time limit."""
    text = opening + unit * (1_000_000 // len(unit)) + "x"
    assert parse(path, text.encode()).text == text
