"""One model's vectors, stored in LanceDB by the key of their text, and compared in memory.

At eight bits a number, comparing a query with every vector is faster than LanceDB's approximate
index, misses nothing, and needs no retraining as notes change.
"""

import hashlib
from typing import NamedTuple

import lancedb
import numkong
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from jupyter_mindlake.index.embedder import Vectors
from jupyter_mindlake.index.records import Record
from jupyter_mindlake.index.table import among

TABLE_PREFIX = "vectors_"

Floats = NDArray[np.float32]


def table_name(model: str) -> str:
    return TABLE_PREFIX + hashlib.sha256(model.encode()).hexdigest()[:16]


class NoteVectors(NamedTuple):
    keys: list[int]
    rows: NDArray[np.intp]
    """The row of each passage's vector, or 0 where it has none."""
    sum_length: float
    """The length of the sum of its unit vectors."""
    complete: bool


class VectorStore:
    def __init__(self, database: lancedb.DBConnection, model: str) -> None:
        self.model = model
        self.name = table_name(model)
        self._database = database
        self.lance = None
        if self.name in database.list_tables().tables:
            self.lance = database.open_table(self.name)
        self._load()

    def __contains__(self, key: int) -> bool:
        return key in self._row_of

    @property
    def holds_any(self) -> bool:
        return len(self._row_of) > 1

    def add(self, keys: list[int], vectors: Vectors) -> None:
        values = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
        data = pa.table({"key": pa.array(keys, pa.int64()), "vector": values})
        if self.lance is None:
            self.lance = self._database.create_table(self.name, data)
        else:
            self.lance.add(data)
        self._append(keys, vectors)

    def keep_only(self, keys: set[int]) -> None:
        """Delete the other vectors from the disk."""
        unused = self._row_of.keys() - keys - {0}
        if self.lance is not None and unused:
            self.lance.delete(among("key", unused))
            for key in unused:
                del self._row_of[key]

    def of_note(self, record: Record) -> NoteVectors:
        if (
            (known := self._of_note.get(record.path))
            and known.complete
            and known.keys is record.keys
        ):
            return known
        rows = np.array([self._row_of.get(key, 0) for key in record.keys])
        length = float(np.linalg.norm(self.sum_of(rows))) if rows.any() else 0
        complete = all(map(self._row_of.__contains__, record.keys))
        known = self._of_note[record.path] = NoteVectors(record.keys, rows, length or 1, complete)
        return known

    def sum_of(self, rows: NDArray[np.intp]) -> Floats:
        total: Floats = self._unit_scale[rows] @ self._matrix[rows].astype(np.float32)
        return total

    def cosines(self, query: Vectors) -> Floats:
        """The cosine of each row with the query."""
        if self._size == 1:
            return np.zeros(1, np.float32)
        dots = np.asarray(numkong.dot(self._matrix[: self._size], query), np.float32)
        cosines: Floats = dots * self._unit_scale[: self._size]
        return cosines / (np.linalg.norm(query.astype(np.float32)) or np.float32(1))

    def _load(self) -> None:
        # Row 0 stays zero, and stands for a passage without a vector.
        self._row_of = {0: 0}
        self._size = 1
        self._matrix = np.zeros((1, 1), np.int8)
        self._unit_scale = np.zeros(1, np.float32)
        self._of_note: dict[str, NoteVectors] = {}
        if self.lance:
            data = self.lance.to_arrow()
            values = data["vector"].combine_chunks()
            vectors = values.flatten().to_numpy().reshape(-1, values.type.list_size)
            self._append(data["key"].to_pylist(), vectors)

    def _append(self, keys: list[int], vectors: Vectors) -> None:
        start, end = self._size, self._size + len(keys)
        if end > len(self._matrix):
            matrix = np.zeros((end + end // 4, vectors.shape[1]), np.int8)
            matrix[:start] = self._matrix[:start]
            self._matrix, self._unit_scale = matrix, np.resize(self._unit_scale, len(matrix))
        if keys:
            self._matrix[start:end] = vectors
            squares = np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32)
            self._unit_scale[start:end] = 1 / np.sqrt(np.maximum(squares, 1))
        self._row_of.update(zip(keys, range(start, end), strict=True))
        self._size = end
