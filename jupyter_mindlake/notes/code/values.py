"""Working out the strings and paths in code, where that takes no guess."""

import ast
import re
import sys
from dataclasses import dataclass

from jupyter_mindlake.notes.code.strings import (
    Piece,
    String,
    Symbol,
    Template,
    concatenate,
    get_pieces,
    join_path,
    make_string,
    make_text,
    slice_pieces,
)

_MAX_CHARACTERS = 20_000
_MOST_ITEMS = 100
_PATH_TYPES = ("pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath", "Path", "os.path.join")
_SAME_PATH = ("str", "os.fspath", "os.path.expanduser", "os.path.normpath")
_ABSOLUTE_PATH = ("os.path.abspath", "os.path.realpath")
_SAME_TEXT = ("sqlalchemy.text", "sqlalchemy.sql.text", "textwrap.dedent")
_CURRENT_FOLDER = ("os.getcwd", "pathlib.Path.cwd", "Path.cwd")
CONNECTS = ("sqlite3.connect", "duckdb.connect", "sqlalchemy.create_engine")
_SAME_DATABASE = ("cursor", "connect", "begin", "raw_connection")
_CUSTOMARY = {"np": "numpy", "pd": "pandas", "pl": "polars"}
_A_QUERY = re.compile(r"\s*(?:select|with|insert|create|update|delete)\s", re.IGNORECASE)
_FILE_DATABASE = re.compile(r"(?:sqlite|duckdb):///")
_WORKING_DIRECTORY = make_text(Piece(".", Symbol.WORKING_DIRECTORY), is_path=True)

IN_MEMORY = ":memory:"


@dataclass(frozen=True)
class Imported:
    name: str


@dataclass(frozen=True)
class Database:
    location: str
    """A path, an address or `IN_MEMORY`. Empty if it cannot be worked out."""


Value = String | int | tuple[str | int, ...] | Imported | Database | ast.FunctionDef | None
"""A tuple stands for a list too, and None for anything that is not known."""


