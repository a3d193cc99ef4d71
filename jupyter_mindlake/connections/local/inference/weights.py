"""A checkpoint's weights, with its matrices converted once into a file that is memory-mapped."""

import contextlib
import itertools
import math
import mmap
import os
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  # registers bfloat16 with numpy
import numpy as np
from filelock import FileLock
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from jupyter_mindlake.connections.local.inference import quantization
from jupyter_mindlake.connections.local.inference.architecture import (
    FLOAT_DTYPES,
    Architecture,
    Bits,
)
from jupyter_mindlake.connections.local.inference.checkpoint import Checkpoint, TensorHeader
from jupyter_mindlake.connections.local.inference.quantization import Floats
from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.core.folders import make_private

OUTPUT_MATRIX = "output"

_ALIGNMENT = 64
_CHUNK_WEIGHTS = 2**17
"""How many weights are quantised at once, so that the passes over them stay in the CPU's cache."""


@dataclass(frozen=True)
class Extent:
    """An array's position in the converted file."""

    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    @property
    def byte_count(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


@dataclass(frozen=True)
class Matrix:
    """One converted matrix. Four-bit codes are row-major; the others are transposed."""

    source: TensorHeader
    first_row: int
    """Within `source`, which holds the rows of all experts."""
    bits: Bits | None
    """None for float32, which has no scales."""
    codes: Extent
    scales: Extent

    @property
    def row_count(self) -> int:
        return self.source.shape[-2]

    @property
    def column_count(self) -> int:
        return self.source.shape[-1]


class Weights:
    def __init__(
        self, checkpoint: Checkpoint, architecture: Architecture, bits: Bits | None, file: Path
    ) -> None:
        """`file` holds no header: its layout follows from the other arguments."""
        self.architecture = architecture
        self.file = file
        self._tensors = checkpoint.tensors
        self._byte_count = 0
        self.matrices = {name: self._lay_out(name, bits) for name in architecture.matrices}
        """By name: a list with one matrix, or one for each expert."""
        # It only shortlists tokens, which are then scored exactly, so four bits suffice.
        self.matrices[OUTPUT_MATRIX] = self._lay_out(architecture.output_matrix, bits and 4)

    def convert(self) -> Generator[float]:
        """Write `file` unless it is complete, and yield the fraction done."""
        with FileLock(make_private(self.file.parent) / "conversion.lock"):
            if self.file.exists() and self.file.stat().st_size == self._byte_count:
                return
            partial_file = self.file.with_suffix(".tmp")
            try:
                yield from self._write_matrices(partial_file)
                partial_file.replace(self.file)
            except OSError as error:
                raise ModelError(
                    f"The model's quantised copy ({self._byte_count / 1e9:.1f} GB) cannot be "
                    f"written to {self.file.parent}: {error.strerror}."
                ) from error
            finally:
                partial_file.unlink(missing_ok=True)

    def read_extent(self, extent: Extent) -> NDArray[Any]:
        count = math.prod(extent.shape)
        array = np.fromfile(self.file, extent.dtype, count, offset=extent.offset)
        return array.reshape(extent.shape)

    def read_tensor(self, name: str) -> Floats:
        """A small tensor of the checkpoint, such as a norm's scales."""
        return self.map_tensor(name).astype(np.float32)

    def read_rows(self, name: str, indices: ArrayLike) -> Floats:
        """Rows of a table. It is mapped anew each time, or their pages would stay resident."""
        return np.asarray(self.map_tensor(name)[np.asarray(indices)], np.float32)

    def map_tensor(self, name: str) -> NDArray[Any]:
        """A tensor of the checkpoint, of which only the rows that are indexed are ever read."""
        header = self._tensors[name]
        dtype = FLOAT_DTYPES.get(header.dtype, "int64")
        with header.file.open("rb") as stream:
            mapping = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        with contextlib.suppress(AttributeError):  # Windows has no madvise
            mapping.madvise(mmap.MADV_RANDOM)
        return np.frombuffer(mapping, dtype, header.size, header.offset).reshape(header.shape)

    def _lay_out(self, name: str, bits: Bits | None) -> list[Matrix]:
        source = self._tensors[name]
        *expert_count, rows, columns = source.shape
        block_count = columns // quantization.get_block_size(columns)
        dtype, codes_shape, scales_shape = {
            4: ("uint8", (rows, block_count, columns // block_count // 2), (rows, block_count)),
            8: ("int8", (columns, rows), (rows,)),
            None: ("float32", (columns, rows), (0,)),
        }[bits]
        return [
            Matrix(
                source,
                expert * rows,
                bits,
                self._allocate(dtype, codes_shape),
                self._allocate("float32", scales_shape),
            )
            for expert in range(math.prod(expert_count))
        ]

    def _allocate(self, dtype: str, shape: tuple[int, ...]) -> Extent:
        extent = Extent(self._byte_count, np.dtype(dtype), shape)
        self._byte_count += -(-extent.byte_count // _ALIGNMENT) * _ALIGNMENT
        return extent

    def _write_matrices(self, file: Path) -> Iterator[float]:
        with (
            file.open("wb") as stream,
            threadpool_limits(1),  # BLAS's own threads would compete with these
            ThreadPoolExecutor(os.process_cpu_count()) as threads,
        ):
            for matrix in itertools.chain.from_iterable(self.matrices.values()):
                for extent, array in zip(
                    (matrix.codes, matrix.scales), _convert_matrix(matrix, threads), strict=True
                ):
                    stream.seek(extent.offset)
                    stream.write(array.data)
                yield stream.tell() / self._byte_count
            stream.truncate(self._byte_count)
            os.fsync(stream.fileno())


def _convert_matrix(matrix: Matrix, threads: ThreadPoolExecutor) -> list[NDArray[Any]]:
    codes, scales = (np.empty(each.shape, each.dtype) for each in (matrix.codes, matrix.scales))
    step = max(_CHUNK_WEIGHTS // matrix.column_count, 64)
    chunks = [slice(row, row + step) for row in range(0, matrix.row_count, step)]
    list(threads.map(partial(_convert_rows, matrix, codes, scales), chunks))
    return [codes, scales]


def _convert_rows(matrix: Matrix, codes: NDArray[Any], scales: Floats, chunk: slice) -> None:
    dtype, width = np.dtype(FLOAT_DTYPES[matrix.source.dtype]), matrix.column_count
    row_count = min(chunk.stop, matrix.row_count) - chunk.start
    offset = matrix.source.offset + (matrix.first_row + chunk.start) * width * dtype.itemsize
    # Read, not mapped, so that the checkpoint never counts as this process's memory.
    stored = np.fromfile(matrix.source.file, dtype, row_count * width, offset=offset)
    rows = stored.astype(np.float32).reshape(row_count, width)
    match matrix.bits:
        case 4:
            packed, scales[chunk] = quantization.quantize_to_four_bits(rows)
            codes[chunk] = packed.reshape(row_count, *codes.shape[1:])
        case 8:
            integers, scales[chunk] = quantization.quantize_to_eight_bits(rows)
            codes[:, chunk] = integers.T
        case None:
            codes[:, chunk] = rows.T
