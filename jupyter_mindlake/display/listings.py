"""Hits, answers and rows as HTML."""

import dataclasses
import html
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from jupyter_mindlake.core.events import Answer, Card
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.display.markup import Links, clipped, harmless, path_html, text
from jupyter_mindlake.index.results import Hit, Match

_MOST_FOLDED_ROWS = 300
_OPEN_IN_A_CELL = 3
_MOST_IN_A_CELL = 50
_CELL_CHARACTERS = 200
_SHORT_LABEL = 20
_CITATION = re.compile(
    r"<code.*?</code>|<a .*?</a>|<[^>]*>|\[(\d{1,6}(?:, ?\d{1,6})*)\]", re.DOTALL
)


def quiet(words: str) -> str:
    return f'<p class="mlo-quiet">{text(words)}</p>' if words else ""


def _folded(summary: str, markup: str) -> str:
    return f"<details><summary>{summary}</summary>{markup}</details>"


def _badge(words: str) -> str:
    return f'<span class="mlo-badge">{text(words)}</span>'


def hits_html(hits: Sequence[Hit], links: Links) -> str:
    def item(number: int, hit: Hit) -> str:
        best = hit.matches[0]
        badge = _badge(f"near-copy of {hit.copy_of}") if hit.copy_of else ""
        snippet = f'<div class="mlo-snippet">{_highlighted(best)}</div>'
        return f'<li data-mark="{number}">{links.link(best.place)}{badge}{snippet}</li>'

    items = "".join(item(number, hit) for number, hit in enumerate(hits))
    return f'<ol class="mlo-hits">{items}</ol>' if hits else quiet("Nothing matches.")


def answer_html(rendered: str, answer: Answer, links: Links) -> str:
    """`rendered` is the answer's text as HTML."""

    def linked(found: re.Match[str]) -> str:
        numbers = [int(number) for number in found[1].split(",")] if found[1] else []
        if not numbers or not answer.citations.keys() >= set(numbers):
            return found[0]
        return "".join(links.link(answer.citations[number], f"[{number}]") for number in numbers)

    cited = "".join(
        f"<div>[{n}] {links.link(place)}</div>" for n, place in answer.citations.items()
    )
    changes = "".join(map(card_html, answer.changes))
    return f'{_CITATION.sub(linked, rendered)}<div class="mlo-sources">{cited}</div>{changes}'


def card_html(card: Card) -> str:
    warnings = "".join(quiet(warning) for line in card.lines for warning in line.warnings)
    diff = "\n".join(line.diff for line in card.lines if line.diff)
    change = _folded("The change", f"<pre>{text(diff)}</pre>") if diff else ""
    outcome = f"<p>{text(card.summary)}{_badge(card.outcome)} {text(card.reason)}</p>"
    return outcome + warnings + change


def table_html(rows: Sequence[Mapping[str, object]], links: Links, limit: int) -> str:
    """The rows past `limit` are folded away, and those far past it only counted."""
    if not rows:
        return quiet("None.")
    first, rest = _table(rows[:limit], links), rows[limit:]
    if not rest:
        return first
    more = _table(rest[:_MOST_FOLDED_ROWS], links)
    if len(rest) > _MOST_FOLDED_ROWS:
        more += quiet(f"{len(rest) - _MOST_FOLDED_ROWS:,} more are not shown.")
    return first + _folded(f"{len(rest):,} more", more)


def _table(rows: Sequence[Mapping[str, object]], links: Links) -> str:
    names = list(rows[0]) if rows else []
    numeric = {name for name in names if any(type(row.get(name)) in (int, float) for row in rows)}

    def element(tag: str, column: str, markup: str) -> str:
        look = ' class="mlo-number"' if column in numeric else ""
        return f"<{tag}{look}>{markup}</{tag}>"

    head = "".join(element("th", name, text(name.replace("_", " "))) for name in names)
    lines = ("".join(element("td", n, _cell(row.get(n), links)) for n in names) for row in rows)
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _cell(value: object, links: Links) -> str:
    match value:
        case Place():
            return links.link(dataclasses.replace(value, state=None))
        case PurePath():
            return f'<span title="{text(value)}">{path_html(value.as_posix())}</span>'
        case list() | tuple():
            return _several(value, links)
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return number_text(value)
    words = clipped(str(value), _CELL_CHARACTERS)
    # A day or a short label must not be broken up to make room for a long path.
    if len(words) <= _SHORT_LABEL:
        return f'<span class="mlo-whole">{html.escape(words)}</span>'
    return html.escape(words)


def _several(values: Sequence[object], links: Links) -> str:
    between = "<br>" if any(isinstance(each, Place) for each in values) else ", "
    shown = [_cell(each, links) for each in values[:_MOST_IN_A_CELL]]
    if len(values) <= _OPEN_IN_A_CELL + 1:
        return between.join(shown)
    if len(values) > len(shown):
        shown.append("…")
    first, rest = between.join(shown[:_OPEN_IN_A_CELL]), between.join(shown[_OPEN_IN_A_CELL:])
    return first + _folded(f"{len(values) - _OPEN_IN_A_CELL:,} more", rest)


def number_text(value: float) -> str:
    is_whole = isinstance(value, int) or 1e4 <= abs(value) < 1e12
    return f"{value:,.0f}" if is_whole else f"{value:.4g}"


def _highlighted(match: Match) -> str:
    words, snippet = sorted(match.highlights, key=len, reverse=True), harmless(match.snippet)
    pieces = re.split(f"({'|'.join(map(re.escape, words))})", snippet) if words else [snippet]
    return "".join(
        f"<b>{html.escape(p)}</b>" if i % 2 else html.escape(p) for i, p in enumerate(pieces)
    )
