"""What a macro is, and the file that holds them all."""

import posixpath
from dataclasses import dataclass
from typing import Literal

from filelock import FileLock

from jupyter_mindlake.core.errors import RequestError, StorageError
from jupyter_mindlake.core.folders import config_folder, make_private
from jupyter_mindlake.core.storage import read_record, write_record
from jupyter_mindlake.core.wire import from_json, to_json

_FORMAT = 1


@dataclass(frozen=True)
class Target:
    """Where a file goes, in terms of where it is."""

    folder: str
    relative: bool
    prefix: str = ""
    suffix: str = ""
    extension: str = ""
    """For a new note, whose type need not be the file's."""
    name: str = ""
    """For a new note whose name has nothing of the file's."""

    def of(self, path: str) -> str:
        folder, name = posixpath.split(path)
        stem, extension = posixpath.splitext(name)
        name = self.name or f"{self.prefix}{stem}{self.suffix}{self.extension or extension}"
        start = folder if self.relative else ""
        return posixpath.normpath(posixpath.join(start, self.folder, name))


@dataclass(frozen=True)
class MacroStep:
    kind: Literal["action", "replace", "append", "create", "copy", "move", "trash"]
    old: str = ""
    """The text to replace, or the id of the action."""
    new: str = ""
    """The text to put in, a new note's text, or the action's argument."""
    target: Target = Target("", relative=True)

    def __post_init__(self) -> None:
        if self.kind == "replace" and not self.old.strip():
            raise RequestError("An edit that changes only blank lines cannot be repeated.")


@dataclass(frozen=True)
class Macro:
    name: str
    steps: list[MacroStep]

    @property
    def needs_ai(self) -> bool:
        return any(step.kind == "action" for step in self.steps)


def load_macros() -> dict[str, Macro]:
    file = config_folder() / "macros.json"
    try:
        return from_json(dict[str, Macro], read_record(file, _FORMAT))
    except RequestError as error:
        raise StorageError(f"{file} is broken. {error} Repair or delete it.") from error


def store_macro(id_: str, macro: Macro | None) -> None:
    """None deletes it."""
    with FileLock(make_private(config_folder()) / "macros.lock"):
        known = load_macros()
        if macro and id_ in known:
            raise RequestError(f"There is already a macro called {known[id_].name}.")
        if macro:
            known[id_] = macro
        else:
            known.pop(id_, None)
        write_record(config_folder() / "macros.json", _FORMAT, to_json(known))
