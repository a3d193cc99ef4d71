"""The days that a question is about, such as "on Tuesday" or "last week"."""

import contextlib
import datetime
import re

from dateutil import parser as date_parser

Days = tuple[datetime.date, datetime.date]
"""The first and the last."""

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_WEEKDAY = f"(?:{'|'.join(_WEEKDAYS)})"
_NAMED = re.compile(
    rf"(?<![\w:/-])(?:(?:{_WEEKDAY},? )?"
    rf"(?P<date>\d{{4}}-\d\d-\d\d|(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY})(?:,? \d{{4}})?)"
    rf"|(?P<last>last )?(?P<weekday>{_WEEKDAY})(?P<week_before> (?:of )?last week)?"
    r"|(?P<which>this|last) (?P<period>week|month)"
    r"|(?P<ago>\d{1,3}) days ago|(?:last|past) (?P<span>\d{1,3}) days"
    r"|(?P<today>today|this (?:morning|afternoon|evening))|yesterday|last night)(?![\w-])",
    re.IGNORECASE,
)


def days_named(text: str, today: datetime.date) -> tuple[Days | None, str]:
    """From the first day that is named to the last, and the text without them."""
    days = [day for found in _NAMED.finditer(text) for day in _days(found, today)]
    if days and re.search(r"\bsince\b", text, re.IGNORECASE):
        days.append(today)
    return ((min(days), max(days)), _NAMED.sub(" ", text)) if days else (None, text)


def start_of(day: datetime.date) -> float:
    """Midnight here, as a timestamp. Far dates are brought within what the system can convert."""
    day = min(max(day, datetime.date(1971, 1, 1)), datetime.date(2999, 1, 1))
    return datetime.datetime.combine(day, datetime.time()).timestamp()


def _days(found: re.Match[str], today: datetime.date) -> list[datetime.date]:
    def back(days: int) -> datetime.date:
        return today - datetime.timedelta(days)

    if found["date"]:
        return _date(found["date"], today)
    if found["weekday"]:
        ago = today.weekday() - _WEEKDAYS.index(found["weekday"].casefold())
        if found["week_before"] or (found["last"] and ago == 0):
            return [back(ago + 7)]
        return [back(ago % 7)]
    if found["period"]:
        is_week, end = found["period"].casefold() == "week", today
        if found["which"].casefold() == "last":
            end = back(today.isoweekday() if is_week else today.day)
        return [end - datetime.timedelta(end.weekday() if is_week else end.day - 1), end]
    if found["span"]:
        return [back(int(found["span"])), today]
    if found["ago"]:
        return [back(int(found["ago"]))]
    return [today if found["today"] else back(1)]


def _date(written: str, today: datetime.date) -> list[datetime.date]:
    """Without a year, it is the latest such day that has come."""
    days = []
    for year in (today.year - 1, today.year):
        with contextlib.suppress(ValueError, OverflowError):
            days.append(date_parser.parse(written, default=datetime.datetime(year, 1, 1)).date())
    return [day for day in days if day <= today][-1:] or days[:1]
