"""The ways to say which columns `Vault.extract` should fill."""

import dataclasses
import types
from collections.abc import Mapping
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.jobs.columns import PYTHON_TYPES, Column

Schema = Mapping[str, Any] | type


def columns_of(schema: Any) -> list[Column]:
    if hasattr(schema, "model_json_schema"):
        schema = schema.model_json_schema()
    elif dataclasses.is_dataclass(schema):
        schema = get_type_hints(schema)
    if isinstance(schema, Mapping) and isinstance(schema.get("properties"), Mapping):
        schema = schema["properties"]
    if not (isinstance(schema, Mapping) and schema):
        raise RequestError('Give a schema such as {"auc": float, "model": "the kind of model"}.')
    columns = [_column(Column(str(name)), spec) for name, spec in schema.items()]
    names = ["path", *(name for column in columns for name in (column.name, column.source_name))]
    if taken := next((name for name in names if names.count(name) > 1), None):
        raise RequestError(f"The table has a column {taken} of its own. Choose another name.")
    return columns


def _column(column: Column, spec: Any) -> Column:
    named = (n for n, kind in PYTHON_TYPES.items() if spec in (n, kind, kind.__name__))
    if name := next(named, None):
        return dataclasses.replace(column, type=name)
    match spec:
        case str():
            return dataclasses.replace(column, description=spec)
        case tuple((kind, str(description))) if not isinstance(kind, str):
            return _column(dataclasses.replace(column, description=description), kind)
        case [str(), *_]:
            return dataclasses.replace(column, choices=[str(choice) for choice in spec])
        case {"description": str(description), **rest}:
            return _column(dataclasses.replace(column, description=description), rest)
        case {"anyOf": [inner, {"type": "null"}]} | {"enum": inner} | {"type": [inner, "null"]}:
            return _column(column, inner)
        case {"type": str(inner)} if inner in PYTHON_TYPES:
            return _column(column, inner)
    if get_origin(spec) is Literal:
        return _column(column, list(get_args(spec)))
    if get_origin(spec) in (Union, types.UnionType) and get_args(spec)[1:] == (type(None),):
        return _column(column, get_args(spec)[0])
    raise RequestError(f"{column.name} must be str, int, float, bool or a list of choices.")
