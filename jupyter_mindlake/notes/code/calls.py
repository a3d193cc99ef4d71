"""Which calls read or write data. One that is not listed here is never said to."""

import ast
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from jupyter_mindlake.notes.code.strings import Piece, Pieces, get_pieces, make_text
from jupyter_mindlake.notes.code.values import CONNECTS, IN_MEMORY, Database, Variables

Verb = Literal["reads", "writes"]
PathVerb = Literal["uses", "lists", "enters", "searches", "runs"]
"""What a call does with a path other than moving data. `searches` adds it to `sys.path`."""


class Use(NamedTuple):
    verb: Verb | Literal["may write"]
    name: str
    """As the code spells it. Empty if it cannot be worked out."""
    database: Database | None = None
    """Set for a table."""
    expression: ast.expr | None = None
    """The argument that gives a file's name."""


class Query(NamedTuple):
    sql: str
    database: Database
    expression: ast.expr | None = None


class PathArgument(NamedTuple):
    verb: PathVerb
    expression: ast.expr
    pattern: Pieces = ()
    """What `Path.glob` appends to the path."""


class _Rule(NamedTuple):
    verb: Verb
    position: int = 0
    suffix: str = ""
    """What the library adds to a name that lacks it."""


def _each(names: str, rule: _Rule) -> dict[str, _Rule]:
    return dict.fromkeys(names.split(), rule)


_FORMATS = (
    "csv table fwf excel json ndjson parquet feather pickle hdf orc stata sas spss xml ipc avro "
    "delta netcdf zarr file"
)
_FUNCTIONS = {
    **_each(
        "numpy.load numpy.loadtxt numpy.genfromtxt numpy.fromfile torch.load joblib.load "
        "pandas.ExcelFile scipy.io.loadmat xarray.open_dataset PIL.Image.open cv2.imread "
        "matplotlib.pyplot.imread safetensors.torch.load_file keras.models.load_model "
        "tensorflow.keras.models.load_model",
        _Rule("reads"),
    ),
    **_each("numpy.savetxt pandas.ExcelWriter scipy.io.savemat cv2.imwrite", _Rule("writes")),
    "numpy.save": _Rule("writes", suffix=".npy"),
    **_each("numpy.savez numpy.savez_compressed", _Rule("writes", suffix=".npz")),
    **_each(
        "torch.save joblib.dump pyarrow.parquet.write_table pyarrow.feather.write_feather "
        "pyarrow.csv.write_csv safetensors.torch.save_file urllib.request.urlretrieve",
        _Rule("writes", 1),
    ),
}
_TABLE_LIBRARIES = ("pandas.", "polars.", "geopandas.", "dask.", "duckdb.", "pyarrow.")
_READERS = {f"{verb}_{kind}" for verb in ("read", "scan") for kind in _FORMATS.split()}
_WRITERS = {f"{verb}_{kind}" for verb in ("to", "write", "sink") for kind in _FORMATS.split()}
_WRITERS -= {"write_file", "write_table", "to_table"}
_WRITERS |= {"to_html", "to_latex", "to_markdown"}
_SAVERS = {"savefig", "tofile", "save", "save_weights", "save_model"}
_PATH_METHODS: dict[str, Verb] = {
    "read_text": "reads",
    "read_bytes": "reads",
    "write_text": "writes",
    "write_bytes": "writes",
}
_OPENERS = ("open", "io.open", "codecs.open", "gzip.open", "bz2.open", "lzma.open", "h5py.File")
_PATH_KEYWORDS = (
    *("filepath_or_buffer", "path_or_buf", "path_or_buffer", "path", "io", "excel_writer"),
    *("source", "file", "fname", "f", "filename", "filepath", "where", "fp", "buf"),
)
_SQL_RUNNERS = {
    *("read_sql", "read_sql_query", "read_database", "read_database_uri", "read_gbq"),
    *("execute", "executemany", "executescript", "sql"),
}
_UNPACKERS = {"extractall", "unpack_archive", "copytree", "snapshot_download", "system", "Popen"}
_UNPACKERS |= {"check_call", "check_output"}
_ONLY_LOOK = re.compile(
    r"(?:print|display|str|len|Path|glob\..*|pathlib\..*|os\.(?!rename|replace|symlink).*)"
)

FUNCTION_NAMES = frozenset(
    {name.rpartition(".")[2] for name in (*_FUNCTIONS, *_OPENERS)}
    | {*_READERS, *_WRITERS, *_SAVERS, *_PATH_METHODS, *_SQL_RUNNERS, *_UNPACKERS}
    | {"to_sql", "write_database", "read_sql_table", "query", "chdir"}
)
"""The last part of the name of every call that matters."""

