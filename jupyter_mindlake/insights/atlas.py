"""Laying notes out on a plane, so that those which are alike lie together."""

import math
import zlib
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from jupyter_mindlake.index.analysis import stem
from jupyter_mindlake.insights.facts import Atlas, Point
from jupyter_mindlake.insights.summary import Summary

MAX_POINTS = 2500

_DIMENSIONS = 2048
_NEIGHBOURS = 10
_ROUNDS = 300
_GATHERING = 0.4
_PUSHES = 4
_MOST_TOPICS = 20
_WORDS_IN_A_TOPIC = 3
_TOO_FEW_TO_BE_COMMONPLACE = 50

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]


def atlas_of(notes: list[Summary], meanings: dict[str, bytes], left_out: int) -> Atlas:
    """`meanings` is used once it covers most of the notes. Until then their words are."""
    understood = [note for note in notes if note.facts.path in meanings]
    by_meaning = 2 * len(understood) > len(notes)
    shown = understood if by_meaning else notes
    if not shown:
        return Atlas([], by_meaning, left_out)
    weights = _weighted_words(shown)
    vectors = (
        np.array([np.frombuffer(meanings[n.facts.path], np.int8) for n in shown], np.float32)
        if by_meaning
        else _hashed(weights)
    )
    plane = _spread(_layout(_nearest(vectors)))
    groups = _groups(plane)
    topics = _topics(weights, groups)
    points = [
        Point(note.facts.path, note.facts.title, round(x, 4), round(y, 4), topics[group])
        for note, (x, y), group in zip(shown, plane.tolist(), groups, strict=True)
    ]
    return Atlas(points, by_meaning, left_out + len(notes) - len(shown))


def _weighted_words(notes: list[Summary]) -> list[dict[str, float]]:
    """TF-IDF, at length one for each note."""
    spread = Counter(word for note in notes for word in note.terms)
    weighted = []
    for note in notes:
        weights = {
            word: (1 + math.log(count)) * math.log((1 + len(notes)) / spread[word])
            for word, count in note.terms.items()
            if spread[word] > 1 or len(notes) == 1
        }
        length = math.hypot(*weights.values())
        weighted.append({word: weight / length for word, weight in weights.items()})
    return weighted


def _hashed(weighted: list[dict[str, float]]) -> Floats:
    vectors = np.zeros((len(weighted), _DIMENSIONS), np.float32)
    for row, weights in zip(vectors, weighted, strict=True):
        for word, weight in weights.items():
            sign, column = divmod(zlib.crc32(word.encode()) % (2 * _DIMENSIONS), _DIMENSIONS)
            row[column] += weight if sign else -weight
    return vectors


def _nearest(vectors: Floats) -> Indices:
    """For each note, the few that are most like it."""
    vectors = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    likeness = vectors @ vectors.T
    likeness += np.random.default_rng(0).random(likeness.shape, np.float32) / 1e4  # breaks ties
    np.fill_diagonal(likeness, -1)
    few = max(min(_NEIGHBOURS, len(vectors) // 8), 1)
    return np.argpartition(-likeness, few - 1, axis=1)[:, :few]


def _layout(nearest: Indices) -> Floats:
    """As UMAP does it: each note is pulled to its nearest, and pushed from a few at random."""
    count, random = len(nearest), np.random.default_rng(0)
    plane = random.normal(0, 1, count) + 1j * random.normal(0, 1, count)
    for progress in np.linspace(0, 1, _ROUNDS, endpoint=False):
        gaps = plane[nearest] - plane[:, None]
        # At first a pull grows with distance, so that the parts of a group find each other.
        pulls = gaps / (1 + abs(gaps) ** (1 if progress < _GATHERING else 2))
        moves = pulls.sum(1)
        np.subtract.at(moves, nearest, pulls)
        gaps = (
            plane[:, None] - plane[random.integers(count, size=(count, _PUSHES * nearest.shape[1]))]
        )
        squares = gaps.real**2 + gaps.imag**2
        moves += (gaps / ((0.1 + squares) * (1 + squares))).sum(1)
        plane += 0.2 * (1 - progress) * moves
    return np.stack([plane.real, plane.imag], axis=1).astype(np.float32)


def _spread(plane: Floats) -> Floats:
    """Fill the unit square. Mixing in the ranks keeps a far island from squeezing the rest."""
    ranks = plane.argsort(0).argsort(0) / max(len(plane) - 1, 1)
    scaled = (plane - plane.min(0)) / (np.ptp(plane, axis=0) + 1e-9)
    spread: Floats = (0.7 * scaled + 0.3 * ranks).astype(np.float32)
    return spread


def _groups(plane: Floats) -> list[int]:
    """k-means, from centres that start far apart."""
    centres = plane[:1]
    while len(centres) < min(_MOST_TOPICS, round(math.sqrt(len(plane) / 2))):
        centres = np.vstack([centres, plane[_distances(plane, centres).min(1).argmax()]])
    for _ in range(20):
        nearest = _distances(plane, centres).argmin(1)
        centres = np.array([plane[nearest == group].mean(0) for group in np.unique(nearest)])
    return list(nearest.tolist())


def _distances(plane: Floats, centres: Floats) -> Floats:
    distances: Floats = np.linalg.norm(plane[:, None] - centres, axis=2)
    return distances


def _topics(weighted: list[dict[str, float]], groups: list[int]) -> dict[int, str]:
    """The words that many of a group's notes have, and few others."""
    everywhere = Counter(word for weights in weighted for word in weights)
    commonplace = max(len(weighted) // 10, _TOO_FEW_TO_BE_COMMONPLACE)
    within: dict[int, Counter[str]] = {group: Counter() for group in groups}
    for weights, group in zip(weighted, groups, strict=True):
        within[group].update(word for word in weights if everywhere[word] <= commonplace)
    topics = {}
    for group, counts in within.items():
        telling = sorted(counts, key=lambda word: (-(counts[word] ** 2) / everywhere[word], word))
        stems = {stem(word): word for word in reversed(telling[: 3 * _WORDS_IN_A_TOPIC])}
        best = [word for word in telling if word in stems.values()][:_WORDS_IN_A_TOPIC]
        topics[group] = ", ".join(best) or "other"
    return topics
