"""One name for a file, a table or an address, however the code spells it."""

import contextlib
import posixpath
import re
from urllib.parse import urlsplit

from jupyter_mindlake.core.masking import mask
from jupyter_mindlake.insights.facts import DataKind
from jupyter_mindlake.notes.code.calls import Use
from jupyter_mindlake.notes.code.tracing import resolve_path
from jupyter_mindlake.notes.code.values import IN_MEMORY, strip_database_scheme

_NOT_A_NAME = re.compile(r"[{$]|^\[")  # a template, or the data itself as JSON
_MAX_CHARACTERS = 300


class Locator:
    def __init__(self, note: str, root: str) -> None:
        """`root` is the vault's own path, with a slash at its end."""
        self._note, self._root = note, root

    def identify(self, use: Use, directory: str | None) -> tuple[str | None, DataKind]:
        """`directory` is where relative paths start, or None if that is not known."""
        if use.database is None:
            return self.locate(use.name, directory), "url" if "://" in use.name else "file"
        if not _is_a_name(use.name):
            return None, "table"
        location = strip_database_scheme(use.database.location)
        if location in (IN_MEMORY, "sqlite://"):  # no other notebook can see this table
            return f"{use.name.lower()} (in the memory of {self._note})", "table"
        database = self.locate(location, directory)
        return use.name.lower() + (f" (in {database})" if database else ""), "table"

    def locate(self, name: str, directory: str | None) -> str | None:
        """A path in the vault, a path outside it, or an address without its credentials."""
        if not _is_a_name(name):
            return None
        if "://" in name:
            return _address(name)
        path = resolve_path(directory, name)
        return path and posixpath.normpath(path.replace("\\", "/")).removeprefix(self._root)


def _is_a_name(name: str) -> bool:
    return 0 < len(name) <= _MAX_CHARACTERS and name.isprintable() and not _NOT_A_NAME.search(name)


def _address(name: str) -> str | None:
    with contextlib.suppress(ValueError):
        scheme, authority, path, *rest = urlsplit(name)
        # A database's password may hold a slash or a hash, and so run on into the other parts.
        if scheme and (":" not in authority or "@" not in "".join([path, *rest])):
            return mask(f"{scheme}://{authority.rpartition('@')[2]}{path}".partition(";")[0])
    return None
