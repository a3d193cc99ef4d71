"""The named numbers in a notebook's outputs. A doubtful one is left out."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from jupyter_mindlake.insights.facts import Metric
from jupyter_mindlake.insights.metric_names import SPELLINGS, name_of, plausible
from jupyter_mindlake.insights.places import place_in, quoted
from jupyter_mindlake.insights.splits import SPLITS, split_after, split_headed_by, split_in
from jupyter_mindlake.notes.note import Cell, Note

_LONGEST_LINE = 400
_MOST_WORDS_BEFORE = 6
_MOST_REPEATS = 8
_MOST_ROWS = 30
_DECIMAL = r"-?(?:\d+\.\d+|\.\d+|\d+(?=e-|[ ]?%))(?:e[-+]?\d+)?"
_NAME = rf"(?<![a-z\d])(?P<name>{SPELLINGS})(?:[ _-]score)?(?P<at>@\d+)?(?![a-z\d])"
_NAMED = re.compile(_NAME)
_READING = re.compile(
    rf"{_NAME}(?P<after>_(?:train|val|valid|test)|[ ]\([\w -]{{1,30}}\)"
    r"|(?:[ ](?:on|for|of|with)(?:[ ][\w-]+){1,4}|[ ](?:train|validation|test))(?=[ ]?[:=]|[ ]is))?"
    r"""["'*]{0,2}(?P<sign>[ ]*[:=][ *]*|[ ]is:?[ ]|[ ]+)"""
    r"(?:(?:np\.float\d\d|tensor|\d+/\d+[ ])\()?"
    rf"(?P<number>\d{{1,3}}(?:,\d{{3}})+\.\d+|{_DECIMAL}|nan)(?P<percent>[ ]?%)?"
    r"(?![\w/%]|[.,-]\d|[ ]+-?\d+\.\d+(?:[ ]|$)|[ ](?:ci|confidence)\b)"
)
_CLAUSE_END = re.compile(r"[,;|:{]|[ ]-[ ]|\d\.\d+%?[ ]|\t|(?<=\w{4})[.!]+[ ]")
_WORD = re.compile(r"[^\W\d_]+")
_A_STEP = re.compile(r"\b(?:epochs?|ep|step|iter\w*|batch|round)\b|_step|\d+/\d+ |^\[\d+")
_PROGRESS_BAR = re.compile(r"[ ]\[[=>.]{5,}\]|[ ]━{5,}")
_STEP_NUMBER = re.compile(r".*(?<!\w)\d+\b\W*")
_ABOUT_A_METRIC = re.compile(
    r"(?<![a-z])(?:min|max|target|threshold|stop|neg|rank|packet|delta|diff|difference|gap|change"
    r"|gain|drop|improvement|increase|decrease|std|stdev|sd|deviation|variance|p[ _-]value"
    r"|top[ _-]?(?:k|[2-9]|\d\d+))(?![a-z])|(?:@|\bat)[ ]?[\d.]+%[ ]"
)
"""With one of these, the number is a setting, a spread, a change or another measure."""
_SHOWN = re.compile(r"(?:print\()?(?:\w+\.)*(\w+)(?:\((?:[^()]|\([^()]*\))*\))?\)?\s*(?:#.*)?")
_LONE_NUMBER = re.compile(rf"(?:np\.float\d\d\()?({_DECIMAL})\)?")
_STATISTICS = {"count", "std", "25%", "support"}


class _Reading(NamedTuple):
    label: str
    """The words that name it, such as `best val acc`."""
    name: str
    value: float
    line: str
    is_step: bool = False


def metrics_of(note: Note) -> Iterator[Metric]:
    for cell in note.cells:
        series: dict[str, list[_Reading]] = {}
        for reading in _readings(cell):
            series.setdefault(reading.label, []).append(reading)
        for label, readings in series.items():
            place, split = place_in(note, cell.index), split_in(label)
            for last, steps in _results(readings):
                if math.isfinite(last.value):  # a run that ended in NaN has no result
                    printed = quoted(_PROGRESS_BAR.sub("", last.line))
                    yield Metric(place, last.name, split, last.value, quoted(label), printed, steps)


