"""The statements that a revision turns into their opposite."""

from collections import Counter
from collections.abc import Iterator

from jupyter_mindlake.text.diff import Hunk
from jupyter_mindlake.text.negations import (
    are_opposites,
    has_negative_prefix,
    is_misspelled_negation,
)
from jupyter_mindlake.text.revision import Quote, Revision, Version

_MAX_SUBSTITUTION_LENGTH = 3
_MAX_SCOPE_DISTANCE = 4
_STEM_LENGTH = 4
_MAX_NEGATIONS_PER_HUNK = 10  # each is compared with the whole hunk
_FUNCTION_WORDS = frozenset(
    """a an the any be been being is are was were have has had do does did to of in on at for it
    longer yet very really even ever always only""".split()  # noqa: SIM905
)


def find_reversals(revision: Revision) -> Iterator[Quote]:
    """A negation that is added or deleted together with its clause reverses nothing."""
    old, new = revision.old, revision.new
    if not old.tokens or not new.tokens:
        return
    dropped, added = _count_scopes(old), _count_scopes(new)
    dropped, added = dropped - added, added - dropped
    for hunk in revision.hunks:
        old_range = range(hunk.old_start, hunk.old_end)
        new_range = range(hunk.new_start, hunk.new_end)
        old_negations = _list_negations(old, old_range)
        new_negations = _list_negations(new, new_range)
        if len(old_negations) > len(new_negations):
            is_reversed = any(
                dropped[_get_scope(old, index)]
                and _is_reversed(old, index, old_range, new, new_range)
                for index in old_negations[:_MAX_NEGATIONS_PER_HUNK]
            )
        elif len(old_negations) < len(new_negations):
            is_reversed = any(
                added[_get_scope(new, index)]
                and _is_reversed(new, index, new_range, old, old_range)
                and not _has_misspelling(old, old_range, new.get_spelling(index))
                for index in new_negations[:_MAX_NEGATIONS_PER_HUNK]
            )
        else:
            is_reversed = _has_opposites(revision, hunk)
        if is_reversed:
            yield revision.quote_hunk(hunk)


def _list_negations(version: Version, indexes: range) -> list[int]:
    return [index for index in indexes if version.tokens[index].kind == "negation"]


def _find_scope_index(version: Version, index: int) -> int | None:
    """Return the index of the word that the negation at `index` applies to."""
    following = range(index + 1, min(index + 1 + _MAX_SCOPE_DISTANCE, len(version.tokens)))
    return next((i for i in following if version.template[i] not in _FUNCTION_WORDS), None)


def _get_scope(version: Version, index: int) -> str:
    scope_index = _find_scope_index(version, index)
    return "" if scope_index is None else version.template[scope_index][:_STEM_LENGTH]


def _count_scopes(version: Version) -> Counter[str]:
    negations = _list_negations(version, range(len(version.tokens)))
    return Counter(_get_scope(version, index) for index in negations)


def _is_reversed(
    negated: Version, index: int, negated_range: range, other: Version, other_range: range
) -> bool:
    """Whether `other` still makes the statement that the token at `index` negates."""
    scope_index = _find_scope_index(negated, index)
    if scope_index is None or scope_index not in negated_range:
        return len(negated_range) <= 2 * _MAX_SUBSTITUTION_LENGTH or scope_index is not None
    scope = negated.template[scope_index]
    replacement = other.template[other_range.start : other_range.stop]
    if any(has_negative_prefix(word, scope) for word in replacement):
        return False  # "not safe" is "unsafe"
    is_substitution = max(len(negated_range), len(replacement)) <= _MAX_SUBSTITUTION_LENGTH
    if is_substitution and replacement:
        return True
    # Far into a rewritten passage, the same stem belongs to another statement.
    distance = min(scope_index - negated_range.start, negated_range.stop - scope_index)
    stems = [word[:_STEM_LENGTH] for word in replacement]
    return distance <= 2 * _MAX_SCOPE_DISTANCE and scope[:_STEM_LENGTH] in stems


def _has_misspelling(version: Version, indexes: range, negation: str) -> bool:
    return len(indexes) <= _MAX_SUBSTITUTION_LENGTH and any(
        is_misspelled_negation(version.get_spelling(index), negation) for index in indexes
    )


def _has_opposites(revision: Revision, hunk: Hunk) -> bool:
    old = [revision.old.get_spelling(index) for index in range(hunk.old_start, hunk.old_end)]
    new = [revision.new.get_spelling(index) for index in range(hunk.new_start, hunk.new_end)]
    return max(len(old), len(new)) <= _MAX_SUBSTITUTION_LENGTH and any(
        are_opposites(first, second) for first in old for second in new
    )
