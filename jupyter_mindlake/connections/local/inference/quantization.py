"""Rounding a matrix to four or eight bits.

The columns are first mixed, in blocks, by a Hadamard matrix, and the backends mix the inputs by the
same one. That leaves the product unchanged and spreads outliers over a block, so that fewer scales
suffice and the activations can be rounded too (Ashkboos et al., QuaRot, 2024).
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_MAX_BLOCK_SIZE = 128
_FOUR_BIT_PEAKS = (7.5, 8.25, 9.0, 9.75)
"""The magnitudes that a block's largest weight is tried at. Above 8 it is clipped."""


def get_block_size(column_count: int) -> int:
    return math.gcd(column_count, _MAX_BLOCK_SIZE)


@cache
def build_hadamard(size: int) -> Floats:
    """An orthogonal matrix. Its rows have irregular signs, so a constant input spreads too."""
    indices = np.arange(size)
    parity = np.bitwise_count(indices[:, None] & indices) + (indices**3 % 131)[:, None]
    matrix: Floats = (np.where(parity % 2, -1, 1) / math.sqrt(size)).astype(np.float32)
    return matrix


def quantize_to_four_bits(rows: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """Codes, two to a byte with the first in the low half and 8 for zero; and a scale per block."""
    blocks = _mix_blocks(rows)
    highest, lowest = blocks.max(1), blocks.min(1)
    peaks = np.where(highest > -lowest, highest, lowest)
    # The peak maps to the negative side, which has one more level.
    units = blocks / -np.where(peaks == 0, 1, peaks)[:, None]
    candidates = np.float32(_FOUR_BIT_PEAKS)
    fits = [_fit_scales(units, _round_to_four_bits(units * peak)) for peak in candidates]
    scales, explained_energy = map(np.array, zip(*fits, strict=True))
    best = explained_energy.argmax(0)
    codes = (_round_to_four_bits(units * candidates[best, None]) + 8).astype(np.uint8)
    packed = codes[:, ::2] | codes[:, 1::2] << 4
    best_scales = -peaks * scales[best, np.arange(len(best))]
    return packed.reshape(len(rows), -1), best_scales.reshape(len(rows), -1)


def quantize_to_eight_bits(rows: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Codes, and a scale per row."""
    mixed = _mix_blocks(rows).reshape(rows.shape)
    scales = np.maximum(np.abs(mixed).max(1), np.finfo(np.float32).tiny) / 127
    return np.rint(mixed / scales[:, None]).astype(np.int8), scales


def _mix_blocks(rows: Floats) -> Floats:
    size = get_block_size(rows.shape[1])
    mixed: Floats = rows.reshape(-1, size) @ build_hadamard(size)
    return mixed


def _round_to_four_bits(values: Floats) -> Floats:
    np.rint(values, out=values).clip(-8, 7, out=values)
    return values


def _fit_scales(blocks: Floats, codes: Floats) -> tuple[Floats, Floats]:
    """Each block's least-squares scale, and by how much that reduces its squared error."""
    correlation = np.vecdot(blocks, codes)
    scales = correlation / np.maximum(np.vecdot(codes, codes), 1)
    return scales, scales * correlation
