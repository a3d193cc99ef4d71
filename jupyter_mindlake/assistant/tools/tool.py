"""Declaring a tool: a function's signature is its schema, and its docstring its description."""

import inspect
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ValidationError

from jupyter_mindlake.connections.model import Result, ToolSpec
from jupyter_mindlake.core.errors import RequestError
from jupyter_mindlake.core.wire import describe, parameters_model

__all__ = ["Result", "Tool", "tool"]


ToolFunction = Callable[..., Awaitable[str | Result]]


@dataclass(frozen=True)
class Tool:
    function: ToolFunction
    doing: str
    """The step's label while it runs, with the arguments in braces."""
    done: str
    writes: bool

    @cached_property
    def spec(self) -> ToolSpec:
        schema = self._parameters.model_json_schema()
        properties = {name: _flat(field) for name, field in schema["properties"].items()}
        flat = {"type": "object", "properties": properties, "required": schema.get("required", [])}
        description = " ".join((inspect.getdoc(self.function) or "").split())
        return ToolSpec(self.function.__name__, description, flat)

    def parse(self, arguments: dict[str, Any] | str) -> dict[str, Any]:
        try:
            given = json.loads(arguments, strict=False) if isinstance(arguments, str) else arguments
            if isinstance(given, dict):  # models write null for "left out"
                given = {name: value for name, value in given.items() if value is not None}
            return dict(self._parameters.model_validate(given))
        except ValidationError as error:
            raise RequestError(f"Wrong arguments. {describe(error)}") from error
        except ValueError as error:
            raise RequestError(f"The arguments are not valid JSON: {error}") from error

    @cached_property
    def _parameters(self) -> type[BaseModel]:
        return parameters_model(self.function)


def tool(doing: str, done: str, *, writes: bool = False) -> Callable[[ToolFunction], Tool]:
    return lambda function: Tool(function, doing, done, writes)


def _flat(field: dict[str, Any]) -> dict[str, Any]:
    """A parameter with one plain type, as some chat templates and providers require."""
    field = field | next((kind for kind in field.get("anyOf", ()) if kind["type"] != "null"), {})
    return {key: field[key] for key in ("type", "enum", "items", "description") if key in field}
