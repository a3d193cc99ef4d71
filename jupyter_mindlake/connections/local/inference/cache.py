"""The keys and values of the tokens that a model has read, in buffers of any backend."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from jupyter_mindlake.connections.local.inference.architecture import (
    CHUNK_TOKENS,
    CacheShape,
    get_sliding_capacity,
)

Allocator = Callable[[tuple[int, ...]], Any]


@dataclass
class CacheGroup:
    """The layers that have the same window."""

    window: int | None
    shapes: dict[int, CacheShape]
    start: int = 0
    """The position of the token in the buffers' first row."""
    capacity: int = 0
    buffers: dict[int, list[Any]] = field(default_factory=dict)
    """By layer: keys and values, each of the shape (1, heads, capacity, head size)."""


class KeyValueCache:
    def __init__(self, shapes: dict[int, CacheShape], allocate: Allocator) -> None:
        self.length = 0
        self.groups = {
            window: CacheGroup(window, {i: s for i, s in shapes.items() if s.window == window})
            for window in {shape.window for shape in shapes.values()}
        }
        self.bindings: dict[object, Any] = {}
        """What a backend has derived from the buffers. It is cleared when they are replaced."""
        self._allocate = allocate

    def truncate(self, length: int) -> None:
        """Keep `length` tokens, or none if the window that ends there has been evicted."""
        is_intact = all(
            not group.start or length - (group.window or 0) >= group.start
            for group in self.groups.values()
        )
        self.length = length if is_intact else 0
        if not self.length:
            for group in self.groups.values():
                group.start = 0

    def reserve(self, token_count: int) -> None:
        """Make room for `token_count` more tokens."""
        for group in self.groups.values():
            start, row_count = group.start, self.length + token_count - group.start
            # MPS and CUDA each keep a compiled graph for every shape, so there are few capacities.
            capacity = max(CHUNK_TOKENS, 1 << (row_count - 1).bit_length())
            if group.window:
                limit = get_sliding_capacity(group.shapes.values(), group.window)
                capacity = min(capacity, limit)
                if row_count > limit:  # keep the window and half the spare rows
                    start = self.length - (group.window + limit - CHUNK_TOKENS) // 2
            if start != group.start or not capacity <= group.capacity <= 2 * capacity:
                self._reallocate(group, start, capacity)

    def _reallocate(self, group: CacheGroup, start: int, capacity: int) -> None:
        self.bindings.clear()
        kept = slice(start - group.start, self.length - group.start)
        for index, shape in group.shapes.items():
            dimensions = (1, shape.head_count, capacity, shape.head_size)
            buffers = [self._allocate(dimensions) for _ in ("keys", "values")]
            for new, old in zip(buffers, group.buffers.get(index, ()), strict=False):
                new[:, :, : self.length - start] = old[:, :, kept]
            group.buffers[index] = buffers
        group.start, group.capacity = start, capacity
