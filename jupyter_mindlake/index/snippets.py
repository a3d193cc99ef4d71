"""Choosing the places in a note to show, and the words to show of them."""

import json
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from jupyter_mindlake.core.place import Place
from jupyter_mindlake.index import analysis
from jupyter_mindlake.index.records import Row
from jupyter_mindlake.index.results import Match
from jupyter_mindlake.notes.note import Kind
from jupyter_mindlake.notes.text import elided

_MATCHES_PER_NOTE = 3
_SNIPPET_CHARACTERS = 200
_LEAD_IN = 40
_WEIGHT_OF_A_WORD_IN_THE_NAME = 0.3


class _Piece(NamedTuple):
    kind: Kind
    text: str
    found: list[str]
    place: list[Any]
    passage: str


def matches_in(path: str, passages: list[Row], terms: list[str]) -> list[Match]:
    """The best places among a note's matching passages, which come best first."""
    padded = [f" {term} " for term in terms]
    pieces = [piece for row in passages for piece in _pieces(row, padded)]
    # Words in the note's name say which note is wanted. The others say where in it.
    context = passages[0]["terms"].partition("\n")[0]
    weights = {term: _WEIGHT_OF_A_WORD_IN_THE_NAME if term in context else 1 for term in padded}

    def merit(piece: _Piece) -> tuple[float, bool]:
        return sum(weights[term] for term in piece.found), piece.kind in ("output", "error")

    matching = [piece for piece in pieces if piece.found]
    chosen: dict[object, _Piece] = {}
    for piece in sorted(matching, key=merit, reverse=True) or pieces[:1]:
        cell, line, page = piece.place[:3]
        chosen.setdefault((line, page) if cell is None else cell, piece)
    return [_match(path, piece) for piece in list(chosen.values())[:_MATCHES_PER_NOTE]]


def _pieces(row: Row, padded_terms: list[str]) -> Iterator[_Piece]:
    start = 0
    lines = row["terms"].split("\n")[1:]
    for terms, (length, *place) in zip(lines, json.loads(row["pieces"]), strict=True):
        found = [term for term in padded_terms if term in terms]
        yield _Piece(row["kind"], row["text"][start : start + length], found, place, row["text"])
        start += length + 1


def _match(path: str, piece: _Piece) -> Match:
    text = unicodedata.normalize("NFC", piece.text)
    marks = _marks(text, {term.strip() for term in piece.found})
    first = _densest(marks) if marks else len(text) - len(text.lstrip())
    start = max(text.rfind("\n", 0, first) + 1, text.rfind(" ", 0, max(first - _LEAD_IN, 0)) + 1)
    start = max(start, first - 2 * _LEAD_IN)
    end = start + _SNIPPET_CHARACTERS
    snippet = " ".join(text[start:end].split())
    is_mid_line = start > 0 and text[start - 1] != "\n"
    cell, line, *rest = piece.place
    return Match(
        Place(path, cell, line and line + text.count("\n", 0, first), *rest),
        piece.kind,
        elided(snippet, before=is_mid_line, after=end < len(text.rstrip())),
        list(dict.fromkeys(word for position, word in marks if start <= position < end)),
        piece.passage,
    )


def _marks(text: str, terms: set[str]) -> list[tuple[int, str]]:
    """Where the words that matched are."""
    if not terms:
        return []
    words = [
        w
        for w in set(analysis.words_of(text))
        if not terms.isdisjoint(analysis.terms_of_word(w).split())
    ]
    # A run of Chinese or Japanese is a whole clause, so only the characters asked for are marked.
    shown = {
        part
        for word in words
        for part in (
            [t for t in terms if t in word] if analysis.UNSPACED_RUN.match(word) else [word]
        )
    }
    return sorted((position, word) for word in shown for position in _positions(text, word))


def _positions(text: str, word: str) -> Iterator[int]:
    position = text.find(word)
    while position >= 0:
        if not (word[0].isascii() and text[position - 1 : position].isalpha()):
            yield position
        position = text.find(word, position + len(word))


def _densest(marks: list[tuple[int, str]]) -> int:
    """The mark that has the most different words close after it."""
    marks, reach = marks[:40], _SNIPPET_CHARACTERS // 2
    return max(
        (start for start, _ in marks),
        key=lambda start: len({word.lower() for at, word in marks if start <= at < start + reach}),
    )
