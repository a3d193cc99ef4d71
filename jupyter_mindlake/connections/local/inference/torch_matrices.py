"""Quantised matrices on a torch device, multiplied by torch's own kernels."""

from dataclasses import dataclass
from typing import Protocol, Self

import torch
from torch import Tensor
from torch.nn import functional

_FEW_ROWS = 6
"""Up to here the weight-only kernel wins. It reads the weights again for every four rows."""
_KERNEL_MULTIPLE = 32
_OUTLIER_RATIO = 16
"""A row whose peak is this many times its root mean square needs more than eight bits."""
_HAS_INT8_INSTRUCTIONS = bool(torch.cpu.get_capabilities().get("avx512_vnni"))


class DeviceMatrix(Protocol):
    def multiply(self, rows: Tensor) -> Tensor:
        """`rows` times the transposed matrix."""

    def select_groups(self, indices: Tensor, group_count: int) -> Self:
        """The rows of the groups at `indices`, out of `group_count` groups of equal size."""


@dataclass(frozen=True)
class FloatMatrix:
    values: Tensor

    def multiply(self, rows: Tensor) -> Tensor:
        return functional.linear(rows, self.values)

    def select_groups(self, indices: Tensor, group_count: int) -> Self:
        return type(self)(_select_groups(self.values, indices, group_count))


@dataclass(frozen=True)
class Int8Matrix:
    codes: Tensor
    scales: Tensor
    """One for each row."""

    def multiply(self, rows: Tensor) -> Tensor:
        has_kernel = len(rows) <= _FEW_ROWS or rows.is_mps  # Metal has one for many rows too
        if has_kernel and not any(size % _KERNEL_MULTIPLE for size in self.codes.shape):
            product: Tensor = torch._weight_int8pack_mm(rows, self.codes, self.scales)
            return product.to(rows.dtype)
        if not rows.is_cpu:
            return functional.linear(rows, self.codes.to(rows.dtype)) * self.scales
        if _HAS_INT8_INSTRUCTIONS:
            return self._multiply_in_integers(rows)
        return (functional.linear(rows.float(), self.codes.float()) * self.scales).to(rows.dtype)

    def select_groups(self, indices: Tensor, group_count: int) -> Self:
        tensors = self.codes, self.scales
        return type(self)(*(_select_groups(each, indices, group_count) for each in tensors))

    def _multiply_in_integers(self, rows: Tensor) -> Tensor:
        count, exact = len(rows), rows.to(torch.float32, copy=True)
        peaks = torch.maximum(exact.amax(-1), -exact.amin(-1)).clamp_min_(1e-12)
        typical = torch.linalg.vector_norm(exact, dim=-1) / rows.shape[-1] ** 0.5
        outlier_rows = (peaks > _OUTLIER_RATIO * typical).nonzero()[:, 0]
        fine = exact.mul_(127 / peaks[:, None]).index_select(0, outlier_rows)
        integers = torch.empty((count + len(outlier_rows), rows.shape[-1]), dtype=torch.int8)
        integers[:count] = exact.round_()
        # An outlier row's rounding error goes through as a second row, 254 times as fine.
        integers[count:] = fine.sub_(fine.round()).mul_(254).round_()
        products = torch._int_mm(integers, self.codes.t()).to(rows.dtype)
        total = products[:count].index_add_(0, outlier_rows, products[count:], alpha=1 / 254)
        return total.mul_((peaks / 127).to(rows.dtype)[:, None]).mul_(self.scales)


@dataclass(frozen=True)
class PackedInt4Matrix:
    """In the layout of `_weight_int4pack_mm`, whose first dimension has tiles of eight rows."""

    tiles: Tensor
    scales_and_zeros: Tensor
    """Of the shape (blocks, rows, 2)."""

    def multiply(self, rows: Tensor) -> Tensor:
        block_size = rows.shape[1] // len(self.scales_and_zeros)
        product: Tensor = torch._weight_int4pack_mm(
            rows, self.tiles, block_size, self.scales_and_zeros
        )
        return product

    def select_groups(self, indices: Tensor, group_count: int) -> Self:
        return type(self)(
            _select_groups(self.tiles, indices, group_count),
            _select_groups(self.scales_and_zeros, indices, group_count, dimension=1),
        )


@dataclass(frozen=True)
class Int4Matrix:
    """As `quantization` writes it. Without a kernel, it is expanded for each product."""

    codes: Tensor
    scales: Tensor

    def pack(self) -> Int4Matrix | PackedInt4Matrix:
        """The same matrix for the device's kernel, if it has one."""
        codes = self.codes.flatten(1)
        if not (codes.is_mps or (codes.is_cuda and torch.cuda.get_device_capability() >= (8, 0))):
            return self
        inner_tiles = self.codes.shape[2] // 8  # a tile has 16 columns, and a byte two
        # The kernel has the first of two codes in a byte's high half.
        tiles = torch._convert_weight_to_int4pack(codes % 16 * 16 + codes // 16, inner_tiles)
        scales = self.scales.T
        return PackedInt4Matrix(tiles, torch.stack([scales, torch.zeros_like(scales)], -1))

    def multiply(self, rows: Tensor) -> Tensor:
        codes = torch.stack([self.codes % 16, self.codes // 16], -1).flatten(2).to(rows.dtype)
        return functional.linear(rows, ((codes - 8) * self.scales[..., None]).flatten(1))

    def select_groups(self, indices: Tensor, group_count: int) -> Self:
        tensors = self.codes, self.scales
        return type(self)(*(_select_groups(each, indices, group_count) for each in tensors))


def _select_groups(tensor: Tensor, indices: Tensor, group_count: int, dimension: int = 0) -> Tensor:
    groups = torch.unflatten(tensor, dimension, (group_count, -1))
    return groups.index_select(dimension, indices).flatten(dimension, dimension + 1)
