"""What a file means to the rest of Mindlake."""

import datetime
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from jupyter_mindlake.core.place import CellState, Place
from jupyter_mindlake.notes.wiki import Role

Kind = Literal["code", "prose", "output", "error"]


class Block(NamedTuple):
    """A run of text of one kind: a section, a cell's source, an output or a page."""

    kind: Kind
    text: str
    cell: int | None = None
    line: int | None = None
    """The first line, from 1: in the file, or for a notebook in the cell."""
    page: int | None = None
    heading: str = ""
    """The heading that this block stands under."""


class Picture(NamedTuple):
    """An image whose text OCR could read."""

    content: bytes | str
    """An image file's bytes, the same in base64, or the PDF that holds `page`."""
    cell: int | None = None
    page: int | None = None


@dataclass(frozen=True, slots=True)
class Cell:
    index: int
    type: str
    source: str
    outputs: tuple[Block, ...] = ()
    id: str | None = None
    execution_count: int | None = None
    state: CellState | None = None
    locked: bool = False
    """A locked cell keeps its place, and has no source or outputs."""

    @property
    def opening(self) -> str:
        """Finds the cell again after others have moved: old notebooks have no lasting ids."""
        return self.source[:60]

    @property
    def run(self) -> str:
        return run_key(self.source, self.execution_count, self.outputs)


@dataclass(frozen=True)
class Task:
    """An open task."""

    place: Place
    text: str
    due: str | None
    """`YYYY-MM-DD`."""


def run_key(source: str, execution_count: int | None, outputs: Iterable[Block]) -> str:
    """Names a cell's source together with its results, so it changes when either does."""
    facts = (source, execution_count, [output.text for output in outputs])
    return hashlib.sha256(repr(facts).encode()).hexdigest()


@dataclass(slots=True)
class Note:
    path: str
    title: str = ""
    blocks: list[Block] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    """Empty unless the file is a Jupyter notebook."""
    text: str = ""
    """The whole text, for a file that is plain text."""
    pictures: list[Picture] = field(default_factory=list)
    tags: set[str] = field(default_factory=set)
    people: set[str] = field(default_factory=set)
    links: set[str] = field(default_factory=set)
    """The targets of wikilinks."""
    date: datetime.date | None = None
    locked: bool = False
    has_locked_text_cell: bool = False
    """Cell borders in a text file are a matter of convention, so this shuts the whole file."""
    paired_formats: str = ""
    """The jupytext formats that the file declares, such as `ipynb,py:percent`."""
    partners: tuple[str, ...] = ()
    """The other halves of a jupytext pair."""
    wiki_role: Role | None = None
    sources: tuple[str, ...] = ()
    """For a file of the wiki, the notes that it was drawn from."""

    @property
    def is_derived(self) -> bool:
        """Whether it only repeats other notes: a file of the wiki, or the text half of a pair."""
        return bool(self.wiki_role or (self.partners and not self.cells))

    @property
    def locked_cells(self) -> int:
        return sum(cell.locked for cell in self.cells)
