"""The files of saved chats. They are never notes, and are read only to be shown or carried on."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from jupyter_mindlake.core.errors import NoteError
from jupyter_mindlake.notes.text import decode, tidy

FOLDER = "Chats"
MARK = "mindlake: chat"

_MARKED = re.compile(r"""^mindlake:[ \t]*["']?chat\b""", re.MULTILINE)
_HEAD_BYTES = 16_000


def marks_a_chat(front_matter: str) -> bool:
    return bool(_MARKED.search(front_matter))


def chat_folder(root: Path) -> Path:
    folder = root / FOLDER
    if folder.is_symlink():
        raise NoteError(FOLDER, "it is a link, and chats are kept only in the vault itself")
    return folder


def chat_files(root: Path) -> Iterator[tuple[str, tuple[int, int]]]:
    """The name of each Markdown file there, with a stamp that changes when it does."""
    with contextlib.suppress(OSError, NoteError), os.scandir(chat_folder(root)) as entries:
        for entry in entries:
            if entry.name.endswith(".md") and entry.is_file(follow_symlinks=False):
                yield entry.name, (entry.stat().st_mtime_ns, entry.stat().st_size)


def read_chat(root: Path, name: str, *, head_only: bool = False) -> str | None:
    return read_chat_file(chat_folder(root) / name, head_only=head_only)


def read_chat_file(file: Path, *, head_only: bool = False) -> str | None:
    """None if the file is not one of our chats."""
    try:
        with file.open("rb") as stream:
            data = b"".join(stream.readlines(_HEAD_BYTES)) if head_only else stream.read()
    except OSError:
        return None
    text = tidy(decode(data)[0])
    return text if text.startswith("---\n") and marks_a_chat(text.partition("\n---")[0]) else None
