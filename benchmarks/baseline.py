"""The peer: stock sentence-transformers and LanceDB's default hybrid search."""

import itertools
import tempfile
from pathlib import Path

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.index import FTS

from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.notes.reader import Reader

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PASSAGE_CHARACTERS = 1000


def passages(root: Path) -> list[tuple[str, str]]:
    """The same cells and text outputs, packed together, with the path as a heading."""
    reader = Reader(root)
    files = [entry for entry in reader.walk(notes_only=True) if not entry.is_folder]
    found = []
    for note in reader.read_listed(files):
        if isinstance(note, Note):
            texts = [""]
            for block in note.blocks:
                for start in range(0, len(block.text), PASSAGE_CHARACTERS):
                    piece = block.text[start : start + PASSAGE_CHARACTERS]
                    if len(texts[-1]) + len(piece) > PASSAGE_CHARACTERS:
                        texts.append("")
                    texts[-1] += f"\n{piece}"
            found += [(note.path, note.path + text) for text in texts if text]
    return found


class Baseline:
    def __init__(self, rows: list[tuple[str, str]], vectors: np.ndarray) -> None:
        self._folder = tempfile.TemporaryDirectory()
        paths, texts = zip(*rows, strict=True)
        column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
        data = pa.table({"path": paths, "text": texts, "vector": column})
        self._table = lancedb.connect(self._folder.name).create_table("passages", data)
        self._table.create_index("text", config=FTS())

    def search(self, query: str, vector: np.ndarray, depth: int = 10) -> list[str]:
        """The ten best files among the `depth` best passages."""
        found = self._table.search(query_type="hybrid").vector(vector).text(query.replace('"', " "))
        paths = found.limit(depth).to_arrow()["path"].to_pylist()
        return list(itertools.islice(dict.fromkeys(paths), 10))
