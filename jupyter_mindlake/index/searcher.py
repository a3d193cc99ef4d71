"""One search: gather candidates from LanceDB and the vectors, rank them, and dress them as hits."""

import dataclasses
import re
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from jupyter_mindlake.core.errors import UnreadableNoteError
from jupyter_mindlake.index import analysis
from jupyter_mindlake.index.catalog import Catalog
from jupyter_mindlake.index.embedder import Embedder, quantize
from jupyter_mindlake.index.families import are_near_copies
from jupyter_mindlake.index.query import Query
from jupyter_mindlake.index.ranking import (
    Candidate,
    KeywordMatches,
    Likeness,
    best_positions,
    rank,
)
from jupyter_mindlake.index.records import Record, Row, note_id_of, passage_id
from jupyter_mindlake.index.results import NO_FILTERS, Filters, Hit
from jupyter_mindlake.index.snippets import matches_in
from jupyter_mindlake.index.table import PassageTable, among
from jupyter_mindlake.notes.front_matter import split_front_matter

_PASSAGE_COLUMNS = ["id", "kind", "terms", "text", "pieces"]
_LEAST_CANDIDATES = 50
_PHRASE_CANDIDATES = 20_000
_PREFIX_SAMPLE = 500
_MAX_EXPANSIONS = 30

_threads = ThreadPoolExecutor(3)


