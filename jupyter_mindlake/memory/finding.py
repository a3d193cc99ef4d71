"""From what was asked to the captures that answer it."""

import datetime
import re
import sqlite3

from jupyter_mindlake.index.analysis import STOP_WORDS, terms_of, words_of
from jupyter_mindlake.index.query import Query, period
from jupyter_mindlake.index.results import Filters
from jupyter_mindlake.memory import recall
from jupyter_mindlake.memory.days import Days, days_named, start_of
from jupyter_mindlake.memory.recall import Capture, Wanted
from jupyter_mindlake.notes.boundary import is_within

RERUN = re.compile(
    r"\bre-?(?:ran|run(?:ning)?)\b|\bran\b[^.?!]{0,40}\bagain\b|\boverwr[io]t\w+"
    r"|\b(?:previous|earlier|old) (?:output|result|run|score|value)s?\b",
    re.IGNORECASE,
)

_MOST_TERMS = 8
_ASKING_WORDS = STOP_WORDS | frozenset(
    """after again all anything before between cell change changed changes doing done earlier edit
    edited everything get got happen happened last list re ran rerun reran run show since summarise
    summarize tell up work worked working""".split()  # noqa: SIM905
)
"""They say that the past is wanted, and not which part of it."""


def find(db: sqlite3.Connection, query: Query, limit: int) -> list[Capture]:
    days, text = days_named(query.text, datetime.date.today())
    span, notes = _span(query.filters, days), _notes(db, query.filters)
    terms = _terms(text)
    if RERUN.search(text):
        reruns = Wanted(*span, notes, reruns_only=True)
        if found := recall.matching(db, terms, reruns, limit) or recall.latest(db, reruns, limit):
            return found
    if terms:
        return recall.matching(db, terms, Wanted(*span, notes), limit)
    listing = recall.overview if days or query.filters.after else recall.latest
    return listing(db, Wanted(*span, notes), limit)


def asks_for_an_overview(question: str) -> bool:
    """Whether it names days and nothing else, as "What did I do on Tuesday?" does."""
    days, text = days_named(question, datetime.date.today())
    return bool(days) and not (_terms(text) or RERUN.search(text))


def _terms(text: str) -> list[str]:
    words = [word for word in words_of(text) if word.casefold() not in _ASKING_WORDS]
    return list(dict.fromkeys(terms_of(" ".join(words)).split()))[:_MOST_TERMS]


def _span(filters: Filters, days: Days | None) -> tuple[float, float]:
    first, last = days or (datetime.date.min, datetime.date.max)
    first = period(filters.after)[0] if filters.after else first
    last = period(filters.before)[1] if filters.before else last
    return start_of(first), start_of(min(last, datetime.date.today()) + datetime.timedelta(1))


def _notes(db: sqlite3.Connection, filters: Filters) -> list[int] | None:
    """The ids of those that pass, or None for all."""
    folders = [path for folder in filters.folder if (path := folder.strip("/"))]
    if not (folders or filters.among):
        return None
    return [
        number
        for number, path in db.execute("SELECT id, path FROM notes WHERE NOT gone")
        if all(is_within(path, folder) for folder in folders)
        and (not filters.among or path in filters.among)
    ]
