"""The tables and files that a query reads and writes."""

import contextlib
import functools
import logging
import re
from collections.abc import Iterator

import sqlglot
from sqlglot import exp

from jupyter_mindlake.notes.code.calls import Query, Use

_DIALECTS = ("duckdb", "sqlite", "bigquery", "mysql", "tsql")
_MAX_CHARACTERS = 100_000
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?s\b")
_FILE = re.compile(r".+\.(?:csv|tsv|parquet|json|jsonl|ndjson)(?:\.gz)?", re.IGNORECASE)
_CHANGES = exp.Insert | exp.Update | exp.Delete | exp.Merge | exp.Create

logging.getLogger("sqlglot").setLevel(logging.ERROR)  # it warns of each statement that it skips


def uses_of(query: Query) -> Iterator[Use]:
    for statement in _parse(query.sql):
        if isinstance(statement, exp.Query | exp.Copy | _CHANGES):
            yield from _uses(statement, query)


@functools.lru_cache(maxsize=8)  # a function runs its query at each call
def _parse(sql: str) -> list[exp.Expr | None]:
    for dialect in _DIALECTS if len(sql) <= _MAX_CHARACTERS else ():
        with contextlib.suppress(sqlglot.errors.SqlglotError, RecursionError):
            return sqlglot.parse(_PLACEHOLDER.sub("?", sql), dialect)
    return []


def _uses(statement: exp.Expr, query: Query) -> Iterator[Use]:
    if isinstance(statement, exp.Create) and statement.kind not in ("TABLE", "VIEW"):
        return
    copies_in = isinstance(statement, exp.Copy) and statement.args.get("kind")
    changes = isinstance(statement, _CHANGES) or copies_in
    target = statement.this.find(exp.Table) if changes and statement.this else None
    own_names = {cte.alias.lower() for cte in statement.find_all(exp.CTE)}
    for table in statement.find_all(exp.Table):
        name = ".".join(part.name for part in table.parts)
        if isinstance(table.this, exp.Func):  # such as read_parquet('a.parquet')
            literals = table.this.find_all(exp.Literal)
            yield from (Use("reads", each.name) for each in literals if _FILE.fullmatch(each.name))
        elif _FILE.fullmatch(table.name):
            yield Use("reads", table.name)
        elif (
            table.name and name.lower() not in own_names and not table.find_ancestor(exp.Reference)
        ):
            written = table is target or isinstance(table.parent, exp.Into)
            yield Use("writes" if written else "reads", name, query.database)
    for file in statement.args.get("files") or ():
        if file.is_string:
            yield Use("reads" if copies_in else "writes", file.name)
