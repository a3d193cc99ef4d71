"""What the index is asked and what it answers. Light enough for any process to import."""

from dataclasses import dataclass, field
from typing import Literal

from jupyter_mindlake.core.place import Place
from jupyter_mindlake.notes.note import Kind

MAX_HITS = 1000


@dataclass(frozen=True)
class Filters:
    """Each narrows a search. Dates are `YYYY`, `YYYY-MM` or `YYYY-MM-DD`, and inclusive."""

    tag: tuple[str, ...] = ()
    person: tuple[str, ...] = ()
    folder: tuple[str, ...] = ()
    after: str | None = None
    before: str | None = None
    kind: Kind | None = None
    among: tuple[str, ...] = ()
    """Only these files."""


NO_FILTERS = Filters()


@dataclass(frozen=True)
class Match:
    place: Place
    kind: Kind
    snippet: str
    highlights: list[str]
    """The words of the snippet that matched."""
    excerpt: str
    """More of the text around the snippet."""


@dataclass(frozen=True)
class Hit:
    """One file, at the cell or line that matches best."""

    path: str
    cell: int | None
    line: int | None
    snippet: str
    score: float
    title: str
    matches: list[Match]
    """The file's best places, best first."""
    copy_of: str | None = None
    """A better hit that this file is a near-copy of."""


@dataclass(frozen=True)
class DatedNote:
    path: str
    title: str
    day: str


@dataclass(frozen=True)
class VaultFile:
    path: str
    modified: float
    fingerprint: str = ""
    """See `fingerprint_of`. Empty for a file that is no note."""
    title: str = ""
    date: str = ""
    """The day that it states."""
    language: str = ""
    locked_cells: int = 0


@dataclass(frozen=True)
class Copy:
    path: str
    exact: bool
    difference: str


@dataclass(frozen=True)
class CopyGroup:
    original: str
    copies: list[Copy]


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True)
class IndexStatus:
    notes: int = 0
    understood: int = 0
    """The notes that search by meaning covers."""
    skipped: list[Skipped] = field(default_factory=list)
    activity: Literal["starting", "reading", "embedding", "recognising", "idle"] = "starting"
    done: int = 0
    total: int = 0
    problem: str = ""