def _results(readings: list[_Reading]) -> Iterator[tuple[_Reading, int]]:
    """Of a training log only the last step counts, and it comes with the number of steps."""
    is_log = len(readings) > _MOST_REPEATS
    if steps := [each for each in readings if is_log or each.is_step]:
        yield steps[-1], len(steps)
    yield from ((each, 1) for each in readings if not (is_log or each.is_step))


def _readings(cell: Cell) -> Iterator[_Reading]:
    for output in cell.outputs:
        if output.kind != "output":
            continue
        if lone := _LONE_NUMBER.fullmatch(output.text):
            yield from _named_by_the_code(cell.source, lone[1])
            continue
        lines, heading = output.text.split("\n"), ""
        for number, line in enumerate(lines):
            if len(line) <= _LONGEST_LINE and _NAMED.search(lower := line.lower()):
                yield from _in_line(line, heading)
                if line.startswith(" "):
                    yield from _in_table(lower, lines[number + 1 : number + 2 + _MOST_ROWS])
            else:
                heading = split_headed_by(line, heading)


def _in_line(line: str, heading: str) -> Iterator[_Reading]:
    """`heading` is the split that the line stands under, if any."""
    lower = line.lower()
    is_step = bool(_A_STEP.search(lower))
    for found in _READING.finditer(lower):
        before = lower[: found.start()]
        clause = _CLAUSE_END.split(before)[-1]
        if len(_WORD.findall(clause)) > _MOST_WORDS_BEFORE:
            continue
        label = clause + lower[found.start() : found.start("sign")]
        label = (_STEP_NUMBER.sub("", label) if is_step else label).strip(" \"'*-[]")
        if SPLITS.keys().isdisjoint(_WORD.findall(label)):
            label = f"{split_after(before) or heading} {label}".strip()
        value = float(found["number"].replace(",", ""))
        reading = _Reading(label, _name(found), value, line, is_step)
        yield from _checked(reading, is_percentage=bool(found["percent"]))


def _in_table(header: str, rows: list[str]) -> Iterator[_Reading]:
    """A data frame with a row for each model. pandas aligns a value with the end of its title."""
    labels = [row.split("  ")[0].strip() for row in rows]
    if len(rows) > _MOST_ROWS or not _STATISTICS.isdisjoint([*labels, *header.split()]):
        return
    for column in re.finditer(r"\S+(?:[ ]\S+)*", header):
        found = _NAMED.search(column[0])
        if not found or found.end() < len(column[0]):
            continue
        for row in rows:
            number = row[: column.end()].rpartition(" ")[2]
            aligned = row[column.end() : column.end() + 1] in ("", " ") and len(row) >= column.end()
            model = " ".join(word for word in row.split() if _WORD.search(word))
            if aligned and re.fullmatch(_DECIMAL, number) and model:
                line = f"{model}: {column[0]} {number}"
                yield from _checked(_Reading(line.lower(), _name(found), float(number), line))


def _named_by_the_code(source: str, number: str) -> Iterator[_Reading]:
    """A cell that ends in `accuracy_score(y, guess)`, or in `test_rmse`, names its own output."""
    last = source.rstrip().rpartition("\n")[2]
    shown = _SHOWN.fullmatch(last) if len(last) <= _LONGEST_LINE else None
    if shown and "squared=" not in last and source.count("print(") == last.count("print("):
        label = shown[1].lower()
        found = _NAMED.search(label)
        if found and label[found.end() :].strip("_") in ("", *SPLITS):
            yield from _checked(_Reading(label, _name(found), float(number), f"{last} → {number}"))


def _name(found: re.Match[str]) -> str:
    return name_of(found["name"]) + (found["at"] or "")


def _checked(reading: _Reading, *, is_percentage: bool = False) -> Iterator[_Reading]:
    value = plausible(reading.name.partition("@")[0], reading.value, is_percentage=is_percentage)
    if value is not None and not _ABOUT_A_METRIC.search(reading.label):
        yield reading._replace(value=float(f"{value:.12g}"))