class Variables(dict[str, Value]):
    def name_of(self, node: ast.expr) -> str:
        """The full name of a function, such as `numpy.load` for `np.load`. Empty if unknown."""
        match node:
            case ast.Name(id=name) if name not in self:
                return _CUSTOMARY.get(name, name)
            case ast.Name(id=name) if isinstance(value := self[name], Imported):
                return value.name
            case ast.Attribute(value=owner, attr=name) if prefix := self.name_of(owner):
                return f"{prefix}.{name}"
        return ""

    def text_of(self, node: ast.expr | None) -> str | None:
        value = self.value_of(node)
        return value if isinstance(value, str) else None

    def value_of(self, node: ast.expr | None) -> Value:
        value = self._evaluate(node)
        return None if isinstance(value, str) and len(value) > _MAX_CHARACTERS else value

    def _evaluate(self, node: ast.expr | None) -> Value:
        match node:
            case ast.Constant(value=str(text)):
                return make_text(Piece(text, node))
            case ast.Constant(value=int(number)) if number <= sys.maxsize:  # or `str` may refuse
                return number
            case ast.Name(id=name):
                return self.get(name)
            case ast.JoinedStr(values=parts):
                return _fill_query_gaps(concatenate(map(self.value_of, parts)))
            case ast.FormattedValue(value=inner, conversion=-1, format_spec=None):
                return _format_value(self.value_of(inner))
            case ast.BinOp(left=left, op=ast.Add() | ast.Div() as operator, right=right):
                combine = join_path if isinstance(operator, ast.Div) else concatenate
                return _fill_query_gaps(combine([self.value_of(left), self.value_of(right)]))
            case ast.Attribute() | ast.Subscript():
                return self._evaluate_ancestor(node)
            case ast.List(elts=parts) | ast.Tuple(elts=parts) if len(parts) <= _MOST_ITEMS:
                items = [item for item in map(self.value_of, parts) if isinstance(item, str | int)]
                return tuple(items) if len(items) == len(parts) else None
            case ast.Call():
                return self._result_of(node)
        return None

    def _evaluate_ancestor(self, node: ast.expr) -> Value:
        match node:
            case ast.Attribute(value=path, attr="parent"):
                return _get_ancestor(self.text_of(path), 1)
            case ast.Subscript(
                value=ast.Attribute(value=path, attr="parents"), slice=ast.Constant(int(index))
            ) if index < _MOST_ITEMS:
                return _get_ancestor(self.text_of(path), index + 1)
        return None

    def _result_of(self, call: ast.Call) -> Value:
        name = self.name_of(call.func)
        if name in _PATH_TYPES:
            return join_path(map(self.value_of, call.args))
        if name in _SAME_PATH + _SAME_TEXT + _ABSOLUTE_PATH and len(call.args) == 1:
            value = self._evaluate_string(call.args[0])
            return _make_absolute(value) if name in _ABSOLUTE_PATH else value
        if name == "os.path.dirname" and call.args:
            return _get_ancestor(self.text_of(call.args[0]), 1)
        if name in _CURRENT_FOLDER:
            return _WORKING_DIRECTORY
        if name == "pathlib.Path.home":
            return "~"
        if name in CONNECTS:
            named = [*call.args, *(k.value for k in call.keywords if k.arg in ("database", "url"))]
            return Database(self.text_of(named[0]) or "") if named else Database(IN_MEMORY)
        return self._result_of_method(call.func, call.args)

    def _result_of_method(self, method: ast.expr, arguments: list[ast.expr]) -> Value:
        match method:
            case ast.Attribute(value=owner, attr="joinpath"):
                return join_path(map(self.value_of, [owner, *arguments]))
            case ast.Attribute(value=owner, attr="format") if template := self.text_of(owner):
                return self._formatted(template, arguments)
            case ast.Attribute(value=owner, attr="resolve" | "absolute"):
                return _make_absolute(self._evaluate_string(owner))
            case ast.Attribute(value=owner, attr="expanduser" | "as_posix"):
                return self._evaluate_string(owner)
            case ast.Attribute(value=owner, attr=name) if name in _SAME_DATABASE:
                value = self.value_of(owner)
                return value if isinstance(value, Database) else None
        return None

    def _evaluate_string(self, node: ast.expr) -> String | None:
        value = self.value_of(node)
        return value if isinstance(value, String) else None

    def _formatted(self, template: str, arguments: list[ast.expr]) -> String | None:
        """Only where each argument has a plain `{}`."""
        if not template.count("{}") == template.count("{") == template.count("}") == len(arguments):
            return None
        pieces, start = list[Piece](), 0
        for argument in arguments:
            end = template.index("{}", start)
            pieces += slice_pieces(get_pieces(template), start, end)
            pieces += get_pieces(_format_value(self.value_of(argument)))
            start = end + len("{}")
        return make_string([*pieces, *slice_pieces(get_pieces(template), start, len(template))])


def _format_value(value: Value) -> String | None:
    if isinstance(value, int):
        return str(value)
    return value if isinstance(value, String) else None


def _get_ancestor(path: str | None, level_count: int) -> String | None:
    return join_path([path, *[".."] * level_count]) if path else None


def _make_absolute(path: String | None) -> String | None:
    return None if path is None else join_path([_WORKING_DIRECTORY, path])


def _fill_query_gaps(value: String | None) -> String | None:
    """A query names its tables even if a value in it is not known."""
    if isinstance(value, Template) and _A_QUERY.match(query := make_text(*value.pieces)):
        return query
    return value


def strip_database_scheme(location: str) -> str:
    """The path in `sqlite:///path`. Any other `location` is returned as it is."""
    scheme = _FILE_DATABASE.match(location)
    pieces = get_pieces(location)
    return make_text(*slice_pieces(pieces, scheme.end(), len(location))) if scheme else location


def imported_by(node: ast.Import | ast.ImportFrom) -> dict[str, Value]:
    if isinstance(node, ast.ImportFrom):
        return {n.asname or n.name: Imported(f"{node.module}.{n.name}") for n in node.names}
    tops = {each: each.name.partition(".")[0] for each in node.names}
    return {n.asname or top: Imported(n.name if n.asname else top) for n, top in tops.items()}
