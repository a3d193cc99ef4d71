"""What was typed in the search box. No input is a syntax error."""

import calendar
import contextlib
import dataclasses
import datetime
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.index import analysis
from jupyter_mindlake.index.results import Filters
from jupyter_mindlake.notes.note import Kind

MAX_CHARACTERS = 2000
"""The rest of a longer query is left out."""

_MAX_PHRASES = 8
_SHORT_QUERY_WORDS = 5
_FILTER = re.compile(
    r'(?<!\S)(tag|person|folder|after|before|kind):(?:"([^"]+)"|(\S+))|"[^"]*"', re.IGNORECASE
)
_PHRASE = re.compile(r'(?<![^\s(])"([^"]*\w[^"]*)"(?!\w)')
_PREFIX = re.compile(r"(?<!\S)(\w\w+|\d+\.\d*)\*(?!\S)")
_LAST_WORD = re.compile(r"(\w{3,}|\d+\.\d*)$")
_PERIOD = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?")


@dataclass(frozen=True)
class Query:
    text: str
    filters: Filters
    phrases: tuple[str, ...] = ()
    prefixes: tuple[str, ...] = ()

    @cached_property
    def words(self) -> list[str]:
        return analysis.words_of(self.text)

    @cached_property
    def keywords(self) -> list[str]:
        return [w for w in self.words if w.casefold() not in analysis.STOP_WORDS] or self.words

    @cached_property
    def parts(self) -> list[str]:
        """The terms that a passage needs to have all of the query."""
        return list(dict.fromkeys(part for w in self.keywords for part in analysis.parts_of(w)))

    @cached_property
    def terms(self) -> list[str]:
        terms = analysis.terms_of(" ".join(self.keywords)).split()
        if 1 < len(self.words) <= _SHORT_QUERY_WORDS:
            terms.append(analysis.whole_of(*self.words))  # an identifier typed with spaces
        return list(dict.fromkeys(terms))

    @property
    def is_word_list(self) -> bool:
        """Whether this reads as a few words that should all be there, rather than a sentence."""
        return len(self.parts) > 1 and (self.keywords == self.words or len(self.words) <= 3)


def parse_query(typed: str, filters: Filters, *, unfinished: bool = False) -> Query:
    """With `unfinished`, the last word may still be being typed, and also matches as a prefix."""

    def take_filter(found: re.Match[str]) -> str:
        nonlocal filters
        narrowed = found[1] and _narrow(filters, found[1].lower(), found[2] or found[3])
        filters = narrowed or filters
        return " " if narrowed else found[0]

    typed = typed[:MAX_CHARACTERS].encode(errors="replace").decode()
    text = _FILTER.sub(take_filter, re.sub("[“”„]", '"', typed))
    prefixes = _PREFIX.findall(text) + (_LAST_WORD.findall(text) if unfinished else [])
    phrases = _PHRASE.findall(text)
    return Query(
        text.strip(), filters, tuple(phrases[:_MAX_PHRASES]), tuple(prefixes[:_MAX_PHRASES])
    )


def period(written: str) -> tuple[datetime.date, datetime.date]:
    """The first and last day of a year, a month or a day."""
    with contextlib.suppress(ValueError):
        if found := _PERIOD.fullmatch(written):
            year, month, day = (int(number) if number else None for number in found.groups())
            assert year is not None
            first = datetime.date(year, 1 if month is None else month, 1 if day is None else day)
            last_day = day or calendar.monthrange(year, month or 12)[1]
            return first, datetime.date(year, month or 12, last_day)
    raise RequestError(f"{written!r} is not a date. Write it as YYYY, YYYY-MM or YYYY-MM-DD.")


def _narrow(filters: Filters, name: str, value: str) -> Filters | None:
    """None if this is no filter after all, and is to be searched for as it stands."""
    if name in ("tag", "person", "folder"):
        longer: dict[str, Any] = {name: (*getattr(filters, name), value)}
        return dataclasses.replace(filters, **longer)
    if name == "kind":
        kinds: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
        kind = kinds.get(value.lower())
        return dataclasses.replace(filters, kind=kind) if kind else None
    try:
        period(value)
    except RequestError:
        return None
    if name == "after":
        return dataclasses.replace(filters, after=value)
    return dataclasses.replace(filters, before=value)
