"""A list of results that shows itself in a notebook, and converts to Arrow and pandas."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec
from typing import (
    Any,
    Literal,
    Self,
    SupportsIndex,
    TypeVar,
    cast,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.place import Place
from jupyter_mindlake.display.listings import hits_html, table_html
from jupyter_mindlake.display.markup import Bundle, Links, bundle, clipped, counted, harmless
from jupyter_mindlake.index.results import Hit

T = TypeVar("T")

_PLACE_COLUMNS = {"path": str, "cell": int, "line": int, "state": str}
_LEFT_OUT = ("matches", "base64")
_ROWS_SHOWN = 20
_VALUE_CHARACTERS = 200


class Table(list[T]):
    """An ordinary list of dataclasses, or for `Vault.extract` of dictionaries."""

    def __init__(self, rows: Iterable[T], kind: type[T] | Mapping[str, Any], links: Links) -> None:
        """`kind` is the dataclass, or the type under each key of the dictionaries."""
        super().__init__(rows)
        self.links = links
        self.kind = kind

    @overload
    def __getitem__(self, index: SupportsIndex) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: SupportsIndex | slice) -> T | Self:
        if isinstance(index, slice):
            return self.with_rows(super().__getitem__(index))
        return super().__getitem__(index)

    def where(self, test: Callable[[T], object] = lambda _: True, /, **equal: object) -> Self:
        """The rows that pass `test`, and whose columns have these values."""
        if unknown := equal.keys() - self._columns().keys():
            raise RequestError(f"There is no column {min(unknown)}.")
        rows = [row for row in self if test(row)]
        if equal:
            rows = [row for row in rows if equal.items() <= _flat(row).items()]
        return self.with_rows(rows)

    def with_rows(self, rows: Iterable[T]) -> Self:
        """A table of the same kind."""
        return type(self)(rows, self.kind, self.links)

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`. A row's place becomes the columns path, cell, line and state."""
        _require("pyarrow")
        import pyarrow as pa

        def arrow_type(hint: Any) -> Any:
            if get_origin(hint) is list:
                return pa.list_(arrow_type(get_args(hint)[0]))
            if get_args(hint) and get_origin(hint) is not Literal:  # it may be None
                return arrow_type(get_args(hint)[0])
            return {int: pa.int64(), float: pa.float64(), bool: pa.bool_()}.get(hint, pa.string())

        schema = pa.schema({name: arrow_type(hint) for name, hint in self._columns().items()})
        return pa.Table.from_pylist([_flat(row) for row in self], schema)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame` with the same columns. It needs no Arrow."""
        _require("pandas")
        import pandas as pd

        columns = self._columns()
        frame = pd.DataFrame([_flat(row) for row in self], columns=list(columns))
        whole_numbers = [name for name, hint in columns.items() if hint in (int, int | None)]
        return frame.astype(dict.fromkeys(whole_numbers, "Int64"))

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        if self.kind is Hit:
            return bundle(hits_html(cast(list[Hit], self), self.links), self._as_text())
        rows = [_shown(row) for row in self]
        return bundle(table_html(rows, self.links, _ROWS_SHOWN), self._as_text())

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        """Or IPython would save every field of every row, unmasked, as it does for any list."""
        printer.text(harmless(self._as_text()))

    def _as_text(self) -> str:
        if self.kind is Hit:
            hits = (f"{hit.matches[0].place}\n    {hit.snippet}" for hit in cast(list[Hit], self))
            return "\n".join(hits) or "Nothing matches."
        rows = ([v for v in _shown(row).values() if v is not None] for row in self[:_ROWS_SHOWN])
        lines = ("  ".join(clipped(str(value), _VALUE_CHARACTERS) for value in row) for row in rows)
        return "\n".join([*lines, f"({counted(len(self), 'row')})"])

    def _columns(self) -> dict[str, Any]:
        hints = get_type_hints(self.kind) if isinstance(self.kind, type) else self.kind
        own = {name: hint for name, hint in hints.items() if name not in ("place", *_LEFT_OUT)}
        return (_PLACE_COLUMNS if "place" in hints else {}) | own


def _fields(row: Any) -> dict[str, Any]:
    fields = vars(row) if dataclasses.is_dataclass(row) else row
    return {name: value for name, value in fields.items() if name not in _LEFT_OUT}


def _flat(row: Any) -> dict[str, Any]:
    fields = _fields(row)
    place = fields.pop("place", None)
    own = {name: str(v) if isinstance(v, Place) else v for name, v in fields.items()}
    return {name: getattr(place, name) for name in _PLACE_COLUMNS if place} | own


def _shown(row: Any) -> dict[str, Any]:
    return {name: Place(v) if name == "path" else v for name, v in _fields(row).items()}


def _require(package: str) -> None:
    if find_spec(package) is None:
        raise RequestError(f"This needs {package}. Install it in this kernel's environment.")
