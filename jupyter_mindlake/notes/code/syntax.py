"""The Python in a note, parsed but never run."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from jupyter_mindlake.notes.note import Note

LOCKED = "locked"
"""In place of a cell magic's name, for a cell that may not be read."""
SQL_MAGICS = ("sql", "bigquery")
WRITE_MAGICS = ("writefile", "file")

_MAX_CHARACTERS = 200_000
_CELL_MAGIC = re.compile(r"\s*%%(\w+)[ \t]*(.*)")
_RUNS_PYTHON = ("time", "timeit", "capture", "prun")
_TIMED = re.compile(r"^([ \t]*)%time(?:it)?[ \t]+(?=\w)", re.MULTILINE)
_CD = re.compile(r"^([ \t]*+)%?cd[ \t]++(?:-q +)?([^=\s].*)", re.MULTILINE)
_AROUND_A_FOLDER = " \t'\""
_TYPE_ALIAS = re.compile(r"^type (?=\w+ *=)", re.MULTILINE)  # newer than our oldest Python
_NOT_PYTHON = re.compile(
    r"^([ \t]*+)(?:([\w, ]+=)[ \t]*+)?"
    r"(?:[%!?]|(?:print|pip|conda|ls|cat) [^(=]|[\w.]+\?+$)(?:.*\\\n)*.*",
    re.MULTILINE,
)


class Code(NamedTuple):
    """A notebook's code cell, or a whole script."""

    cell: int | None
    text: str
    statements: list[ast.stmt]
    """Empty if the text is not Python. Their line numbers are those of `text`."""
    magic: str = ""
    """The name of a cell magic whose body is not Python."""
    magic_options: str = ""
    python: str = ""
    """What `statements` were parsed from: `text`, with IPython's syntax replaced line by line."""


def code_of(note: Note) -> Iterator[Code]:
    if note.path.lower().endswith(".py"):
        yield _parse_code(None, note.text)
    elif note.path.lower().endswith(".sql"):
        yield Code(None, f"\n{note.text}", [], "sql")
    for cell in note.cells:
        if cell.type == "code" and cell.locked:
            yield Code(cell.index, "", [], LOCKED)
        elif cell.type == "code" and cell.source:
            magic = _CELL_MAGIC.match(cell.source)
            if magic and magic[1] not in _RUNS_PYTHON:
                yield Code(cell.index, cell.source.lstrip(), [], magic[1], magic[2])
            else:
                source = textwrap.dedent(cell.source) if cell.source[0] == " " else cell.source
                yield _parse_code(cell.index, source)


def statements_of(source: str) -> list[ast.stmt]:
    return _parse_code(None, source).statements


def _parse_code(cell: int | None, source: str) -> Code:
    """A line of IPython's own syntax, or a `print` of Python 2, counts as doing nothing."""
    if len(source) > _MAX_CHARACTERS:
        return Code(cell, source, [])
    python, statements = source, _parse(source)
    if statements is None:
        python = _CD.sub(_as_chdir, _TYPE_ALIAS.sub("", _TIMED.sub(r"\1", source)))
        python = _NOT_PYTHON.sub(_doing_nothing, python)
        statements = _parse(python)
    return Code(cell, source, statements or [], python=python)


def _as_chdir(found: re.Match[str]) -> str:
    folder = found[2].strip(_AROUND_A_FOLDER)
    is_recalled = folder.startswith("-")  # from the history of folders, or a bookmark
    return f"{found[1]}os.chdir({None if is_recalled else folder!r})"


def _doing_nothing(found: re.Match[str]) -> str:
    """At the same indentation, to the same variable, and over as many lines."""
    return f"{found[1]}{found[2] or ''}..." + "\n" * found[0].count("\n")


def _parse(source: str) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # such as a backslash in a plain string
            return ast.parse(source).body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None


def names_bound_in(node: ast.AST) -> set[str]:
    """The variables that a statement sets in the scope where it stands."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {node.name}
        case ast.Import() | ast.ImportFrom():
            return {(each.asname or each.name).partition(".")[0] for each in node.names}
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return {node.id}
        case ast.ExceptHandler(name=str(name), body=body):
            return {name}.union(*map(names_bound_in, body))
        case ast.Lambda() | ast.comprehension() | ast.Constant() | ast.Name():
            return set()
    return {name for child in ast.iter_child_nodes(node) for name in names_bound_in(child)}


def branches_of(node: ast.AST) -> Iterator[list[ast.AST]]:
    """Each block of a compound statement, even an empty `else`, and each of its other parts."""
    for _, field in ast.iter_fields(node):
        if isinstance(field, ast.AST):
            yield [field]
        elif isinstance(field, list) and all(isinstance(part, ast.stmt) for part in field):
            yield field
        elif isinstance(field, list):  # the handlers of a `try`, or the cases of a `match`
            yield from ([part] for part in field)


def packages_imported(codes: list[Code]) -> list[str]:
    modules: set[str] = set()
    for statement in (statement for code in codes for statement in code.statements):
        if isinstance(statement, ast.Import):
            modules.update(each.name for each in statement.names)
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            modules.add(statement.module)
    return sorted({module.partition(".")[0] for module in modules})
