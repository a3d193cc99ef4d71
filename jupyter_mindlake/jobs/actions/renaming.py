"""New names for many files, from the fields of the vault table."""

import datetime
import posixpath
import string
import unicodedata
from collections import Counter
from pathlib import PurePosixPath

from jupyter_mindlake.changes.naming import is_safe_name, safe_name
from jupyter_mindlake.changes.proposal import Arrangement, Proposal
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.jobs.actions.facts import TableRow
from jupyter_mindlake.jobs.results import ActionResult
from jupyter_mindlake.notes.reader import Reader

TOKENS = ("name", "ext", "summary", "comment", "kind", "topic", "date", "language", "modified")

_LONGEST_NAME_BYTES = 255


class _UnfitError(Exception):
    """The pattern gives no name for this file."""


def preview_renames(
    reader: Reader, table: list[TableRow], paths: list[str], pattern: str
) -> list[ActionResult]:
    parts, rows = _parse(pattern), {row.path: row for row in table}
    targets, problems = {}, {}
    for path in paths:
        try:
            if path not in rows:
                raise _UnfitError("It is no longer in the vault table.")
            targets[path] = _target(rows[path], parts)
        except _UnfitError as error:
            problems[path] = str(error)
    claims = Counter(map(_folded, targets.values()))
    taken = {_folded(entry.path) for entry in reader.walk()}

    def result(path: str) -> ActionResult:
        if path in problems:
            return ActionResult(path, problem=problems[path])
        target = targets[path]
        if target == path:
            return ActionResult(path, "It keeps its name.")
        if (rivals := claims[_folded(target)]) > 1:
            return ActionResult(path, problem=f"{rivals} files would be called {target}.")
        if _folded(target) in taken and _folded(target) != _folded(path):
            return ActionResult(path, problem=f"{target} already exists.")
        if files := [str(up) for up in PurePosixPath(target).parents if str(up) in rows]:
            return ActionResult(path, problem=f"{files[0]} is a file, not a folder.")
        label = posixpath.relpath(f"/{target}", f"/{posixpath.dirname(path)}")
        return ActionResult(path, proposals=[Proposal(path, label, Arrangement("move", target))])

    return [result(path) for path in dict.fromkeys(paths)]


def _parse(pattern: str) -> list[tuple[str, str | None, str]]:
    try:
        parts = [
            (text, token, spec or "") for text, token, spec, _ in string.Formatter().parse(pattern)
        ]
    except ValueError as error:
        raise RequestError(f"The pattern cannot be read: {error}.") from error
    for _, token, spec in parts:
        if token is not None and token not in TOKENS:
            raise RequestError(f"There is no token {{{token}}}. Use: {', '.join(TOKENS)}.")
        if spec and token not in ("date", "modified"):
            raise RequestError(f"Only a date takes a format, and {{{token}}} is none.")
    return parts


def _target(row: TableRow, parts: list[tuple[str, str | None, str]]) -> str:
    folder, old = posixpath.split(row.path)
    new = "".join(text + (_value(row, token, spec) if token else "") for text, token, spec in parts)
    if not all(is_safe_name(n) and len(n.encode()) <= _LONGEST_NAME_BYTES for n in new.split("/")):
        raise _UnfitError(f"“{new}” is not a name that every computer allows.")
    if not new.lower().endswith(posixpath.splitext(old)[1].lower()):
        raise _UnfitError("It must keep its file type. End the pattern with {ext}.")
    return posixpath.join(folder, new)


def _value(row: TableRow, token: str, spec: str) -> str:
    stem, extension = posixpath.splitext(posixpath.basename(row.path))
    if token in ("name", "ext"):
        return stem if token == "name" else extension
    if token == "modified":
        return format(datetime.datetime.fromtimestamp(max(row.modified, 0)), spec or "%Y-%m-%d")
    value = safe_name(getattr(row, token))
    if not value:
        raise _UnfitError(f"It has no {token}.")
    return _formatted_date(value, spec) if spec else value


def _formatted_date(date: str, spec: str) -> str:
    """A date may be only a year or a month, and then the format must need no more than that."""
    known = [int(part) for part in date.split("-")]
    early, late = (datetime.date(*known, *rest[len(known) - 1 :]) for rest in ((1, 1), (12, 28)))
    if format(early, spec) != format(late, spec):
        raise _UnfitError(f"Its date is only {date}.")
    return format(early, spec)


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
