"""A jupytext pair to edit."""

import jupytext
import nbformat

from tests.support.files import code, markdown, notebook, write

PROSE = " ".join(f"word{n}" for n in range(80))


def make_pair(root, text_format, *more):
    metadata = {"jupytext": {"formats": f"ipynb,{text_format}"}}
    text = notebook(markdown(PROSE), code("x = 1", "42"), code("y = 2"), *more, metadata=metadata)
    half = f"n.{text_format[:2]}"
    write(root, {"n.ipynb": text, half: jupytext.writes(nbformat.reads(text, 4), text_format)})
    return half