class Searcher:
    def __init__(self, table: PassageTable, catalog: Catalog, embedder: Embedder | None) -> None:
        self._table = table
        self._catalog = catalog
        self._embedder = embedder
        self._fetched: dict[int, Row] = {}

    def search(self, query: Query, limit: int) -> list[Hit]:
        allowed = self._catalog.passing(query.filters)
        with_phrases: dict[int, list[int]] = {}
        for phrase in query.phrases:
            if allowed != set():
                with_phrases = self._find_phrase(phrase, _where(allowed, query))
                allowed = set(with_phrases)
        if not self._catalog.notes or allowed == set():
            return []
        where = _where(allowed, query)
        expansions = [term for prefix in query.prefixes for term in self._expand(prefix, where)]
        terms = list(dict.fromkeys(query.terms + expansions))
        if not terms:
            return self._dress(self._newest(query, allowed, limit), [])

        pending = self._start_keyword_search(query, terms, allowed, limit)
        likeness = None
        if self._embedder and (layout := self._catalog.layout):
            vector, fluency = self._embedder.embed(query.text), self._embedder.fluency(query.text)
            likeness = Likeness(layout, vector, fluency)
        keywords = KeywordMatches(*(future.result() if future else [] for future in pending))
        self._fetched.update((row["id"], row) for row in keywords.passages)
        candidates = rank(self._catalog, query, keywords, likeness, allowed, limit)
        for candidate in candidates:
            candidate.passages = with_phrases.get(candidate.record.id) or candidate.passages
        self._find_passages([c for c in candidates if not c.passages], terms)
        return self._dress(candidates, terms)

    def related(self, path: str, filters: Filters, limit: int) -> list[Hit]:
        """The notes closest to this one: by meaning if it has vectors, else by its own words."""
        record = self._catalog.by_path.get(path)
        if not (record and record.is_searchable):
            raise UnreadableNoteError(path, "it is not in the index")
        layout = self._catalog.layout
        rows = layout.store.of_note(record).rows if layout else None
        if not layout or rows is None or not rows.any():
            hits = self.search(Query(self._commonest_words(record), filters), limit + 1)
            hits = [hit for hit in hits if hit.path != record.path][:limit]
            return [
                dataclasses.replace(h, copy_of=None) if h.copy_of == record.path else h
                for h in hits
            ]
        likeness = Likeness(layout, quantize(layout.store.sum_of(rows)))
        allowed = self._catalog.passing(filters)
        others = [
            n is not record and (allowed is None or n.id in allowed) for n in self._catalog.notes
        ]
        candidates = []
        for position in best_positions(likeness.whole, np.array(others), limit):
            note = self._catalog.notes[position]
            passage = likeness.best_passage(note, position)
            candidates.append(Candidate(note, float(likeness.whole[position]), [passage]))
        return self._dress(candidates, [])

    def _start_keyword_search(
        self, query: Query, terms: list[str], allowed: set[int] | None, limit: int
    ) -> tuple[Future[list[Row]] | None, ...]:
        depth = max(_LEAST_CANDIDATES, 2 * limit)
        notes: dict[str, Any] = {"columns": ["note"], "limit": depth, "where": _where(allowed)}
        return (
            _threads.submit(
                self._table.match,
                "terms",
                terms,
                columns=_PASSAGE_COLUMNS,
                limit=2 * depth,
                where=_where(allowed, query),
            ),
            _threads.submit(self._table.match, "note_terms", terms, **notes),
            _threads.submit(self._table.match, "note_terms", query.parts, require_all=True, **notes)
            if query.is_word_list
            else None,
        )

    def _find_phrase(self, phrase: str, where: str) -> dict[int, list[int]]:
        """The passages that hold these words in this order, by note."""
        words = analysis.words_of(phrase)
        terms = [part for word in words for part in analysis.parts_of(word)]
        if not terms:
            return {}
        spelled = r"[\W_]*".join(map(re.escape, analysis.words_of(analysis.fold(phrase))))
        edge = "" if analysis.UNSPACED_RUN.search(phrase) else r"(?:\b|_)"
        pattern = re.compile(edge + spelled + edge)
        rows = self._table.match(
            "terms",
            terms,
            columns=["id", "text"],
            limit=_PHRASE_CANDIDATES,
            where=where,
            require_all=True,
        )
        found: dict[int, list[int]] = {}
        for row in rows:
            if pattern.search(analysis.fold(row["text"])):
                found.setdefault(note_id_of(row["id"]), []).append(row["id"])
        return found

    def _expand(self, prefix: str, where: str) -> list[str]:
        """The terms of the words that begin with a prefix."""
        folded = analysis.fold(prefix)
        # Terms are stems, so a long prefix is found only in the text. It holds no quote.
        holds = f"(terms LIKE '% {folded}%' OR text ILIKE '%{prefix}%')"
        rows = self._table.select(
            ["terms", "text"], f"{holds} AND {where}" if where else holds, _PREFIX_SAMPLE
        )
        terms = Counter(t for row in rows for t in row["terms"].split() if t.startswith(folded))
        longer = re.compile(rf"\b{re.escape(prefix)}[^\W_]*", re.IGNORECASE)
        terms.update(analysis.whole_of(w) for row in rows for w in longer.findall(row["text"]))
        return [term for term, _ in terms.most_common(_MAX_EXPANSIONS)]

    def _newest(self, query: Query, allowed: set[int] | None, limit: int) -> list[Candidate]:
        """With filters and no words, a search lists the notes that pass."""
        if query.filters == NO_FILTERS:
            return []
        first_of_kind: dict[int, list[int]] = {}
        if query.filters.kind:
            for row in self._table.select(["id"], _where(allowed, query)):
                first_of_kind.setdefault(note_id_of(row["id"]), [row["id"]])
            allowed = set(first_of_kind)
        notes = [note for note in self._catalog.notes if allowed is None or note.id in allowed]
        notes.sort(key=lambda note: (note.date, note.stamp), reverse=True)
        return [Candidate(note, 0, first_of_kind.get(note.id, [])) for note in notes[:limit]]

    def _find_passages(self, candidates: list[Candidate], terms: list[str]) -> None:
        """For notes that matched as a whole, when no passage of theirs was among the best."""
        if by_id := {candidate.record.id: candidate for candidate in candidates}:
            where, limit = among("note", by_id), 50 * len(by_id)
            for row in self._table.match("terms", terms, columns=["id"], limit=limit, where=where):
                by_id[note_id_of(row["id"])].passages.append(row["id"])

    def _commonest_words(self, record: Record) -> str:
        rows = self._table.select(["text"], f"note = {record.id} AND kind IS NOT NULL", 50)
        text = "\n".join(split_front_matter(row["text"])[1] for row in rows)
        words = Counter(
            word
            for word in analysis.words_of(text.lower().replace(".ipynb", ""))
            if len(word) > 3 and word.isalpha() and word not in analysis.STOP_WORDS
        )
        return " and ".join([record.title, *record.tags, *dict(words.most_common(20))])

    def _dress(self, candidates: list[Candidate], terms: list[str]) -> list[Hit]:
        shown = [c.passages[:4] or [passage_id(c.record.id, 0)] for c in candidates]
        if missing := {passage for ids in shown for passage in ids} - self._fetched.keys():
            rows = self._table.select(_PASSAGE_COLUMNS, among("id", missing))
            self._fetched.update((row["id"], row) for row in rows)
        hits, originals = [], list[Record]()
        for candidate, ids in zip(candidates, shown, strict=True):
            record = candidate.record
            matches = matches_in(record.path, [self._fetched[passage] for passage in ids], terms)
            copy_of = next((o.path for o in originals if _same_family(o, record)), None)
            if copy_of is None:
                originals.append(record)
            best, score = matches[0], round(candidate.score, 4)
            place = (record.path, best.place.cell, best.place.line)
            hits.append(Hit(*place, best.snippet, score, record.title, matches, copy_of))
        return hits


def _same_family(one: Record, other: Record) -> bool:
    if other.path in one.partners or one.path in other.partners:
        return True
    return are_near_copies(one.path, one.sketch, other.path, other.sketch)


def _where(allowed: set[int] | None, query: Query | None = None) -> str:
    clauses = [among("note", allowed)] if allowed is not None else []
    if query and query.filters.kind:
        clauses.append(f"kind = '{query.filters.kind}'")
    return " AND ".join(clauses)
