"""The data that a note's code reads and writes."""

import ast
import re
from collections.abc import Iterable
from typing import NamedTuple

from jupyter_mindlake.insights.facts import Access
from jupyter_mindlake.insights.locations import Locator
from jupyter_mindlake.insights.places import place_in
from jupyter_mindlake.notes.boundary import is_within
from jupyter_mindlake.notes.code import shell, sql
from jupyter_mindlake.notes.code.calls import FUNCTION_NAMES, Query, Use, uses_in
from jupyter_mindlake.notes.code.syntax import LOCKED, SQL_MAGICS, WRITE_MAGICS, Code
from jupyter_mindlake.notes.code.tracing import Tracer
from jupyter_mindlake.notes.code.values import Database, Variables
from jupyter_mindlake.notes.note import Note

_CLUE = re.compile(r"\b(\w++)(?: ?\(| as )")


class Trace(NamedTuple):
    accesses: list[Access]
    """In the order of the code."""
    perhaps_made: set[str]
    """The files and folders that may come from code which is not followed, such as `!wget`."""


def trace_of(note: Note, codes: list[Code], root: str) -> Trace:
    """`root` is the vault's own path, with a slash at its end."""
    tracer = _AccessTracer(note, root)
    if not note.is_derived and any(map(_may_touch_data, codes)):
        for code in codes:
            tracer.follow(code)
    return Trace(list(tracer.found.values()), tracer.perhaps_made)


def _may_touch_data(code: Code) -> bool:
    called = _CLUE.findall(code.text)
    return bool(code.magic or not FUNCTION_NAMES.isdisjoint(called) or shell.commands_in(code))


class _AccessTracer(Tracer):
    def __init__(self, note: Note, root: str) -> None:
        super().__init__(note.path, FUNCTION_NAMES)
        self.found: dict[tuple[str, str], Access] = {}
        self.perhaps_made: set[str] = set()
        self._note, self._locator = note, Locator(note.path, root)
        self._cell: int | None = None
        self._made_unnamed_files = False

    def _record_code(self, code: Code) -> None:
        self._cell = code.cell
        for command in shell.commands_in(code):
            self._record([Use("may write", name) for name in shell.names_in(command) if name], 1)
            self._made_unnamed_files |= shell.makes_unnamed_files(command)
        if code.magic == LOCKED:  # it may have written any file
            self._made_unnamed_files = True
        elif code.magic in SQL_MAGICS:
            self._record([Query(code.text.partition("\n")[2], Database(""))], 1)
        elif code.magic in WRITE_MAGICS and (words := shell.find_words(code.magic_options)):
            self._record([Use("writes", code.magic_options[slice(*words[-1])])], 1)

    def _record_call(self, call: ast.Call, known: Variables) -> None:
        self._record(uses_in(call, known), (self._callers or [call])[0].lineno)

    def _record(self, uses: Iterable[Use | Query], line: int) -> None:
        for each in uses:
            for use in sql.uses_of(each) if isinstance(each, Query) else [each]:
                data, kind = self._locator.identify(use, self._directory)
                if not data:
                    self._made_unnamed_files |= use.verb == "writes" and kind == "file"
                elif use.verb == "may write":
                    # Not `..`, as in `sys.path.append("..")`: that would cover the whole project.
                    if not is_within(self._locator.locate(".", self._directory) or "", data):
                        self.perhaps_made.add(data)
                elif (use.verb, data) not in self.found:
                    place = place_in(self._note, self._cell, line)
                    self.found[use.verb, data] = Access(place, use.verb, data, kind)
                    if self._made_unnamed_files:
                        self.perhaps_made.add(data)
