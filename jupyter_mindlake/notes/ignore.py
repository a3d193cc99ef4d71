"""Patterns from `.mindlakeignore` and `.gitignore` files."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from jupyter_mindlake.notes.text import decode

LOCK_FILE = ".mindlakeignore"
GIT_FILE = ".gitignore"

_WINDOWS_SEPARATOR = re.compile(r"\\(?=\w)")


@dataclass(frozen=True)
class Patterns:
    """The patterns in force in one folder: its own, and those of the folders above."""

    file_name: str
    layers: tuple[tuple[str, GitIgnoreSpec], ...] = ()

    def entering(self, folder: str) -> Patterns:
        """Add the patterns of `folder`, an absolute path with forward slashes."""
        prefix, locks = folder.rstrip("/") + "/", self.file_name == LOCK_FILE
        try:
            data = Path(prefix + self.file_name).read_bytes()
        except FileNotFoundError, NotADirectoryError, IsADirectoryError:
            return self
        except OSError:
            data = b"*" if locks else b""  # a lock that cannot be read still locks
        return Patterns(self.file_name, (*self.layers, (_fold(prefix), _compile(data, locks))))

    def match(self, location: str) -> bool:
        """Whether an absolute path is ignored. A folder's ends with a slash."""
        if not self.layers:
            return False
        location = _fold(location)
        verdicts = [
            spec.check_file(location[len(prefix) :]).include for prefix, spec in self.layers
        ]
        if self.file_name == LOCK_FILE:
            return any(verdicts)  # a folder's own file cannot open what one above has locked
        return next((verdict for verdict in reversed(verdicts) if verdict is not None), False)


@lru_cache(maxsize=1024)
def _compile(data: bytes, locks: bool) -> GitIgnoreSpec:
    text = _fold(decode(data)[0])
    lines = (_WINDOWS_SEPARATOR.sub("/", text) if locks else text).splitlines()
    valid = list(filter(_is_pattern, lines))
    # Git passes over a line that it cannot parse, but a lock that cannot be parsed still locks.
    return GitIgnoreSpec.from_lines(["*"] if locks and valid != lines else valid)


def _is_pattern(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError, re.error:
        return False
    return True


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()
