"""The time to apply a one-line edit to a 5 MB notebook, and to rename a much-linked note."""

import asyncio
import base64
import json
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

import nbformat
import nbformat.sign

from jupyter_mindlake.changes import edits, files
from jupyter_mindlake.changes.notebook_text import blank_cell
from jupyter_mindlake.changes.plan import Author
from jupyter_mindlake.changes.workspace import Workspace
from jupyter_mindlake.changes.writer import Writer
from jupyter_mindlake.notes.notebook import RawCell
from jupyter_mindlake.notes.reader import Reader

SIZE = 5_000_000
ROUNDS = 11

_RANDOM = random.Random(0)
_WORDS = [_RANDOM.randbytes(_RANDOM.randint(1, 4)).hex() for _ in range(5000)]


def lines(count: int) -> str:
    return "\n".join(" ".join(_RANDOM.choices(_WORDS, k=12)) for _ in range(count))


def plot_cells() -> list[RawCell]:
    data = {"image/png": base64.b64encode(_RANDOM.randbytes(40_000)).decode()}
    output = {"output_type": "display_data", "metadata": {}, "data": data}
    return [blank_cell("markdown", lines(3)), blank_cell("code", lines(8)) | {"outputs": [output]}]


def text_cells() -> list[RawCell]:
    output = {"output_type": "stream", "name": "stdout", "text": lines(20).splitlines(True)}
    prose = blank_cell("markdown", f"## {lines(20)}")
    return [prose, blank_cell("code", lines(20)) | {"outputs": [output]}]


def notebook(kind: str) -> str:
    make = plot_cells if kind == "plots" else text_cells
    cells = [cell for _ in range(SIZE // len(json.dumps(make()))) for cell in make()]
    cells[len(cells) // 2]["source"].insert(0, "threshold = 0\n")
    document = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, indent=1)


async def measure(folder: Path, text: str, *, trusted: bool) -> float:
    os.environ["JUPYTER_DATA_DIR"] = str(folder / "jupyter")
    for name in ("vault", "jupyter"):
        (folder / name).mkdir()
    (folder / "vault" / "big.ipynb").write_text(text)
    if trusted:
        nbformat.sign.NotebookNotary(data_dir=str(folder / "jupyter")).sign(nbformat.reads(text, 4))
    workspace = Workspace(Reader(folder / "vault"))
    writer = Writer(workspace, folder / "state", lambda: None)
    times = []
    for number in range(ROUNDS):
        old, new = f"threshold = {number}\n", f"threshold = {number + 1}\n"
        author = Author("benchmark", str(number), "autonomous")
        start = time.perf_counter()
        planning = edits.replace_text(workspace, "big.ipynb", old, new)
        card = await writer.attempt("Edit", planning, author)
        times.append(time.perf_counter() - start)
        if card.outcome != "applied":
            raise SystemExit(card.reason)
    return statistics.median(times)


async def measure_rename(directory: Path, note_count: int, link_count: int) -> float:
    (root := directory / "vault").mkdir()
    (root / "old.md").write_text("# Old\n")
    for number in range(note_count):
        items = (f"- [[old]] {lines(1)}\n{lines(1)}\n" for _ in range(link_count // note_count))
        (root / f"{number}.md").write_text("".join(items))
    workspace = Workspace(Reader(root))
    writer = Writer(workspace, directory / "state", lambda: None)
    start = time.perf_counter()
    planning = files.move(workspace, {"old.md": "new.md"})
    card = await writer.attempt("Rename", planning, Author("benchmark", "0", "autonomous"))
    if card.outcome != "applied":
        raise SystemExit(card.reason)
    return time.perf_counter() - start


def main() -> None:
    for kind in ("plots", "text"):
        text = notebook(kind)
        for trusted in (False, True):
            with tempfile.TemporaryDirectory() as folder:
                seconds = asyncio.run(measure(Path(folder), text, trusted=trusted))
            label = (
                f"{len(text) / 1e6:.1f} MB, mostly {kind}, {'trusted' if trusted else 'untrusted'}"
            )
            print(f"{label:<36}{seconds * 1000:6.0f} ms")
    for note_count, link_count in ((1, 1000), (1, 10_000), (1000, 1000), (10_000, 10_000)):
        with tempfile.TemporaryDirectory() as folder:
            seconds = asyncio.run(measure_rename(Path(folder), note_count, link_count))
        label = f"Rename, {link_count} links in {note_count} notes"
        print(f"{label:<36}{seconds * 1000:6.0f} ms")


if __name__ == "__main__":
    main()
