"""A diff of two sequences of lines or tokens."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

_EXPECTED_DISTANCE = 64
"""Lets rapidfuzz search a narrow band first, so that a small edit to a long input is linear."""


class Hunk(NamedTuple):
    """`old[old_start:old_end]` was replaced by `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def match_indexes(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Return the index pairs of a common subsequence, in order."""
    # Blank lines repeat, and would pull the alignment away from the text. They only fill gaps.
    anchors = _match_shared_items(old, new, {item for item in old if item.strip()})
    matches = anchors.copy()
    for gap in find_hunks(anchors, len(old), len(new)):
        old_part, new_part = old[gap.old_start : gap.old_end], new[gap.new_start : gap.new_end]
        pairs = _match_shared_items(old_part, new_part, set(old_part))
        matches += [(gap.old_start + i, gap.new_start + j) for i, j in pairs]
    return sorted(matches)


def diff_sequences(old: Sequence[str], new: Sequence[str]) -> Iterator[Hunk]:
    return find_hunks(match_indexes(old, new), len(old), len(new))


def find_hunks(matches: list[tuple[int, int]], old_length: int, new_length: int) -> Iterator[Hunk]:
    """Yield the ranges between `matches`."""
    old_start = new_start = 0
    for old_end, new_end in [*matches, (old_length, new_length)]:
        if old_start < old_end or new_start < new_end:
            yield Hunk(old_start, old_end, new_start, new_end)
        old_start, new_start = old_end + 1, new_end + 1


def count_common_ends[T](old: Sequence[T], new: Sequence[T]) -> tuple[int, int]:
    """Return the lengths of the common prefix and the common suffix, which do not overlap."""
    limit = min(len(old), len(new))
    prefix = next((i for i in range(limit) if old[i] != new[i]), limit)
    return prefix, next((i for i in range(limit - prefix) if old[~i] != new[~i]), limit - prefix)


def _match_shared_items(
    old: Sequence[str], new: Sequence[str], candidates: set[str]
) -> list[tuple[int, int]]:
    # Dropping items that cannot match keeps a complete rewrite linear too. The rest are numbered,
    # because rapidfuzz would compare only their hashes.
    numbers = {item: number for number, item in enumerate(candidates.intersection(new))}
    old_indexes, new_indexes = ([i for i, x in enumerate(s) if x in numbers] for s in (old, new))
    edits = Levenshtein.editops(
        [numbers[old[index]] for index in old_indexes],
        [numbers[new[index]] for index in new_indexes],
        score_hint=_EXPECTED_DISTANCE,
    )
    return [
        (old_indexes[block.a + offset], new_indexes[block.b + offset])
        for block in edits.as_matching_blocks()
        for offset in range(block.size)
    ]
