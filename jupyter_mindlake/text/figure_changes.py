"""The figures that revisions change, swap or remove."""

from collections import Counter
from collections.abc import Iterator

from jupyter_mindlake.text.diff import Hunk
from jupyter_mindlake.text.revision import Quote, Revision, Version
from jupyter_mindlake.text.words import is_typo_fix


def find_figure_changes(revisions: list[Revision]) -> Iterator[Quote]:
    """A figure that leaves one sentence and arrives in another of `revisions` was only moved."""
    arrived = Counter[str]()
    for revision in revisions:
        arrived.update(_count_values(revision.new) - _count_values(revision.old))
    for revision in revisions:
        old = revision.old
        missing = _count_values(old) - _count_values(revision.new)
        for i, j in _find_replacements(revision, missing.copy()):
            missing[old.tokens[i].key] -= 1
            if not _is_unit_typo_fix(revision, i, j):
                yield revision.quote_hunk(Hunk(i, i + 1, j, j + 1))
        for index in _list_unmatched_indexes(revision):
            token = old.tokens[index]
            if token.kind == "figure" and missing[token.key] > 0:
                missing[token.key] -= 1
                arrived[token.key] -= 1
                if arrived[token.key] < 0:
                    yield Quote(old.quote_range(index, index + 1))


def _is_unit_typo_fix(revision: Revision, old_index: int, new_index: int) -> bool:
    """Whether a number gained a unit only because the next word was fixed, as in "5 mintues"."""
    old = revision.old
    number, _, unit = revision.new.get_spelling(new_index).partition(" ")
    if old.get_spelling(old_index) != number or old_index + 1 == len(old.tokens):
        return False
    return is_typo_fix(old.get_spelling(old_index + 1), unit)


def _count_values(version: Version) -> Counter[str]:
    return Counter(token.key for token in version.tokens if token.is_quantity)


def _list_unmatched_indexes(revision: Revision) -> list[int]:
    old, new = revision.old.tokens, revision.new.tokens
    kept = {i for i, j in revision.matches if old[i].key == new[j].key}
    return [index for index in range(len(old)) if index not in kept]


def _find_replacements(revision: Revision, missing: Counter[str]) -> Iterator[tuple[int, int]]:
    """Yield the index pairs at which one value took the position of another."""
    old, new = revision.old, revision.new
    remaining = (token.key for token in new.tokens)
    if all(token.key in remaining for token in old.tokens if token.is_quantity):
        return  # every value is kept, in order
    is_reworded = old.template != new.template
    contexts = {each for j in range(len(new.tokens)) for each in _get_contexts(new, j)}
    for i, j in revision.matches:
        token = old.tokens[i]
        if token.key == new.tokens[j].key or token.kind == "code_figure":
            continue
        # "One" and 一 are also articles, so in rewritten text they match a figure only by chance.
        if revision.is_rewritten and "numeral" in (token.kind, new.tokens[j].kind):
            continue
        # A value that is still there moved with its clause if it kept a neighbor.
        if missing[token.key] > 0 or not is_reworded or contexts.isdisjoint(_get_contexts(old, i)):
            missing[token.key] -= 1
            yield i, j


def _get_contexts(version: Version, index: int) -> tuple[tuple[str, ...], ...]:
    """Return the token with the two before it, and with the one after it."""
    key, template = version.tokens[index].key, version.template
    return (*template[max(index - 2, 0) : index], key, ""), (
        "",
        key,
        *template[index + 1 : index + 2],
    )
