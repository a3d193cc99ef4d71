"""Whether a file bears out what a model says that it found there."""

import datetime
import re
from collections import Counter

from jupyter_mindlake.index.analysis import terms_of
from jupyter_mindlake.notes.front_matter import parse_date
from jupyter_mindlake.notes.note import Note
from jupyter_mindlake.text.quantities import expand_comma_readings, find_numbers

_LEAST_SHARE_IN_THE_TEXT = 0.6
_YEAR = re.compile(r"(?<![\d=])(?:19|20)\d\d(?!\d)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class Evidence:
    def __init__(self, text: str) -> None:
        readings = expand_comma_readings(text)
        self._terms, self._figures = terms_in(readings), find_numbers(readings)

    def bears_out(self, claim: str) -> bool:
        """Most of its words must be in the text, and all of its figures."""
        has_words = share_of(terms_in(claim), self._terms) >= _LEAST_SHARE_IN_THE_TEXT
        return has_words and find_numbers(claim) <= self._figures


def terms_in(text: str) -> set[str]:
    return set(terms_of(text).split())


def share_of(terms: set[str], among: set[str]) -> float:
    return len(terms & among) / (len(terms) or 1)


def stated_date(note: Note, suggested: str) -> str:
    """As much of a model's date as the note's prose states. Code and outputs hold data."""
    if note.date:
        return str(note.date)
    if not (year := _YEAR.search(suggested)):
        return ""
    prose = "\n".join(block.text for block in note.blocks if block.kind == "prose")
    mentions = [
        prose[max(found.start() - 20, 0) : found.end() + 8].casefold()
        for found in _YEAR.finditer(prose)
        if found[0] == year[0]
    ]
    if day := parse_date(suggested):
        return max((_as_far_as_stated(day, text) for text in mentions), key=len, default="")
    return year[0] if mentions else ""


def _as_far_as_stated(day: datetime.date, mention: str) -> str:
    numbers = [int(number) for number in re.findall(r"\d+", mention)]
    if re.search(rf"\b{_MONTHS[day.month - 1]}", mention):
        return str(day) if day.day in numbers else f"{day:%Y-%m}"
    is_in_figures = Counter([day.month, day.day]) <= Counter(numbers)
    return str(day) if is_in_figures else str(day.year)