_PATH_FUNCTIONS: dict[str, tuple[PathVerb, tuple[int, ...]]] = {
    name: (verb, positions)
    for verb, positions, names in list[tuple[PathVerb, tuple[int, ...], str]](
        [
            ("enters", (0,), "os.chdir"),
            ("runs", (0,), "runpy.run_path"),
            ("searches", (0,), "sys.path.append site.addsitedir"),
            ("searches", (1,), "sys.path.insert"),
            ("lists", (0,), "os.listdir os.scandir os.walk"),
            ("uses", (0,), " ".join(CONNECTS)),
            ("uses", (0,), "os.makedirs os.mkdir os.remove os.unlink os.stat shutil.rmtree"),
            ("uses", (0,), "os.path.exists os.path.isfile os.path.isdir os.path.getsize"),
            ("uses", (0,), "os.path.getmtime glob.glob glob.iglob zipfile.ZipFile tarfile.open"),
            ("uses", (0, 1), "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree"),
            ("uses", (0, 1), "shutil.move os.rename os.replace"),
        ]
    )
    for name in names.split()
}
_PATH_OBJECT_METHODS: dict[str, PathVerb] = {
    **dict.fromkeys(("exists", "is_file", "is_dir", "mkdir", "touch", "unlink", "stat"), "uses"),
    **dict.fromkeys(("glob", "rglob"), "uses"),
    "iterdir": "lists",
}
PATH_FUNCTION_NAMES = frozenset(
    {name.rpartition(".")[2] for name in (*_PATH_FUNCTIONS, *_PATH_OBJECT_METHODS)}
    - {"append", "insert", "copy", "replace", "remove"}  # mostly methods of lists and strings
)


def find_path_arguments(call: ast.Call, known: Variables) -> Iterator[PathArgument]:
    """The arguments that are certainly paths, of a call that `uses_in` does not report."""
    if rule := _PATH_FUNCTIONS.get(known.name_of(call.func)):
        verb, positions = rule
        given = [call.args[position] for position in positions if position < len(call.args)]
        given += (each.value for each in call.keywords if each.arg in ("path", "database"))
        yield from (PathArgument(verb, expression) for expression in given)
    elif isinstance(method := call.func, ast.Attribute) and method.attr in _PATH_OBJECT_METHODS:
        pattern: Pieces = ()
        if method.attr.endswith("glob") and call.args:
            separator = "/**/" if method.attr == "rglob" else "/"
            pattern = (Piece(separator), *get_pieces(known.value_of(call.args[0])))
        yield PathArgument(_PATH_OBJECT_METHODS[method.attr], method.value, pattern)


def uses_in(call: ast.Call, known: Variables) -> Iterator[Use | Query]:
    name = known.name_of(call.func)
    owner = call.func.value if isinstance(call.func, ast.Attribute) else None
    last = call.func.attr if isinstance(call.func, ast.Attribute) else name.rpartition(".")[2]
    if rule := _rule_for(name, last, is_method=owner is not None):
        given = _argument(call, rule.position, *_PATH_KEYWORDS)
        path = known.text_of(given) or ""
        # Anything may have a `save`, so its argument has to look like a file's name.
        is_vague = last in _SAVERS and name not in _FUNCTIONS
        if is_vague and not PurePosixPath(path).suffix:
            yield Use("may write", path)
        elif given:
            is_complete = not path or path.endswith(rule.suffix)
            name = path if is_complete else make_text(*get_pieces(path), Piece(rule.suffix))
            yield Use(rule.verb, name, expression=given)
    elif name in _OPENERS:
        yield from _opened(_argument(call, 0, "file", "filename"), call, 1, known)
    elif last == "open":
        yield from _opened(owner, call, 0, known)
    elif last in _PATH_METHODS:
        yield Use(_PATH_METHODS[last], known.text_of(owner) or "", expression=owner)
    elif last in _UNPACKERS or name.startswith("subprocess."):
        yield Use("writes", "")
    elif not _ONLY_LOOK.fullmatch(name):
        yield from _in_a_database(call, name, last, owner, known)
        # Such as `download(url, "a.csv")` or `shutil.copy`.
        texts = map(known.text_of, (*call.args, *(each.value for each in call.keywords)))
        yield from (Use("may write", text) for text in texts if text and "." in text)


def _rule_for(name: str, last: str, *, is_method: bool) -> _Rule | None:
    if name in _FUNCTIONS:
        return _FUNCTIONS[name]
    if last in _READERS and name.startswith(_TABLE_LIBRARIES):
        return _Rule("reads")
    return _Rule("writes") if is_method and (last in _WRITERS or last in _SAVERS) else None


def _opened(file: ast.expr | None, call: ast.Call, at: int, known: Variables) -> Iterator[Use]:
    given = _argument(call, at, "mode")
    mode = known.text_of(given) if given else "r"
    if mode and set(mode) <= set("rwaxbt+-U"):
        verb: Verb = "reads" if set(mode).isdisjoint("wax") else "writes"
        yield Use(verb, known.text_of(file) or "", expression=file)


def _in_a_database(
    call: ast.Call, name: str, last: str, owner: ast.expr | None, known: Variables
) -> Iterator[Use | Query]:
    given = _argument(call, 0, "sql", "query", "name", "table_name")
    text = known.text_of(given)
    if not text:
        return
    handles = map(known.value_of, (owner, _argument(call, 1, "con", "connection", "uri")))
    unnamed = Database(IN_MEMORY if name.startswith("duckdb.") else "")
    database = next((each for each in handles if isinstance(each, Database)), unnamed)
    if last in ("to_sql", "write_database"):
        schema = known.text_of(next((k.value for k in call.keywords if k.arg == "schema"), None))
        yield Use("writes", f"{schema}.{text}" if schema else text, database)
    elif last == "read_sql_table" or (last == "read_sql" and text.isidentifier()):
        yield Use("reads", text, database)
    elif last in _SQL_RUNNERS or (last == "query" and text.lstrip()[:6].lower() == "select"):
        yield Query(text, database, given)


def _argument(call: ast.Call, position: int, *keywords: str) -> ast.expr | None:
    if position < len(call.args):
        return call.args[position]
    return next((given.value for given in call.keywords if given.arg in keywords), None)
