"""What an extraction is asked for and what it finds. Light enough for any process to import."""

from dataclasses import dataclass, field
from typing import Any, Literal

from jupyter_mindlake.core.place import Place

ColumnType = Literal["string", "integer", "number", "boolean"]
PYTHON_TYPES: dict[ColumnType, type] = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": bool,
}


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType = "string"
    description: str = ""
    choices: list[str] = field(default_factory=list)

    @property
    def source_name(self) -> str:
        return f"{self.name}_source"


@dataclass(frozen=True)
class Extracted:
    """One note's values. Each has a source, and one that was not found is left out."""

    path: str
    values: dict[str, Any]
    sources: dict[str, Place]
