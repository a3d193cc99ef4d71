"""What an edit changes in the meaning of prose."""

from collections import Counter
from dataclasses import dataclass

from jupyter_mindlake.text.alignment import align_sentences
from jupyter_mindlake.text.figure_changes import find_figure_changes
from jupyter_mindlake.text.reversals import find_reversals
from jupyter_mindlake.text.revision import Quote, Revision
from jupyter_mindlake.text.sentences import Sentence, split_sentences


@dataclass(frozen=True)
class MeaningChanges:
    figures: list[Quote]
    reversals: list[Quote]
    cut_word_count: int
    longest_cut: str
    """A quote of the longest run of deleted words."""


def compare_sentences(old: list[Sentence], new: list[Sentence]) -> MeaningChanges:
    # New code stays in, because prose that became a code block is not lost.
    old_code = {sentence.text for sentence in old if sentence.is_code}
    old = [sentence for sentence in old if not sentence.is_code]
    new = [sentence for sentence in new if not (sentence.is_code and sentence.text in old_code)]
    revisions = [Revision(*group) for group in align_sentences(old, new)] if old else []
    longest_cut = ""
    if revision := max(revisions, key=_count_cut_words, default=None):
        hunk = max(revision.hunks, key=lambda each: each.old_end - each.old_start, default=None)
        longest_cut = revision.quote_hunk(hunk).old if hunk else ""
    return MeaningChanges(
        list(find_figure_changes(revisions)),
        [quote for revision in revisions for quote in find_reversals(revision)],
        sum(map(_count_cut_words, revisions)),
        longest_cut,
    )


def has_same_facts(old: str, new: str) -> bool:
    """Whether Markdown `new` changes, removes and adds no figure or negation of `old`.

    For edits that may only correct spelling or layout, where an addition is an error too.
    """
    sides = split_sentences(old), split_sentences(new)
    changes = compare_sentences(*sides)
    old_counts, new_counts = (
        Counter(token.kind for sentence in side for token in sentence.tokens) for side in sides
    )
    has_same_counts = all(old_counts[kind] == new_counts[kind] for kind in ("figure", "negation"))
    return has_same_counts and not changes.figures and not changes.reversals


def _count_cut_words(revision: Revision) -> int:
    """New words make up for deleted ones only in a sentence that is mostly kept."""
    old_count = len(revision.old.tokens)
    if revision.is_rewritten:
        return old_count - len(revision.matches)
    return max(old_count - len(revision.new.tokens), 0)
