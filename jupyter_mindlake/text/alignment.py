"""Which sentences of a new version continue which sentences of the old one."""

import itertools
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator

from jupyter_mindlake.text.sentences import Sentence
from jupyter_mindlake.text.tokens import Token

type SentenceGroup = tuple[list[Sentence], list[Sentence]]
type _Unpaired = dict[int, Sentence]

# These three bound the work for each sentence, whatever the length of the note.
_QUERY_TERM_COUNT = 12
_MAX_POSTING_COUNT = 30
_CANDIDATE_COUNT = 4
_MIN_SHARED_FRACTION = 0.5


def get_template(tokens: list[Token]) -> tuple[str, ...]:
    """Return the keys of `tokens`, with one placeholder for every quantity."""
    return tuple("#" if token.is_quantity else token.key for token in tokens)


def align_sentences(old: list[Sentence], new: list[Sentence]) -> list[SentenceGroup]:
    """Group the changed sentences. One side of a group is empty for a deletion or an insertion.

    A sentence that was only moved is in no group. One that was split or merged shares a group with
    its parts.
    """
    removed, added = dict(enumerate(old)), dict(enumerate(new))
    _pop_pairs(removed, added, lambda sentence: sentence)
    _pop_pairs(removed, added, lambda sentence: (sentence.context, _get_keys(sentence)))
    # Before moves are recognized: values swapped between two sections look like two moves.
    groups = _pop_pairs(removed, added, lambda each: (each.context, _get_statement(each)))
    _pop_pairs(removed, added, lambda sentence: _get_keys(sentence))
    groups += _pop_similar(removed, added)
    # What shares no words is paired by position: it follows the same sentence.
    predecessors = {
        id(sentence): previous.text
        for side in (old, new)
        for previous, sentence in itertools.pairwise(side)
    }
    groups += _pop_pairs(removed, added, lambda sentence: predecessors.get(id(sentence)))
    groups += [([sentence], []) for sentence in removed.values()]
    return groups + [([], [sentence]) for sentence in added.values()]


def _get_keys(sentence: Sentence) -> tuple[str, ...]:
    return tuple(token.key for token in sentence.tokens)


def _get_statement(sentence: Sentence) -> tuple[str, ...]:
    return get_template([token for token in sentence.tokens if token.kind != "negation"])


def _pop_pairs(
    removed: _Unpaired, added: _Unpaired, get_key: Callable[[Sentence], Hashable]
) -> list[SentenceGroup]:
    """Pair sentences with equal keys, in order, and delete them from `removed` and `added`."""
    queues = defaultdict[Hashable, deque[int]](deque)
    for index, sentence in added.items():
        queues[get_key(sentence)].append(index)
    return [
        ([removed.pop(index)], [added.pop(queue.popleft())])
        for index, sentence in list(removed.items())
        if (queue := queues.get(get_key(sentence)))
    ]


def _pop_similar(removed: _Unpaired, added: _Unpaired) -> list[SentenceGroup]:
    """Link the most similar sentences first. A word counts towards one link only."""
    old_words = {index: Counter(_get_keys(sentence)) for index, sentence in removed.items()}
    new_words = {index: Counter(_get_keys(sentence)) for index, sentence in added.items()}

    def compute_distance(pair: tuple[int, int]) -> tuple[float, tuple[int, int]]:
        first, second = old_words[pair[0]], new_words[pair[1]]
        return -(first & second).total() / (first.total() + second.total()), pair

    candidates = {*_find_candidates(removed, added)}
    candidates.update((i, j) for j, i in _find_candidates(added, removed))
    links = []
    for i, j in sorted(candidates, key=compute_distance):
        shared = old_words[i] & new_words[j]
        if shared.total() >= _MIN_SHARED_FRACTION * min(
            len(removed[i].tokens), len(added[j].tokens)
        ):
            old_words[i] -= shared
            new_words[j] -= shared
            links.append((i, j))
    return [
        ([removed.pop(i) for i in old_indexes], [added.pop(j) for j in new_indexes])
        for old_indexes, new_indexes in _find_components(links)
    ]


def _find_candidates(queries: _Unpaired, targets: _Unpaired) -> Iterator[tuple[int, int]]:
    """Yield, for each query, the targets that share most of its rarest words and bigrams."""
    postings = defaultdict[Hashable, list[int]](list)
    for index, sentence in targets.items():
        for term in _list_terms(sentence):
            postings[term].append(index)
    for index, sentence in queries.items():
        found = sorted(filter(None, map(postings.get, _list_terms(sentence))), key=len)
        votes = Counter(
            target
            for posting in found[:_QUERY_TERM_COUNT]
            for target in posting[:_MAX_POSTING_COUNT]
        )
        yield from ((index, target) for target, _ in votes.most_common(_CANDIDATE_COUNT))


def _list_terms(sentence: Sentence) -> list[Hashable]:
    keys = _get_keys(sentence)
    return list(dict.fromkeys([*keys, *itertools.pairwise(keys)]))


def _find_components(links: list[tuple[int, int]]) -> Iterator[tuple[list[int], list[int]]]:
    """Yield the old and the new indexes of each connected component."""
    neighbors = defaultdict[int, list[int]](list)  # a new index j is the node ~j
    for i, j in sorted(links):
        neighbors[i].append(~j)
        neighbors[~j].append(i)
    for start in list(neighbors):
        component, stack = [], [start]
        while stack:
            if (node := stack.pop()) in neighbors:
                component.append(node)
                stack += neighbors.pop(node)
        if component:
            yield sorted(n for n in component if n >= 0), sorted(~n for n in component if n < 0)
