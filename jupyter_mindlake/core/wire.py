"""Dataclasses to and from JSON values."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, create_model
from pydantic_core import to_jsonable_python

from jupyter_mindlake.core.errors import RequestError

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(value: object) -> Any:
    return to_jsonable_python(value, bytes_mode="base64")


def from_json[T](kind: type[T] | Any, value: object) -> T:
    try:
        parsed: T = _adapter(kind).validate_python(value)
    except ValidationError as error:
        raise RequestError(describe(error)) from error
    return parsed


def describe(error: ValidationError) -> str:
    """Name each wrong field, without its value, which may be a key."""
    return " ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'value'}: {problem['msg']}."
        for problem in error.errors()
    )


def parameters_model(function: Callable[..., object]) -> type[BaseModel]:
    """A model of a function's parameters after the first, which its caller supplies."""
    fields: dict[str, Any] = {
        name: (
            parameter.annotation,
            ... if parameter.default is parameter.empty else parameter.default,
        )
        for name, parameter in list(inspect.signature(function).parameters.items())[1:]
    }
    return create_model(function.__name__, __config__=ConfigDict(extra="forbid"), **fields)
