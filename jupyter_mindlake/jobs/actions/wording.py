"""The file in which the user can reword actions, and add their own."""

import contextlib
import re
import tomllib
import zlib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from pydantic import ConfigDict, with_config

from jupyter_mindlake.core.errors import RequestError, StorageError
from jupyter_mindlake.core.folders import config_folder, make_private
from jupyter_mindlake.core.storage import write_atomically
from jupyter_mindlake.core.wire import from_json
from jupyter_mindlake.notes.text import decode, tidy

_FORMAT = 1
_ID = re.compile(r"[a-z0-9][a-z0-9_-]*")
_HEADER = f"""\
# What Mindlake's actions ask the model. {{name}} and {{path}} stand for the file.
# A prompt that still matches its `shipped` mark follows Mindlake's updates.
# Delete an entry, or this file, to get the original back. To add an action:
#
# [review]
# label = "Review"
# prompt = "List the weak points of {{name}}."

version = {_FORMAT}
"""


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Wording:
    prompt: str
    label: str = ""
    shipped: str = ""

    @property
    def is_untouched(self) -> bool:
        return self.shipped == _mark(self.prompt)


def wording_file() -> Path:
    return config_folder() / "actions.toml"


def shipped_wordings() -> dict[str, Wording]:
    return _parse(files(__package__).joinpath("wording.toml").read_text("utf-8"))


def load_wordings() -> dict[str, Wording]:
    try:
        theirs = _parse(wording_text())
    except RequestError as error:
        raise RequestError(f"{wording_file()} is broken. {error} Repair or delete it.") from error
    return shipped_wordings() | {id_: each for id_, each in theirs.items() if not each.is_untouched}


def wording_text() -> str:
    """The file's text. It is first written if it is missing, or brought up to date."""
    ours, stored = shipped_wordings(), ""
    try:
        text = stored = tidy(decode(wording_file().read_bytes())[0])
    except FileNotFoundError:
        text = _HEADER + "".join(f"\n[{id_}]\n{_entry(each)}" for id_, each in ours.items())
    except OSError as error:
        raise StorageError(f"{wording_file()} cannot be read: {error.strerror}.") from error
    with contextlib.suppress(RequestError):  # the user must be able to see a broken file
        for id_, each in _parse(text).items():
            if each.is_untouched and id_ in ours:
                text = text.replace(_entry(each), _entry(ours[id_]))
    if text != stored:
        with contextlib.suppress(StorageError):  # our own wording needs no file
            _write(text)
    return text


def save_wording_text(text: str) -> None:
    """Empty text restores ours."""
    try:
        _parse(text)
    except RequestError as error:
        raise RequestError(f"{wording_file().name} was not saved. {error}") from error
    if text.strip():
        _write(text)
    else:
        wording_file().unlink(missing_ok=True)


def _parse(text: str) -> dict[str, Wording]:
    try:
        entries = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise RequestError(f"{error}.") from error
    if entries.pop("version", _FORMAT) != _FORMAT:
        raise RequestError(f"Its version is not {_FORMAT}, so it may be from a newer Mindlake.")
    wordings: dict[str, Wording] = from_json(dict[str, Wording], entries)
    for id_, wording in wordings.items():
        if not _ID.fullmatch(id_):
            raise RequestError(f"The id {id_!r} may hold only a-z, digits, - and _.")
        if not wording.prompt.strip():
            raise RequestError(f"The prompt of {id_} is empty.")
    return wordings


def _entry(wording: Wording) -> str:
    return f"prompt = '''\n{wording.prompt}'''\nshipped = \"{_mark(wording.prompt)}\"\n"


def _mark(prompt: str) -> str:
    return f"{zlib.crc32(prompt.strip().encode()):08x}"


def _write(text: str) -> None:
    try:
        make_private(config_folder())
        write_atomically(wording_file(), text.encode(), mode=0o600)
    except OSError as error:
        raise StorageError(f"{wording_file()} cannot be written: {error.strerror}.") from error
