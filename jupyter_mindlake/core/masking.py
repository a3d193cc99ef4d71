"""Hiding credentials in text that is about to leave Mindlake."""

from collections.abc import Iterable

from jupyter_mindlake.core.credentials.assignments import find_named_values
from jupyter_mindlake.core.credentials.formats import find_known_formats
from jupyter_mindlake.core.credentials.positions import find_positional_values
from jupyter_mindlake.core.credentials.scanning import Span

MASK = "[masked credential]"

_CONTEXT_LENGTH = 8000
"""How far `cut` looks beyond an excerpt. The longest private keys fit."""


def find_credentials(text: str) -> list[Span]:
    """The spans that `mask` replaces, sorted and disjoint."""
    # U+0130 is the only character whose lower case is longer, which would shift the indexes.
    lower_text = text.replace("\u0130", "I").lower()
    candidates = (
        *find_known_formats(text),
        *find_named_values(text, lower_text),
        *find_positional_values(text, lower_text),
    )
    spans: list[Span] = []
    for start, end in sorted(candidates):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        elif not text.startswith(MASK, start):
            spans.append((start, end))
    return spans


def mask(text: str) -> str:
    return _replace_spans(text, find_credentials(text))


def cut(text: str, start: int, end: int) -> str:
    """`text[start:end]`, with the credentials masked that `mask` would miss in the excerpt alone.

    Those are the ones that a boundary splits, or separates from their name or table header.
    """
    excerpt = text[start:end]
    if len(excerpt) in (0, len(text)):
        return excerpt
    window_start = max(start - _CONTEXT_LENGTH, 0)
    offset = start - window_start
    overlapping = [
        (span_start - offset, span_end - offset)
        for span_start, span_end in find_credentials(text[window_start : end + _CONTEXT_LENGTH])
        if span_end > offset and span_start < offset + len(excerpt)
    ]
    if not overlapping:
        return excerpt
    # Callers mark an excerpt with ellipses, which also changes the context.
    elided = {(a - 1, b - 1) for a, b in find_credentials(f"…{excerpt}…")}
    detectable = elided.intersection(find_credentials(excerpt))
    # Masking one credential can remove the context of another, so it is all or none.
    return excerpt if detectable.issuperset(overlapping) else _replace_spans(excerpt, overlapping)


def _replace_spans(text: str, spans: Iterable[Span]) -> str:
    pieces, index = [], 0
    for start, end in spans:
        pieces += [text[index : max(start, 0)], MASK]
        index = end
    return "".join(pieces) + text[index:]
