"""Changes on offer, as the rows of a sheet.

A row is a recipe and not a finished file. So it can be stored or sent to a browser, any choice of
rows can be applied, and each is checked against its note as that is then.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Replacement:
    old: str
    new: str
    cell: int | None = None
    line: int | None = None
    """Decides where `old` occurs more than once."""
    type: Literal["replace"] = "replace"


@dataclass(frozen=True)
class Addition:
    text: str
    heading: str = ""
    """The section to add it to, which is begun at the end if the note has none."""
    type: Literal["add"] = "add"


@dataclass(frozen=True)
class Tagging:
    tag: str
    type: Literal["tag"] = "tag"


@dataclass(frozen=True)
class NewNote:
    destination: str
    text: str
    type: Literal["create"] = "create"


@dataclass(frozen=True)
class Variant:
    """A copy with other prose."""

    destination: str
    replacements: list[Replacement]
    type: Literal["variant"] = "variant"


@dataclass(frozen=True)
class Arrangement:
    action: Literal["move", "copy", "trash"]
    destination: str = ""
    type: Literal["arrange"] = "arrange"


Edit = Replacement | Addition | Tagging
Change = Edit | NewNote | Variant | Arrangement


@dataclass(frozen=True)
class Proposal:
    path: str
    label: str
    change: Change
    detail: str = ""
    diff: str = ""

    @property
    def destination(self) -> str:
        """The path that it brings into being, if any."""
        return "" if isinstance(self.change, Edit) else self.change.destination
