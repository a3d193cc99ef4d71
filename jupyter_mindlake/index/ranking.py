"""Scoring notes against a query.

Keyword and vector scores are added on absolute scales, not rescaled for each query. So weak keyword
matches, as in a paraphrase, leave the decision to meaning, and a passage with every word wins.
"""

import itertools
import math
from dataclasses import dataclass, field

import numpy as np

from jupyter_mindlake.index.analysis import terms_of
from jupyter_mindlake.index.catalog import Catalog, VectorLayout
from jupyter_mindlake.index.embedder import Vectors
from jupyter_mindlake.index.query import Query
from jupyter_mindlake.index.records import Record, Row, note_id_of, passage_id
from jupyter_mindlake.index.vectors import Floats

_BM25_WEIGHT = 0.3
"""For the best passage, and again for the whole note."""
_COVERAGE_WEIGHT = 0.5
_WORD_ORDER_WEIGHT = 0.2
_ALL_WORDS_BONUS = 2.0
_LEAST_LIKENESS = 0.25
"""Without a word in common, a lower cosine is noise."""
_LEAST_TRUST = 0.3


@dataclass
class Candidate:
    record: Record
    score: float = 0
    passages: list[int] = field(default_factory=list)
    """The ids of its matching passages, best first."""


@dataclass
class KeywordMatches:
    passages: list[Row]
    notes: list[Row]
    notes_with_all_words: list[Row]


class Likeness:
    """How close each note's meaning is to a vector: its best passage, and the note as a whole."""

    def __init__(self, layout: VectorLayout, vector: Vectors, fluency: float = 1) -> None:
        self._layout = layout
        self._cosines = layout.store.cosines(vector)[layout.rows]
        self.best = np.maximum.reduceat(self._cosines, layout.starts[:-1])
        self.whole = np.add.reduceat(self._cosines, layout.starts[:-1]) / layout.sum_lengths
        # An English model's view of a Japanese query is mostly noise.
        self._trust = min(1, _LEAST_TRUST + 1.4 * fluency)

    def scores(self) -> Floats:
        return np.asarray(self._trust * (self.best + self.whole) / 2, np.float32)

    def best_passage(self, record: Record, position: int) -> int:
        start, end = self._layout.starts[position : position + 2]
        return passage_id(record.id, int(self._cosines[start:end].argmax()))


def rank(
    catalog: Catalog,
    query: Query,
    keywords: KeywordMatches,
    likeness: Likeness | None,
    allowed: set[int] | None,
    limit: int,
) -> list[Candidate]:
    scores = np.zeros(len(catalog.notes), np.float32)
    passages = _add_keyword_scores(scores, catalog, query, keywords)
    eligible = scores > 0
    if query.filters.kind:
        eligible[:] = False
        eligible[list(passages)] = True
    if likeness and catalog.layout:
        meaning = likeness.scores()
        # A note that still waits for its vectors is taken to be as close as other keyword matches.
        waiting, compared = eligible & ~catalog.layout.complete, eligible & catalog.layout.complete
        if waiting.any() and compared.any():
            meaning[waiting] = np.maximum(meaning[waiting], np.median(meaning[compared]))
        scores += meaning
        if not query.filters.kind:
            eligible |= likeness.best >= _LEAST_LIKENESS
    if allowed is not None:
        eligible &= np.isin(list(catalog.position), list(allowed))

    candidates = []
    for position in best_positions(scores, eligible, limit):
        record, ids = catalog.notes[position], passages.get(position, [])
        if likeness and not query.filters.kind:
            ids = [*ids[:3], likeness.best_passage(record, position)]
        candidates.append(Candidate(record, float(scores[position]), list(dict.fromkeys(ids))))
    return candidates


def best_positions(scores: np.ndarray, eligible: np.ndarray, limit: int) -> list[int]:
    positions = eligible.nonzero()[0]
    if len(positions) > limit:
        positions = positions[np.argpartition(-scores[positions], limit)[:limit]]
    return sorted(positions.tolist(), key=lambda position: (-scores[position], position))


def _add_keyword_scores(
    scores: np.ndarray, catalog: Catalog, query: Query, matches: KeywordMatches
) -> dict[int, list[int]]:
    """Returns the matching passages of each note, by its position."""
    # BM25 grows with the words in the query and the size of the vault.
    typical = max(len(query.parts), 1) * math.log(len(catalog.notes) + 10)

    def strength(row: Row) -> float:
        """Squared, so that a weak match counts for very little."""
        return float(_BM25_WEIGHT * (row["_score"] / typical) ** 2)

    parts = [f" {part} " for part in query.parts]
    neighbours = [f" {a} {b} " for a, b in itertools.pairwise(terms_of(query.text).split())]
    scored: dict[int, list[tuple[float, int]]] = {}
    for row in matches.passages:
        score = (
            strength(row)
            + _COVERAGE_WEIGHT * _share_within(row["terms"], parts) ** 2
            + _WORD_ORDER_WEIGHT * _share_within(row["terms"], neighbours) ** 2
        )
        scored.setdefault(catalog.position[note_id_of(row["id"])], []).append((-score, row["id"]))
    for position, passages in scored.items():
        passages.sort()
        scores[position] -= passages[0][0]
    for row in matches.notes:
        scores[catalog.position[row["note"]]] += strength(row)
    for row in matches.notes_with_all_words:
        scores[catalog.position[row["note"]]] += _ALL_WORDS_BONUS
    return {position: [passage for _, passage in found] for position, found in scored.items()}


def _share_within(terms: str, wanted: list[str]) -> float:
    return sum(map(terms.__contains__, wanted)) / len(wanted) if wanted else 0
