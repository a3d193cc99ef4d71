"""What is known about a vault. Any process can import this: it needs no other library.

Days are `YYYY-MM-DD`, and times `YYYY-MM-DD HH:MM`, both in local time.
"""

from dataclasses import dataclass
from typing import Literal

from jupyter_mindlake.core.place import Place

DataKind = Literal["file", "table", "url"]
DataState = Literal["present", "missing", "not written yet", "unknown"]
Split = Literal["train", "validation", "test", ""]
Problem = Literal[
    "credential",
    "errored",
    "missing data",
    "stale result",
    "out of order",
    "unrun",
    "dead link",
    "unreadable",
    "copy",
    "orphan",
]
"""The most pressing comes first."""


@dataclass(frozen=True)
class NoteFacts:
    path: str
    title: str
    kind: str
    """Such as `notebook`, `note`, `code` or `pdf`."""
    changed: str
    """When it last changed, by git where a clone has reset the file's own time."""
    date: str | None
    """The day that its front matter or its name states."""
    words: int
    cells: int
    plots: int
    tags: list[str]
    people: list[str]
    imports: list[str]
    """The top-level packages that its code imports."""


@dataclass(frozen=True)
class CellFacts:
    place: Place
    type: str
    source: str
    output: str
    execution_count: int | None


@dataclass(frozen=True)
class Link:
    place: Place
    written: str
    target: str | None
    """The path that it leads to, or None for a dead link."""


@dataclass(frozen=True)
class Access:
    """Code that reads or writes a file, a table or an address."""

    place: Place
    verb: Literal["reads", "writes"]
    data: str
    """A file's path in the vault, or a table's name with its database if that is known."""
    kind: DataKind
    data_state: DataState = "unknown"
    """Whether the file is there. Only files inside the vault are looked for."""


@dataclass(frozen=True)
class StaleResult:
    place: Place
    """The cell that reads the input."""
    result: str
    """A file that the notebook wrote, or the notebook itself for its saved outputs."""
    made: str
    input: str
    changed: str
    indirect: bool = False
    """The input is no newer than the result, but is stale itself."""

    def __str__(self) -> str:
        how = "rests on the stale" if self.indirect else "is older than"
        return f"{self.result} {how} {self.input}"


@dataclass(frozen=True)
class Metric:
    place: Place
    name: str
    """One spelling for each metric, such as `accuracy` for `val_acc`."""
    split: Split
    value: float
    """A percentage becomes a fraction."""
    label: str
    """What the output calls it, in lower case."""
    printed: str
    """The line that it was read from."""
    steps: int = 1
    """How often a training log printed it. The value is the last."""


@dataclass(frozen=True)
class Concern:
    place: Place
    problem: Problem
    detail: str
    other: str | None = None
    """For a copy, its original."""


@dataclass(frozen=True)
class Activity:
    """A day on which a note was worked on."""

    day: str
    path: str
    title: str
    source: Literal["git", "file time", "stated"]


@dataclass(frozen=True)
class Point:
    """A note on the map. Both coordinates run from 0 to 1."""

    path: str
    title: str
    x: float
    y: float
    topic: str


@dataclass(frozen=True)
class Atlas:
    points: list[Point]
    by_meaning: bool
    """False while search by meaning is off: then notes that share words lie together."""
    left_out: int


@dataclass(frozen=True)
class Plot:
    place: Place
    caption: str
    media_type: Literal["image/png", "image/jpeg"]
    base64: str


@dataclass(frozen=True)
class Recipe:
    """A cell, after the imports and definitions that it needs."""

    place: Place
    source: str
    undefined: list[str]
    """The names that no readable cell above it defines."""
