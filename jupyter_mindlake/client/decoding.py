"""An owner's JSON as dataclasses. Unlike `core.wire` it checks nothing, and needs no pydantic."""

import dataclasses
import datetime
import json
import os
import types
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from jupyter_mindlake.core.errors import RequestError

T = TypeVar("T")


def encode(parameters: dict[str, object]) -> dict[str, Any]:
    return dict(json.loads(json.dumps(parameters, default=_as_plain)))


def decode(kind: type[T], value: Any) -> T:
    decoded: T = _decoder(cast(Hashable, kind))(value)
    return decoded


def _as_plain(value: Any) -> object:
    if dataclasses.is_dataclass(value):
        return vars(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime.date):
        return f"{value:%Y-%m-%d}"
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    raise RequestError(f"A {type(value).__name__} cannot be given here.")


@cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (list, tuple):
        return lambda items: origin(map(_decoder(arguments[0]), items))
    if origin is dict:
        key, item = arguments[0], _decoder(arguments[1])
        return lambda items: {key(name): item(value) for name, value in items.items()}
    if origin in (Union, types.UnionType):
        return _union_decoder([each for each in arguments if each is not type(None)])
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        fields = {name: _decoder(hint) for name, hint in get_type_hints(kind).items()}
        return lambda record: kind(**{n: fields[n](v) for n, v in record.items() if n in fields})
    return lambda value: value


def _union_decoder(kinds: list[Any]) -> Callable[[Any], Any]:
    """Several dataclasses are told apart by their field `type`."""
    if tagged := {kind.type: kind for kind in kinds if hasattr(kind, "type")}:
        return lambda record: _decoder(tagged[record["type"]])(record)
    return lambda value: None if value is None else _decoder(kinds[0])(value)
