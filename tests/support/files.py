"""Making the files of a test vault."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared" / "data"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the public test data in ../shared is not here"
)


def code(source, output=None, *, count=None, error=None, tags=None):
    outputs = [{"name": "stdout", "output_type": "stream", "text": output}] if output else []
    if error:
        name, _, value = error.partition(": ")
        outputs.append({"ename": name, "evalue": value, "output_type": "error", "traceback": []})
    return {
        "cell_type": "code",
        "execution_count": count or (1 if outputs else None),
        "metadata": {"tags": tags} if tags else {},
        "outputs": outputs,
        "source": source.splitlines(True),
    }


def markdown(source, **more):
    return {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(True), **more}


def notebook(*cells, metadata=None, minor=5):
    """A notebook's text, as Jupyter writes it."""
    if minor >= 5:
        cells = [{"id": f"c{index}", **cell} for index, cell in enumerate(cells)]
    kernel = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
    document = {
        "cells": list(cells),
        "metadata": kernel | (metadata or {}),
        "nbformat": 4,
        "nbformat_minor": minor,
    }
    return json.dumps(document, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def write(root, files):
    for path, content in files.items():
        file = root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())


def snapshot(root):
    """Every file's bytes, and None for each folder."""
    return {
        each.relative_to(root).as_posix(): each.read_bytes() if each.is_file() else None
        for each in root.rglob("*")
    }


def sources(file):
    return ["".join(cell["source"]) for cell in json.loads(file.read_bytes())["cells"]]


def pdf(*pages):
    """A PDF with one line of text on each page."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for text in pages:
        stream = f"BT /F1 18 Tf 50 700 Td ({text}) Tj ET"
        objects.append(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()
