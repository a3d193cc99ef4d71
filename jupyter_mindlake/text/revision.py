"""Two versions of a few sentences, with their tokens aligned."""

from collections.abc import Iterator
from typing import NamedTuple

from jupyter_mindlake.text.alignment import get_template
from jupyter_mindlake.text.diff import Hunk, find_hunks, match_indexes
from jupyter_mindlake.text.sentences import Sentence
from jupyter_mindlake.text.tokens import Token

_CONTEXT_TOKEN_COUNT = 2
_MAX_QUOTE_LENGTH = 80


class Quote(NamedTuple):
    """The changed words with their neighbors. `new` is empty for a deletion."""

    old: str
    new: str = ""


class Version:
    def __init__(self, sentences: list[Sentence]) -> None:
        self.text = " ".join(sentence.text for sentence in sentences)
        self.tokens = list(_join_tokens(sentences))
        self.template = get_template(self.tokens)

    def quote_range(self, start: int, end: int) -> str:
        """Return the text of `tokens[start:end]` and of the tokens around it."""
        tokens = self.tokens[max(start - _CONTEXT_TOKEN_COUNT, 0) : end + _CONTEXT_TOKEN_COUNT]
        text = self.text[tokens[0].start : tokens[-1].end] if tokens else ""
        if len(text) <= _MAX_QUOTE_LENGTH:
            return text
        return f"{text[: _MAX_QUOTE_LENGTH // 2]}…{text[-_MAX_QUOTE_LENGTH // 2 :]}"

    def get_spelling(self, index: int) -> str:
        return self.text[self.tokens[index].start : self.tokens[index].end].casefold()


class Revision:
    def __init__(self, old: list[Sentence], new: list[Sentence]) -> None:
        self.old, self.new = Version(old), Version(new)
        self.matches = match_indexes(self.old.template, self.new.template)
        """Any quantity matches any other, so a pair shows which value now has an old position."""
        self.hunks = list(find_hunks(self.matches, len(self.old.tokens), len(self.new.tokens)))

    @property
    def is_rewritten(self) -> bool:
        """Whether less than half of the old tokens are kept."""
        return 2 * len(self.matches) < len(self.old.tokens)

    def quote_hunk(self, hunk: Hunk) -> Quote:
        return Quote(
            self.old.quote_range(hunk.old_start, hunk.old_end),
            self.new.quote_range(hunk.new_start, hunk.new_end),
        )


def _join_tokens(sentences: list[Sentence]) -> Iterator[Token]:
    offset = 0
    for sentence in sentences:
        for kind, key, start, end in sentence.tokens:
            yield Token(kind, key, start + offset, end + offset)
        offset += len(sentence.text) + 1
