"""Greedy decoding that reuses a cached prefix, and verifies draft tokens in one forward pass."""

import itertools
import operator
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from jupyter_mindlake.connections.local.inference.architecture import CHUNK_TOKENS
from jupyter_mindlake.connections.local.inference.quantization import Floats

_SHORTLIST_SIZE = 16
_DRAFT_LENGTHS = {24: 15, 3: 7, 2: 3}
"""By the length of a match with earlier text, how many of the tokens after it are drafted."""
_MAX_DRAFTER_TOKENS = 5


@dataclass(frozen=True)
class Logits:
    approximate: Floats
    score_exactly: Callable[[NDArray[np.intp]], Floats]
    """The exact logits of the given tokens."""

    def select_best(self, allowed: NDArray[np.uint8] | None = None) -> int:
        """The likeliest token, of those that are not zero in `allowed`."""
        scores = self.approximate
        if allowed is not None:
            scores = np.where(allowed[: len(scores)], scores, -np.inf)
        shortlist = np.sort(scores.argpartition(-_SHORTLIST_SIZE)[-_SHORTLIST_SIZE:])
        shortlist = shortlist[scores[shortlist] != -np.inf]
        return int(shortlist[self.score_exactly(shortlist).argmax()])


class Context(Protocol):
    """A model, with the attention cache of one text."""

    def forward(self, tokens: list[int], logit_count: int) -> list[Logits]:
        """Append `tokens`, and return the logits after each of the last `logit_count`."""

    def truncate(self, length: int) -> int:
        """Keep at most `length` tokens, and return how many are kept."""

    def draft(self, token: int, count: int) -> list[int]:
        """What the model's drafter expects after `token`, which is next. Empty without one."""


class Decoder:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._cached: list[int] = []
        self.reused_count = 0
        """How many tokens of the last prompt were already cached."""

    def generate(
        self, prompt: list[int], select: Callable[[Logits], int], *, speculate: bool = True
    ) -> Generator[int | None]:
        """Tokens without end, and None before each forward pass, where it is cheap to stop."""
        matches = map(operator.eq, self._cached, prompt[:-1], strict=False)
        self._truncate(sum(itertools.takewhile(bool, matches)))
        self.reused_count = len(self._cached)
        while len(prompt) - len(self._cached) > CHUNK_TOKENS:
            yield None
            self._forward(prompt[len(self._cached) :][:CHUNK_TOKENS], 1)
        unread, text = prompt[len(self._cached) :], _encode_as_text(prompt)
        draft: list[int] = []
        drafter_length = 1
        while True:
            yield None
            accepted_length = len(self._cached) + len(unread)
            for accepted_count, logits in enumerate(self._forward(unread + draft, len(draft) + 1)):
                token = select(logits)
                text += chr(token)
                yield token
                if draft[accepted_count : accepted_count + 1] != [token]:
                    break
            self._truncate(accepted_length + accepted_count)
            unread, drafter_length = [token], min(accepted_count + 1, _MAX_DRAFTER_TOKENS)
            if speculate:
                draft = _look_up_draft(text) or self._context.draft(token, drafter_length)

    def _forward(self, tokens: list[int], logit_count: int) -> list[Logits]:
        logits = self._context.forward(tokens, logit_count)
        self._cached += tokens
        return logits

    def _truncate(self, length: int) -> None:
        del self._cached[self._context.truncate(length) :]


def _look_up_draft(text: str) -> list[int]:
    """What followed the last few tokens when they occurred before."""
    for match_length, draft_length in _DRAFT_LENGTHS.items():
        if (start := text.rfind(text[-match_length:], 0, -1)) >= 0:
            return [ord(token) for token in text[start + match_length :][:draft_length]]
    return []


def _encode_as_text(tokens: list[int]) -> str:
    """One character a token, so that Python's string search can look for runs of tokens."""
    return "".join(map(chr, tokens))
