"""Turning search hits into passages that are likely to hold the answer.

A result is seldom described in the cell that printed it, but in the Markdown just above. So the
two are scored, and shown, together.
"""

import math
from collections import Counter
from collections.abc import Iterator

from jupyter_mindlake.assistant.excerpts import cell_place, cell_text
from jupyter_mindlake.core.masking import cut
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.index.analysis import terms_of
from jupyter_mindlake.index.query import parse_query
from jupyter_mindlake.index.results import NO_FILTERS, Hit
from jupyter_mindlake.notes.note import Cell, Note
from jupyter_mindlake.notes.text import elided, shortened, without_data_uris

_LEAD_IN_CHARACTERS = 200
_SCORED_CHARACTERS = 5000
_OUTPUT_BONUS = 1.3
_INDEX_BONUS = 1.2
_WEIGHT_OF_A_WORD_IN_THE_NAME = 0.5
_LEAST_SHARE_OF_THE_BEST = 0.6


def evidence(note: Note, hit: Hit, query: str, size: int) -> Iterator[tuple[Place, str]]:
    """The note's passages of up to about `size` characters, best first."""
    focus = {m.place.cell: m.highlights[0] if m.highlights else "" for m in hit.matches}
    if note.text:
        yield from _around_matches(note, hit, size)
    elif not note.cells:
        yield from ((m.place, shortened(m.excerpt, size, m.snippet[1:20])) for m in hit.matches)
    for cell in _best_cells(note, hit, query):
        text = cell_text(cell, size, focus.get(cell.index, ""))
        if focus.get(cell.index, "") not in text and any(
            p.cell == cell.index for p in note.pictures
        ):
            text += "".join(
                f"\nIn a picture: {m.snippet}" for m in hit.matches if m.place.cell == cell.index
            )
        yield cell_place(note, cell), f"{_lead_in(note, cell)}\n{text}".strip()


def _around_matches(note: Note, hit: Hit, size: int) -> Iterator[tuple[Place, str]]:
    """The note's own lines, as the index keeps a code block apart from the prose about it."""
    text, shown = without_data_uris(note.text), list[range]()
    lines = text.split("\n")
    for match in hit.matches:
        at = sum(len(line) + 1 for line in lines[: (match.place.line or 1) - 1])
        if match.highlights:
            at = max(text.find(match.highlights[0], at), at)
        if not any(at in window for window in shown):
            start = max(min(at - size // 4, len(text) - size), 0)
            if start and (line_break := text.find("\n", start, at)) >= 0:
                start = line_break + 1
            shown.append(range(start, start + size))
            passage = cut(text, start, start + size).strip()
            yield match.place, elided(passage, after=start + size < len(text))


def _best_cells(note: Note, hit: Hit, query: str) -> list[Cell]:
    """Scored afresh, as the note may have unsaved changes that the index has not seen."""
    parsed = parse_query(query, NO_FILTERS)
    indexed = {match.place.cell_opening for match in hit.matches}
    cells = [cell for cell in note.cells if cell.source or cell.outputs]
    if parsed.phrases or parsed.filters.kind or not parsed.terms:
        return [cell for cell in cells if cell.opening in indexed]
    texts = (f"{_lead_in(note, c)} {cell_text(c, _SCORED_CHARACTERS)}" for c in cells)
    found = [set(parsed.terms).intersection(terms_of(text).split()) for text in texts]
    spread = Counter(term for terms in found for term in terms)
    name = terms_of(f"{note.path} {hit.title}").split()

    def score(cell: Cell, terms: set[str]) -> float:
        weights = (
            math.log(1 + len(cells) / spread[t])
            * (_WEIGHT_OF_A_WORD_IN_THE_NAME if t in name else 1)
            for t in terms
        )
        total = sum(weights)
        if cell.opening in indexed:  # it may match by meaning alone
            total = (total + 1) * _INDEX_BONUS
        return total * _OUTPUT_BONUS if cell.outputs else total

    scores = {cell.index: score(cell, terms) for cell, terms in zip(cells, found, strict=True)}
    least = max(scores.values(), default=0) * _LEAST_SHARE_OF_THE_BEST
    return sorted((c for c in cells if scores[c.index] > least), key=lambda c: -scores[c.index])


def _lead_in(note: Note, cell: Cell) -> str:
    above = note.cells[cell.index - 1] if cell.index and cell.type == "code" else None
    return (
        shortened(above.source, _LEAD_IN_CHARACTERS) if above and above.type == "markdown" else ""
    )
