"""Saving and deleting chats: the one write that needs no approval, and is not journalled."""

import contextlib
import shutil
import stat
import uuid
from pathlib import Path

from jupyter_mindlake.core.errors import ChangeError
from jupyter_mindlake.core.folders import make_private
from jupyter_mindlake.core.storage import write_atomically
from jupyter_mindlake.notes.chats import FOLDER, chat_folder, read_chat


class ChatFiles:
    def __init__(self, root: Path, state: Path) -> None:
        self._root = root
        self._trash = state / "trash"

    def save(self, name: str, text: str) -> None:
        try:
            file = self._folder() / name
            if file.exists() and read_chat(self._root, name, head_only=True) is None:
                raise ChangeError(f"{FOLDER}/{name} is no longer a chat, so it is left as it is.")
            write_atomically(file, text.encode(), mode=0o600)
        except OSError as error:
            raise ChangeError(f"{FOLDER}/ cannot be written: {error.strerror}.") from error

    def delete(self, names: list[str]) -> str:
        """Returns what `recover` takes."""
        batch = uuid.uuid4().hex
        try:
            for name in names:
                shutil.move(
                    chat_folder(self._root) / name, make_private(self._trash / batch) / name
                )
        except OSError as error:
            raise ChangeError(f"{name} cannot be deleted: {error.strerror}.") from error
        return batch

    def list_trashed_files(self) -> list[Path]:
        """Return the Markdown files in the trash, chats or not, most recently trashed first."""
        return sorted(self._trash.glob("*/*.md"), key=lambda file: -file.parent.stat().st_mtime)

    def recover(self, batch: str, name: str | None = None) -> None:
        """Bring back the chats of `batch`, or only the file `name` of it."""
        for file in (self._trash / uuid.UUID(batch).hex).glob("*.md"):
            if name in (None, file.name):
                if (self._folder() / file.name).exists():
                    raise ChangeError(f"{FOLDER}/{file.name} exists. Rename it first.")
                shutil.move(file, self._folder() / file.name)

    def _folder(self) -> Path:
        folder = chat_folder(self._root)
        with contextlib.suppress(FileExistsError):
            # Its names tell what was asked. Only in a folder that others write to may they enter.
            is_shared = self._root.stat().st_mode & (stat.S_IWGRP | stat.S_IWOTH)
            folder.mkdir(0o777 if is_shared else 0o700)
            (folder / ".gitignore").write_text("# Chats quote private data.\n*\n")
        return folder
