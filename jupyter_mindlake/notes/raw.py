"""Files of any type, as bytes: recordings to transcribe, and copies to compare."""

import contextlib
import hashlib
from collections.abc import Iterator
from io import BufferedReader

from jupyter_mindlake.core.errors import LockedNoteError, MissingNoteError, UnreadableNoteError
from jupyter_mindlake.notes.boundary import LOCKED
from jupyter_mindlake.notes.reader import Reader


@contextlib.contextmanager
def open_raw(reader: Reader, path: str) -> Iterator[BufferedReader]:
    path = reader.boundary.resolve(path)
    if reader.is_locked(path):
        raise LockedNoteError(path, LOCKED)
    with _opened(reader, path) as stream:
        yield stream


def checksum(reader: Reader, path: str) -> str:
    """For a path that the boundary has admitted. It gives nothing of the content away."""
    with _opened(reader, path) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextlib.contextmanager
def _opened(reader: Reader, path: str) -> Iterator[BufferedReader]:
    file = reader.root / path
    if not file.is_file():
        raise MissingNoteError(path, "there is no such file")
    try:
        with file.open("rb") as stream:
            yield stream
    except OSError as error:
        raise UnreadableNoteError(path, f"it cannot be read: {error.strerror}") from error
