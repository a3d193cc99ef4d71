"""Telling which page a statement belongs on, from the names in it."""

import calendar
import re
from collections.abc import Iterable

from jupyter_mindlake.index.analysis import STOP_WORDS, terms_of
from jupyter_mindlake.memory.pages import title_of

DATE_WORDS = {*calendar.month_name, *calendar.month_abbr, *calendar.day_name}

_WORD = re.compile(r"[^\W\d_][\w-]*|\S")


def names_in(statement: str) -> list[str]:
    """Runs of capitalised words."""
    words = (
        word
        if word.istitle() and word not in DATE_WORDS and word.lower() not in STOP_WORDS
        else "|"
        for word in _WORD.findall(statement)
    )
    return [name.strip() for name in " ".join(words).split("|") if name.strip()]


def page_named_in(statement: str, paths: Iterable[str]) -> str | None:
    """The page whose title comes first in it, and of those the longest."""
    terms = f" {terms_of(statement)} "
    found = ((terms.find(f" {terms_of(title_of(p))} "), -len(title_of(p)), p) for p in paths)
    return min((each for each in found if each[0] >= 0), default=(None,))[-1]
