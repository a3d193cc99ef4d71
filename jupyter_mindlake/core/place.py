"""A spot in the vault that a click can open."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

CellState = Literal["errored", "never ran", "ran out of order", "stale"]


@dataclass(frozen=True)
class Place:
    path: str
    cell: int | None = None
    """Counted from 0."""
    line: int | None = None
    """Counted from 1: in the file, or for a notebook in the cell."""
    page: int | None = None
    """Counted from 1."""
    cell_id: str | None = None
    cell_opening: str | None = None
    """How the cell's source begins."""
    state: CellState | None = None
    """Why the cell's output may not be trusted."""
    capture: int | None = None
    """For a spot as it was at an earlier save, which capture holds it."""
    time: float | None = None
    """When that save was."""

    def __str__(self) -> str:
        if self.time is None:
            return self._spot
        return f"{self._spot}, saved {datetime.fromtimestamp(self.time):%A %Y-%m-%d %H:%M}"

    @property
    def _spot(self) -> str:
        if self.cell is not None:
            return f"{self.path}, cell {self.cell}" + (f" ({self.state})" if self.state else "")
        if self.page:
            return f"{self.path}, page {self.page}"
        return f"{self.path}, line {self.line}" if self.line else self.path

    def brief(self) -> dict[str, Any]:
        """The fields that the command line prints."""
        page = {"page": self.page} if self.page else {}
        past = {"capture": self.capture, "time": self.time} if self.capture else {}
        return {"path": self.path, "cell": self.cell, "line": self.line, **page, **past}
